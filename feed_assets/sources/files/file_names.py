"""What a file's name says: a title, perhaps with an id and a date, and then the track's language."""

import re
import unicodedata
from collections.abc import Container, Iterator
from datetime import datetime
from locale import locale_alias
from pathlib import Path, PurePath
from typing import NamedTuple

from feed_assets.core.values import parse_time
from feed_assets.sources.files.media_files import MEDIA_FORMATS
from feed_assets.sources.youtube.ids_in_names import is_surely_id, looks_like_id, randomness

# A track that its uploader named has an id of its own after the language.
_LANGUAGE = re.compile(r"([a-z]{2,3})((?:[-_](?:[a-z]{2,7}|\d{3})){0,3}?)(?:-[\w-]{11})?", re.IGNORECASE | re.ASCII)
# `iw` is YouTube's code for Hebrew.
_LANGUAGES = {name.split("_")[0] for name in locale_alias if "_" in name} | {"iw", "fil", "yue", "und"}
# As media servers write them.
_THREE_LETTER_CODES = dict(
    pair.split(":")
    for pair in """eng:en spa:es fra:fr fre:fr deu:de ger:de ita:it por:pt rus:ru jpn:ja kor:ko zho:zh chi:zh ara:ar
    hin:hi nld:nl dut:nl pol:pl tur:tr ukr:uk swe:sv""".split()
)
_TRACK_WORDS = frozenset("info forced sdh cc auto asr default transcript captions subtitles subs".split())
_TRACK_HASH = re.compile(r"[\w-]{20,}|f\d{2,3}", re.ASCII)
_BRACKETED = re.compile(r"[\[({](?:youtube[- ]?|yt[- ]|id[-= ]|v=)?([\w-]{1,64})[\])}]", re.ASCII)
_LAST_BRACKETED = re.compile(r"\[([\w-]{11})\]$", re.ASCII)
_SET_APART = re.compile(r"(?<![A-Za-z0-9])(?=([\w-]{11})(?![A-Za-z0-9]))", re.ASCII)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)([01]\d)\2([0-3]\d)(?![\da-z])")
# Pinchflat and ytdl-sub name an episode by its date for media servers, as in s2024e030100.
_DATED_EPISODE = re.compile(r"\As((?:19|20)\d\d)()\.?e([01]\d)([0-3]\d)\d*", re.IGNORECASE)
_DOWNLOADER = re.compile(r"\A\[[^\[\]]+\] (.+) \[DownSub\.com\]", re.IGNORECASE)
_SEPARATORS = " -_.–—"
# What yt-dlp puts in a file name for characters that can't be there.
_STAND_INS = str.maketrans("⧸⧹｜？：＂＊＜＞", '/\\|?:"*<>')


class FileName(NamedTuple):
    """The files in a folder that share a stem are one video's."""

    stem: str
    language: str | None = None
    is_original: bool = False


class Named(NamedTuple):
    video_id: str | None
    title: str | None
    published_at: datetime | None


def format_of(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_sidecar(path: PurePath) -> bool:
    """Whether it is the metadata of the one video whose stem it shares."""
    return path.name.lower().endswith((".info.json", ".nfo"))


def split_name(path: PurePath) -> FileName:
    """`Talk.mp3.en.vtt` and `Talk.info.json` both have the stem `Talk`, and `en.vtt` has none."""
    parts = path.stem.split(".")
    name = FileName("")
    while parts:
        last = parts[-1]
        if not name.language and (spoken := _language(last)) and (len(parts) > 1 or last[0].islower()):
            name = spoken
        elif len(parts) == 1 or not _describes_track(last, parts[:-1]):
            break
        parts.pop()
    return name._replace(stem=".".join(parts))


def folder_and_stem(path: str | PurePath) -> tuple[Path, str]:
    """A file's place, which it shares with its video's other files."""
    file = Path(path)
    return file.parent, split_name(file).stem


def _describes_track(part: str, before: list[str]) -> bool:
    if part.lower() in _TRACK_WORDS or part.lower() in MEDIA_FORMATS:
        return True
    if (bracketed := _LAST_BRACKETED.search(before[-1])) and looks_like_id(bracketed[1]):
        return True
    return len(before) > 1 and bool(_TRACK_HASH.fullmatch(part)) and _language(before[-1]) is not None


def _language(text: str) -> FileName | None:
    found = _LANGUAGE.fullmatch(text)
    if not found:
        return None
    code = _THREE_LETTER_CODES.get(found[1].lower(), found[1].lower())
    region = found[2].replace("_", "-")
    return FileName("", code + region.removesuffix("-orig"), region.endswith("-orig")) if code in _LANGUAGES else None


def read_name(stem: str, known_ids: Container[str] = ()) -> Named:
    """`known_ids` are believed even where they read like words."""
    video_id, rest = next(_ids_in(stem, known_ids), (None, stem))
    rest = _DOWNLOADER.sub(r"\1", rest)
    dated = _DATED_EPISODE.match(rest) or _DATE.search(rest)
    published_at = parse_time(f"{dated[1]}-{dated[3]}-{dated[4]}") if dated else None
    # Without an id, the date may be all that tells one week's meeting from the next.
    if dated and published_at and dated.start() == 0 and (video_id or dated.re is _DATED_EPISODE):
        rest = rest[dated.end() :].lstrip(_SEPARATORS)
    return Named(video_id, unicodedata.normalize("NFC", rest).translate(_STAND_INS).strip() or None, published_at)


def _ids_in(stem: str, known_ids: Container[str]) -> Iterator[tuple[str, str]]:
    """Each id with the rest of the name, the likeliest first."""
    if stem in known_ids or looks_like_id(stem):
        yield stem, ""
    for found in reversed(list(_BRACKETED.finditer(stem))):
        is_id = looks_like_id if found[0].startswith("[") else is_surely_id
        if found[1] in known_ids or is_id(found[1]):
            yield found[1], _without(stem, *found.span())
    for dash in re.finditer("-", stem):
        last = stem[dash.end() :].lstrip()
        if last in known_ids or looks_like_id(last):
            yield last, stem[: dash.start()]
    for found in sorted(_SET_APART.finditer(stem), key=lambda found: -randomness(found[1])):
        if found[1] in known_ids or is_surely_id(found[1]):
            yield found[1], _without(stem, *found.span(1))


def _without(stem: str, start: int, end: int) -> str:
    return f"{stem[:start].rstrip(' -_')} {stem[end:].lstrip(_SEPARATORS)}".strip()


def likely_id(stem: str) -> str:
    """The part of a name that is its id, if it has one."""
    bracketed = _LAST_BRACKETED.search(stem)
    return bracketed[1] if bracketed else stem


def title_key(title: str) -> str:
    """What survives of a title in any file name. `Lecture 1.1` and `Lecture 11` differ, as do `C` and `C++`."""
    text = re.sub(r"(?<=\d)[\W_]+(?=\d)", "\0", unicodedata.normalize("NFKC", title).casefold())
    return "".join(c for c in text if c in "\0+#" or unicodedata.category(c)[0] in "LMN")


def title_keys(stem: str) -> list[str]:
    """With and without the date or the place in a playlist that may lead a name."""
    title = read_name(stem).title or ""
    undated = _DATE.sub("", title, count=1) if _DATE.match(title) else re.sub(r"\A\d{1,5} ?[-.] ", "", title)
    return [key for key in dict.fromkeys([title_key(title), title_key(undated)]) if key]
