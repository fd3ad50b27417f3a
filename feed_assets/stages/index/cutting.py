"""Cut text into short, readable spans that fit the embedding model."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from feed_assets.stages.transcripts.timeline import Span, Timeline

# Short passages find the right moment more often than long ones; see docs/benchmarks.md.
PASSAGE_WORDS = 50
# The cut may come this many words early, to fall at a clause's or a cue's end.
SLACK_WORDS = 8
# Keeps passages short in scripts that are written without spaces.
PASSAGE_BYTES = 640
# A link should lead to the words, so a passage spans neither a long pause nor much time.
PAUSE_S = 15
PASSAGE_S = 45

_WORDS = re.compile(rf"(\S+(?:\s+\S+){{0,{PASSAGE_WORDS - SLACK_WORDS}}})(?:\s+\S+){{0,{SLACK_WORDS - 1}}}")
_LAST_CLAUSE_END = re.compile(r".*[.?!,;:。？！，；](?=\s)", re.DOTALL)
_BREAKS = [re.compile(pattern) for pattern in (r"[。？！]|[.?!](?=\s)", r"\s|[，；、]")]

Fits = Callable[[str], bool]


def cut_transcript(timeline: Timeline, fits: Fits) -> Iterator[Span]:
    text = timeline.text
    position = 0
    while words := _WORDS.search(text, position):
        end = _first_pause(timeline, words.start(), words.end()) or _readable_end(timeline, words)
        yield from fitted(text, Span(words.start(), end), lambda t: len(t.encode()) <= PASSAGE_BYTES and fits(t))
        position = end


def cut_at(text: str, span: Span, stretches: Sequence[Span]) -> Iterator[Span]:
    """The span in parts that are each wholly inside or outside the stretches."""
    edges = [edge for stretch in stretches for edge in stretch if span.start < edge < span.end]
    for start, end in pairwise([span.start, *edges, span.end]):
        yield from fitted(text, Span(start, end), lambda _: True)


def fitted(text: str, span: Span, fits: Fits) -> Iterator[Span]:
    """The span, halved at natural breaks until each part fits."""
    piece = text[span.start : span.end]
    start, piece = span.start + len(piece) - len(piece.lstrip()), piece.strip()
    if len(piece) <= 1 or fits(piece):
        yield from [Span(start, start + len(piece))] if piece else []
        return
    middle = len(piece) // 2
    for pattern in _BREAKS:
        if breaks := [found.end() for found in pattern.finditer(piece, middle // 2, middle + middle // 2)]:
            middle = min(breaks, key=lambda at: abs(at - len(piece) // 2))
            break
    yield from fitted(text, Span(start, start + middle), fits)
    yield from fitted(text, Span(start + middle, start + len(piece)), fits)


def _first_pause(timeline: Timeline, start: int, end: int) -> int | None:
    began = timeline.time_at(start)
    for index in range(timeline.segment_at(start) + 1, timeline.segment_at(end) + 1):
        resumed, stopped = timeline.starts[index], timeline.ends[index - 1]
        if resumed is None:
            continue
        if began is None or stopped is None or not began <= resumed <= min(stopped + PAUSE_S, began + PASSAGE_S):
            return timeline.offsets[index] - 1
    return None


def _readable_end(timeline: Timeline, words: re.Match[str]) -> int:
    earliest, latest = words.end(1), words.end()
    if latest == len(timeline.text):
        return latest
    if clause := _LAST_CLAUSE_END.match(timeline.text, earliest - 1, latest + 1):
        return clause.end()
    cue_end = timeline.offsets[timeline.segment_at(latest + 1)] - 1
    return cue_end if cue_end >= earliest else latest
