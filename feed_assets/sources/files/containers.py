"""The rows of a file that may be a listing or an export, however its producer wrapped them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from feed_assets.core.files import MAX_SETTINGS_BYTES, read_text
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row
from feed_assets.sources.fields import Fields
from feed_assets.sources.files.csv_rows import csv_rows
from feed_assets.sources.files.file_names import format_of
from feed_assets.sources.files.json_rows import json_rows
from feed_assets.sources.youtube.ids_in_names import looks_like_id
from feed_assets.sources.youtube.references import id_in
from feed_assets.sources.youtube.rows import LINK_KEYS

_WRAPPERS = ("items", "data", "videos", "results", "transcripts", "episodes", "rows")
_CUE_STARTS = ("start", "starttime", "startseconds", "startms", "starts", "offset", "tstartms")


def rows_in(path: Path) -> Iterator[Any]:
    format_name = format_of(path.name)
    if format_name == "nfo":
        return _nfo_rows(path)
    if format_name in ("csv", "tsv"):
        return _with_cues_gathered(csv_rows(path))
    return _with_cues_gathered(row for value in json_rows(path) for row in _unwrapped(value))


def named_video(row: Any) -> str | None:
    """The YouTube id that a row gives beyond doubt."""
    fields = Fields(row)
    link, bare_id = fields.text(*LINK_KEYS) or "", fields.id("id") or ""
    linked_id = id_in(link, "video") if "/" in link else None
    return fields.id("videoid", "youtubeid") or linked_id or (bare_id if looks_like_id(bare_id) else None)


def _unwrapped(value: Any) -> Iterable[Any]:
    if not isinstance(value, dict) or not value or "entries" in value or named_video(value):
        return [value]
    # youtube-transcript-api gives several transcripts by their videos' ids.
    if sum(map(looks_like_id, value)) * 2 > len(value) and all(len(key) == 11 for key in value):
        return [{"video_id": key} | _as_row(inner) for key, inner in value.items()]
    inner = Fields(value).get(*_WRAPPERS)
    if isinstance(inner, list) and any(named_video(row) or Fields(row).get("snippet") for row in inner[:20]):
        return inner
    return [value]


def _as_row(value: Any) -> Row:
    return value if isinstance(value, dict) else {"transcript": value}


def _with_cues_gathered(rows: Iterable[Any]) -> Iterator[Any]:
    """Some exports have a row for each cue, with the video's columns repeated on every one."""
    cues_of: dict[str, list[Row]] = {}
    for row in rows:
        if _is_cue(row) and (video_id := named_video(row)):
            cues_of.setdefault(video_id, []).append(row)
        else:
            yield row
    for cues in cues_of.values():
        own_keys = Fields({key: key for key in cues[0]})
        of_cue = {own_keys.get(name) for name in ("text", "duration", "timestamp", *_CUE_STARTS)}
        shared = {key: value for key, value in cues[0].items() if all(cue.get(key) == value for cue in cues)}
        shared = {key: value for key, value in shared.items() if key not in of_cue}
        yield shared | {"transcript": [{key: cue[key] for key in cue if key not in shared} for cue in cues]}


def _is_cue(row: Any) -> bool:
    if not isinstance(row, dict) or len(row) > 30:
        return False
    fields = Fields(row)
    is_timed = fields.get(*_CUE_STARTS) is not None or ":" in (fields.text("timestamp") or "")[:3]
    return is_timed and fields.text("text") is not None


def _nfo_rows(path: Path) -> Iterator[Row]:
    """The episode file that Pinchflat, ytdl-sub and TubeSync write for media servers. Other `.nfo` files are text."""
    parser = etree.XMLParser(resolve_entities=False, recover=True, encoding="utf-8")
    root = etree.fromstring(read_text(path, MAX_SETTINGS_BYTES).strip().encode() or b"<empty/>", parser)
    if root is None or root.tag not in ("episodedetails", "movie", "musicvideo"):
        return
    video_id = root.findtext("uniqueid[@type='youtube']") or root.findtext("youtubemetadataid") or root.findtext("id")
    row = {
        # As a listing's entry, it yields to an `.info.json` beside it.
        "_type": "nfo",
        "id": video_id,
        "title": root.findtext("title"),
        "description": root.findtext("plot"),
        "channel": root.findtext("showtitle") or root.findtext("studio"),
        "upload_date": root.findtext("aired") or root.findtext("premiered"),
    }
    if named_video(row):
        yield sanitized(row)
