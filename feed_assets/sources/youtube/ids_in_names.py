"""Telling a video's id in a file name from a word of the same length."""

import re
from collections.abc import Collection

from feed_assets.sources.youtube.references import VIDEO_ID

# A YouTube id holds 64 bits, so only these characters can end one.
_POSSIBLE_ID = re.compile(r"[\w-]{10}[AEIMQUYcgkosw048]", re.ASCII)
_WORDS = re.compile(r"(?:(?:[A-Z]++|[A-Z]?[a-z]++(?:[A-Z][a-z]{2,}+)*+|s\d\de)?\d{0,4}+(?:[-_]|$))+")
_SPEAKABLE = re.compile(r"(?=[a-z]{4})[a-z]{0,3}[aeiouy]", re.IGNORECASE)
_UNSPEAKABLE = re.compile(r"[^aeiouy\W\d_]{5}|q[^u]", re.IGNORECASE)


def looks_like_id(text: str) -> bool:
    """Eleven characters may as well be words, as in `Lecture_001`, and then no link must be invented."""
    if not re.fullmatch(VIDEO_ID, text) or re.match(r"(19|20)\d\d[-_]?[01]\d|[\d_-]+$", text):
        return False
    return not (_WORDS.fullmatch(text) and _SPEAKABLE.search(text)) or bool(_UNSPEAKABLE.search(text))


def ids_among(stems: Collection[str]) -> set[str]:
    """Where most files are named by id, so are the few whose id happens to read like words."""
    if sum(map(looks_like_id, stems)) * 2 <= len(stems):
        return set()
    return {stem for stem in stems if _POSSIBLE_ID.fullmatch(stem)}
