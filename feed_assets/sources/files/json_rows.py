"""Rows from a JSON array, one object or JSON lines, read as a stream."""

import codecs
import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import ijson

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_NESTING, MEGABYTE, open_text
from feed_assets.core.sanitize import sanitized

MAX_EXPORT_BYTES = 1024 * MEGABYTE
_STREAM_FROM_BYTES = 16 * MEGABYTE


def json_rows(path: Path) -> Iterator[Any]:
    """Each top-level value, sanitized. A bad line of JSON lines is reported after the good ones."""
    text = open_text(path, MAX_EXPORT_BYTES)
    try:
        for value in _values(text, path.stat().st_size):
            yield from map(sanitized, value if isinstance(value, list) else [value])
    except RecursionError as error:
        raise FeedError(f"{path}: nested more than {MAX_NESTING} levels deep") from error
    except (ValueError, ijson.JSONError) as error:
        raise FeedError(f"{path}: not valid JSON: {str(error).splitlines()[0]}") from error
    except FeedError as error:
        raise FeedError(f"{path}: {error}") from error


def _values(text: TextIO, size: int) -> Iterator[Any]:
    start = text.read(4096).lstrip()
    text.seek(0)
    if not start:
        raise FeedError("the file is empty")
    if start.startswith("[") and size > _STREAM_FROM_BYTES:
        as_bytes = codecs.EncodedFile(text.buffer, "utf-8", text.encoding)
        yield from ijson.items(as_bytes, "item", use_float=True)
        return
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    first = next(lines)
    if first[1].strip().endswith("}") and start.startswith("{"):
        yield from _lines(chain([first], lines))
    else:
        yield _loads(first[1] + text.read())


def _lines(lines: Iterator[tuple[int, str]]) -> Iterator[Any]:
    bad_numbers = []
    for number, line in lines:
        try:
            yield _loads(line)
        except ValueError:
            bad_numbers.append(number)
    if bad_numbers:
        more = f" and {len(bad_numbers) - 1} more" if len(bad_numbers) > 1 else ""
        raise FeedError(f"not valid JSON on line {bad_numbers[0]}{more}")


def _loads(text: str) -> Any:
    return json.loads(text, parse_constant=lambda _: None)
