"""Any supported caption payload as segments."""

import json
import unicodedata
from typing import Any, NamedTuple

from feed_assets.core.errors import FeedError
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, parse_seconds
from feed_assets.sources.captions.cues import read_cues
from feed_assets.sources.captions.markdown import read_markdown
from feed_assets.sources.captions.segment import Segment, tidy, without_overlap

FILE_FORMATS = frozenset({"vtt", "srt", "json3", "md", "ass", "ssa", "ttml"})


class Captions(NamedTuple):
    segments: list[Segment]
    looks_generated: bool = False


def read_captions(format_name: str, content: Any) -> Captions:
    """Segments in spoken order. Raises `FeedError` with the cause if the content isn't that format."""
    if isinstance(content, str):
        content = unicodedata.normalize("NFC", content).replace("\u00a0", " ")
    try:
        match format_name:
            case "vtt" | "srt":
                captions = Captions(*read_cues(content))
            case "json3":
                captions = _read_json3(sanitized(json.loads(content)))
            case "md":
                return Captions(read_markdown(content))
            case "text":
                return Captions([Segment(None, None, tidy(x)) for x in content.splitlines() if tidy(x)])
            case "cues":
                return Captions(without_overlap([s for s in map(_exported_cue, content) if s.text]))
            case _:
                captions = Captions(_read_with_library(content))
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
        raise FeedError(f"not valid {format_name}: {error}") from error
    spoken = sorted((s for s in captions.segments if s.text), key=lambda segment: segment.start_s or 0)
    return captions._replace(segments=spoken)


def _read_json3(document: Row) -> Captions:
    segments = []
    looks_generated = False
    for event in document["events"]:
        pieces = event.get("segs") or []
        looks_generated |= any("tOffsetMs" in piece or "acAsrConf" in piece for piece in pieces)
        if text := tidy("".join(piece.get("utf8") or "" for piece in pieces)):
            start, length = parse_seconds(event.get("tStartMs")) or 0, parse_seconds(event.get("dDurationMs"))
            segments.append(Segment(start / 1000, (start + length) / 1000 if length else None, text))
    return Captions(without_overlap(segments), looks_generated)


def _exported_cue(cue: Row) -> Segment:
    """Apify actors give `text`, `start` and `duration` in seconds, or `texts`, `start` and `end` in ms."""
    text, per_second = (" ".join(cue["texts"]), 1000) if "texts" in cue else (cue["text"] or "", 1)
    start, end = parse_seconds(cue.get("start")), parse_seconds(cue.get("end"))
    if start is None:
        return Segment(None, None, tidy(text))
    if length := parse_seconds(cue.get("duration", cue.get("dur"))):
        end = start + length
    return Segment(start / per_second, round(max(start, end) / per_second, 3) if end else None, tidy(text))


def _read_with_library(content: str) -> list[Segment]:
    import pysubs2

    try:
        events = pysubs2.SSAFile.from_string(content).get_text_events()
    except (pysubs2.Pysubs2Error, SyntaxError, NotImplementedError) as error:
        raise ValueError(error) from error
    return [Segment(event.start / 1000, max(event.start, event.end) / 1000, tidy(event.plaintext)) for event in events]
