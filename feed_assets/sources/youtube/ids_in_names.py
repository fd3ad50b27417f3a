"""Telling a video's id in a file name from a word of the same length."""

import re
from collections.abc import Collection

from feed_assets.sources.youtube.references import CHANNEL_ID, VIDEO_ID

# A YouTube id holds 64 bits, so only these characters can end one.
_POSSIBLE_ID = re.compile(r"[\w-]{10}[AEIMQUYcgkosw048]", re.ASCII)
_DATE_OR_NUMBER = re.compile(r"(19|20)\d\d[-_]?[01]\d|[\d_-]+$|.*(19|20)\d\d[01]\d[0-3]\d")
_ONE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_WORDS = re.compile(r"(?:(?:[A-Z]++|[A-Z]?[a-z]++(?:[A-Z][a-z]{2,}+)*+|s\d\de)?\d{0,4}+(?:[-_]|$))+")
_SPEAKABLE = re.compile(r"(?=[a-z]{4})[a-z]{0,3}[aeiouy]", re.IGNORECASE)
_UNSPEAKABLE = re.compile(r"[^aeiouy\W\d_]{5}|q[^u]", re.IGNORECASE)
# What people and cameras put between separators: a word, a number, or the two joined, as in 1080p, S01E02 and v2.
_LABEL = re.compile(
    r"(?:[A-Z]?[a-z]+|[A-Z]+|[sS]\d\d?[eE])?\d{0,5}|\d{1,4}(?:[pkK]|fps|kbps|bit|min|st|nd|rd|th)|\d{3,4}x\d{3,4}"
    r"|(?:[A-Z]?[a-z]+)?\d\d?of\d\d?"
)
_ONSET = r"[bcfgps]l|[bcdfgpt]r|[cstw]h|s[cpt]r?|s[kmnw]|thr|kn|wr|tw|qu|[b-df-hj-npr-tv-z]"
_CODA = r"ght?|mpt?|(?:[lnprt]|ng)?[cst]h|ck|[lnrs]?[b-gk-pr-tw-z]"
_SYLLABLES = re.compile(f"(?:(?:{_ONSET})?[aeiouy]{{1,2}}(?:{_CODA})?s?)+")
_CAMEL_CASE = re.compile(
    r"(?:TEDx|[A-Z]{2,4}(?=[A-Z])|\d{1,4})?((?:[A-Z][a-z]+)+)(?:\d{1,4}p?)?(?:[A-Z]{2,3}|V\d|S\d\dE\d\d)?"
)
_VOWEL = re.compile(r"[aeiouy]")
_CHANNEL_ID_IN_NAME = re.compile(rf"(?<![A-Za-z0-9])[\[(]?({CHANNEL_ID})(?![A-Za-z0-9])[\])]?")


def looks_like_id(text: str) -> bool:
    """Eleven characters may as well be words, as in `Lecture_001`, and then no link must be invented."""
    if not re.fullmatch(VIDEO_ID, text) or _DATE_OR_NUMBER.match(text) or _ONE_WORD.fullmatch(text):
        return False
    labels = re.split("[-_]", text)
    is_labelled = len(labels) > 1 or re.search(r"\dof\d", text)
    if is_labelled and all(label and _LABEL.fullmatch(label) for label in labels) and _is_spaced_out(labels):
        return False
    camel_case = _CAMEL_CASE.fullmatch(text)
    if camel_case and not _POSSIBLE_ID.fullmatch(text):
        return False
    if camel_case and all(_SYLLABLES.fullmatch(word.lower()) for word in re.findall("[A-Z][a-z]+", camel_case[1])):
        return False
    return not (_WORDS.fullmatch(text) and _SPEAKABLE.search(text)) or bool(_UNSPEAKABLE.search(text))


def _is_spaced_out(labels: list[str]) -> bool:
    """Random characters fall into labels now and then, but seldom into ones that can be said."""
    runs = re.findall("[A-Za-z]+", " ".join(labels))
    return all(len(run) < 4 or (_VOWEL.search(run.lower()) and not _UNSPEAKABLE.search(run)) for run in runs)


def is_surely_id(text: str) -> bool:
    """For a place in a name where an id is not expected, so that it takes more to believe in one."""
    is_mixed = bool(re.search("[a-z0-9][A-Z]|[0-9][a-z]", text)) and not text.islower() and not text.isupper()
    return is_mixed and bool(_POSSIBLE_ID.fullmatch(text)) and looks_like_id(text)


def ids_among(candidates: Collection[str]) -> set[str]:
    """Where most files are named by id, so are the few whose id happens to read like words."""
    if sum(map(looks_like_id, candidates)) * 2 <= len(candidates):
        return set()
    return {text for text in candidates if _POSSIBLE_ID.fullmatch(text) and not _ONE_WORD.fullmatch(text)}


def channel_in_name(name: str) -> tuple[str | None, str]:
    """The channel id in a folder's name, as Tube Archivist and yt-dlp's templates put it, and the rest of the name."""
    found = _CHANNEL_ID_IN_NAME.search(name)
    if not found or name.isupper():
        return None, name
    return found[1], f"{name[: found.start()]}{name[found.end() :]}".strip(" -_")


def randomness(text: str) -> int:
    """Of two stretches of a name that could be an id, the likelier changes more often between cases and digits."""
    return len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text))
