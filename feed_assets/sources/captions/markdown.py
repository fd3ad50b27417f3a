"""Markdown transcripts: front matter, then lines that may carry a time and a speaker."""

import re

from feed_assets.core.errors import FeedError
from feed_assets.core.files import parse_yaml
from feed_assets.core.values import Row, parse_seconds
from feed_assets.sources.captions.segment import Segment, speaking_time, tidy, without_overlap

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TRANSCRIPT_HEADING = re.compile(r"^#{1,6} +(?:full +)?transcript:?[ \t]*$", re.IGNORECASE | re.MULTILINE)
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_TIMED_LINE = re.compile(
    rf"(?:(?P<speaker>[^\[\]():]{{1,60}}?) *(?=[\[(]{_CLOCK}[\])]:))?"
    rf"(?:[\[(](?P<bracketed>{_CLOCK})(?: *(?:-+>?|–) *{_CLOCK})?[\])](?:\(http[^)]*\))?|(?P<bare>{_CLOCK})(?=\s|$))"
    r"(?: *[:–—-](?=\s|$))?(?P<text>.*)"
)
_SPEAKER_LINE = re.compile(r"((?:[A-Z][\w.'’-]* ?){1,4}):")
_DECORATION = re.compile(r"^(?:[-*+>] +|#{1,6} +)+|\*\*")


def split_front_matter(text: str) -> tuple[Row | None, str]:
    """The front matter as written, None if there is none, and the body."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return None, text
    values = parse_yaml(match.group(1)) or {}
    if not isinstance(values, dict):
        raise FeedError("the front matter is not a list of `key: value` lines")
    return values, text[match.end() :]


def read_markdown(text: str) -> list[Segment]:
    body = _TRANSCRIPT_HEADING.split(split_front_matter(text)[1], maxsplit=1)[-1]
    turns: list[tuple[float | None, str | None, list[str]]] = []
    speaker = None
    is_timed = False
    for written in map(str.strip, body.split("\n")):
        line = _DECORATION.sub("", written)
        if timed := _TIMED_LINE.match(line):
            speaker, is_timed = timed["speaker"] or speaker, True
            turns.append((parse_seconds(timed["bracketed"] or timed["bare"]), speaker, [timed["text"]]))
        elif named := _SPEAKER_LINE.fullmatch(line):
            speaker = named[1].strip()
        elif written.startswith("#") or not line.strip("-*_ "):
            continue
        elif is_timed:
            turns[-1][2].append(line)
        else:
            turns.append((None, speaker, [line]))
    segments = [Segment(start, None, tidy(" ".join(lines)), name) for start, name, lines in turns]
    segments = [segment for segment in segments if segment.text]
    timed_count = sum(segment.start_s is not None for segment in segments)
    if timed_count == 1 and len(segments) > 1 and speaking_time(body) > 120:
        return [segment._replace(start_s=None) for segment in segments]  # One stray time is no timing.
    return without_overlap(segments)
