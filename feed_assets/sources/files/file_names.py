"""What a caption file's name says: `id`, `Title [id]`, `Title-id` or a title, then maybe a language."""

import re
import unicodedata
from collections.abc import Container
from locale import locale_alias
from pathlib import PurePath
from typing import NamedTuple

from feed_assets.core.values import digest
from feed_assets.sources.youtube.ids_in_names import looks_like_id
from feed_assets.sources.youtube.references import is_video_id

_LANGUAGE = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,12}){0,3})", re.IGNORECASE)
# `iw` is YouTube's code for Hebrew.
_LANGUAGES = {name.split("_")[0] for name in locale_alias if "_" in name} | {"iw", "fil", "yue", "und"}
# What yt-dlp puts in a file name for characters that can't be there.
_STAND_INS = str.maketrans("⧸⧹｜？：＂＊＜＞", '/\\|?:"*<>')


class FileName(NamedTuple):
    stem: str
    language: str | None
    is_original: bool


def split_name(path: PurePath) -> FileName:
    stem, _, suffix = path.stem.rpartition(".")
    found = _LANGUAGE.fullmatch(suffix)
    if not stem or not found or found[1].lower() not in _LANGUAGES:
        return FileName(path.stem, None, False)
    region = found[2].replace("_", "-")
    return FileName(stem, found[1].lower() + region.removesuffix("-orig"), region.endswith("-orig"))


def id_and_title(stem: str, known_ids: Container[str]) -> tuple[str | None, str | None]:
    if stem in known_ids or looks_like_id(stem):
        return stem, None
    if found := re.fullmatch(r"(.*?) ?\[([\w-]+)\]", stem):
        title, video_id = found.groups()
        if video_id in known_ids or is_video_id(video_id):
            return video_id, _title(title)
    for dash in re.finditer("-", stem):
        video_id = stem[dash.end() :].lstrip()
        if video_id in known_ids or looks_like_id(video_id):
            return video_id, _title(stem[: dash.start()])
    return None, _title(stem)


def title_key(title: str) -> str:
    """What survives of a title in any file name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title)).casefold()


def _title(text: str) -> str | None:
    return unicodedata.normalize("NFC", text).translate(_STAND_INS).strip() or None


def file_tombstone(path: PurePath) -> str:
    """Marks a forgotten video's caption files without keeping their name, which may be its title."""
    return digest(path.parent.name, split_name(path).stem)
