"""The rows of a CSV export, in the shape that they have in JSON."""

import csv
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TextIO

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_NESTING, open_text
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row
from feed_assets.sources.fields import Fields
from feed_assets.sources.files.json_rows import MAX_EXPORT_BYTES
from feed_assets.sources.youtube.rows import DATE_KEYS, LINK_KEYS

_LINES_BEFORE_HEADER = 10
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30, tzinfo=UTC)
_TRUTH = {"true": True, "false": False}


def csv_rows(path: Path) -> Iterator[Row]:
    """None from a table with no column for a video's id or link."""
    text = open_text(path, MAX_EXPORT_BYTES)
    csv.field_size_limit(MAX_EXPORT_BYTES)  # A cell may hold a whole transcript.
    try:
        names, delimiter = _header(text)
        for cells in csv.reader(text, delimiter=delimiter) if names else ():
            if cells != names and any(cell.strip() for cell in cells):
                yield sanitized(_nested(dict(zip(names, cells, strict=False))))
    except (csv.Error, UnicodeError) as error:
        raise FeedError(f"{path}: not a valid table: {error}") from error


def _header(text: TextIO) -> tuple[list[str], str]:
    """Spreadsheets may put a title above it, and use semicolons or tabs."""
    for _ in range(_LINES_BEFORE_HEADER):
        line = text.readline().lstrip("\ufeff")
        for delimiter in ",;\t|":
            names = next(csv.reader([line], delimiter=delimiter), [])
            if len(names) > 1 and Fields(dict.fromkeys(names, True)).get("id", "videoid", "youtubeid", *LINK_KEYS):
                return names, delimiter
    return [], ","


def _nested(cells: dict[str, str]) -> Any:
    """Apify names a nested value by its path, as in `subtitles/0/srt`, and pandas joins the parts with dots."""
    row: Row = {}
    for name, cell in cells.items():
        if not (value := cell.strip()):
            continue
        *parents, last = re.split("[/.]", name.strip(), maxsplit=MAX_NESTING // 2)
        holder = row
        for key in parents:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder.setdefault(last, _typed(last, value))
    return {key: _with_lists(value) for key, value in row.items()}


def _typed(name: str, cell: str) -> str | bool:
    if re.fullmatch(r"[345]\d{4}(?:\.\d+)?", cell) and Fields({name: cell}).get(*DATE_KEYS):
        return (_SPREADSHEET_DAY_0 + timedelta(float(cell))).isoformat()
    return cell if name.lower() in ("text", "title") else _TRUTH.get(cell.lower(), cell)


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if all(key.isdecimal() and len(key) < 10 for key in value):
        return [_with_lists(value[key]) for key in sorted(value, key=int)]
    return {key: _with_lists(inner) for key, inner in value.items()}
