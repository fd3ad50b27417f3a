"""Every format's reader, behind one call. A new format is a function here, and a file beside this one."""

import ast
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.sanitize import sanitized
from feed_assets.sources.captions.cues import is_cues, read_cues
from feed_assets.sources.captions.json_documents import parse_json, parse_table, read_json
from feed_assets.sources.captions.markdown import read_markdown
from feed_assets.sources.captions.prose import read_prose
from feed_assets.sources.captions.segment import Captions, Segment, tidy
from feed_assets.sources.captions.speakers import with_speakers
from feed_assets.sources.captions.styled import read_styled
from feed_assets.sources.captions.timed_text import is_timed_xml, read_json3, read_timed_xml
from feed_assets.sources.captions.web_page import is_web_page, read_web_page

# Raise it when a reader changes what it gives. Files and stored captions are then read again, at no cost.
READER_VERSION = 3
_JSON_START = re.compile(r'\s*+(?:\[\s*+){0,2}\{\s*+"')
# What youtube-transcript-api's command prints unless it is asked for another format.
_PYTHON_START = re.compile(r"\s*+\[{1,2}\{'(?:duration|start|text)':")


def _read_any_text(text: str) -> Captions:
    """Text of no stated format, such as a `.txt` file or a field of an export."""
    if is_cues(text):
        return read_cues(text)
    if is_timed_xml(text):
        return read_timed_xml(text)
    if is_web_page(text):
        return read_web_page(text)
    if _JSON_START.match(text):
        return read_json(parse_json(text))
    if _PYTHON_START.match(text):
        return read_json(sanitized(ast.literal_eval(text.strip())))
    return read_markdown(text) if re.match(r"---\n[\w-]+:", text) else read_prose(text)


def _read_table(text: str) -> Captions:
    if rows := parse_table(text):
        return read_json(rows)
    raise FeedError("no line names a column of times and a column of text")


# A file's format is its suffix. `text` is a string inside an export, and `cues` is JSON that is parsed already.
READERS: dict[str, Callable[[Any], Captions]] = {
    **dict.fromkeys(["vtt", "srt", "sbv"], read_cues),
    **dict.fromkeys(["ass", "ssa", "ttml", "dfxp", "smi"], read_styled),
    **dict.fromkeys(["srv1", "srv2", "srv3", "ytt", "xml"], read_timed_xml),
    "json3": read_json3,
    **dict.fromkeys(["json", "jsonl"], lambda text: read_json(parse_json(text))),
    **dict.fromkeys(["csv", "tsv"], _read_table),
    **dict.fromkeys(["md", "markdown"], read_markdown),
    **dict.fromkeys(["html", "htm"], read_web_page),
    **dict.fromkeys(["txt", "text"], _read_any_text),
    "cues": read_json,
}


def read_captions(format_name: str, content: Any) -> Captions:
    """Segments in spoken order. Raises `FeedError` with the cause if the content isn't that format."""
    if format_name not in READERS:
        raise FeedError(f"captions in the format {format_name[:20]!r} can't be read")
    if isinstance(content, str):
        content = unicodedata.normalize("NFC", content).replace("\u00a0", " ").lstrip("\ufeff")
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    try:
        captions = READERS[format_name](content)
    except (ValueError, TypeError, AttributeError, KeyError, SyntaxError, OverflowError, RecursionError) as error:
        raise FeedError(f"not valid {format_name}: {error}") from error
    segments = [Segment(s.start_s, s.end_s, tidy(s.text), s.speaker) for s in with_speakers(captions.segments)]
    return replace(captions, segments=[segment for segment in segments if segment.text])
