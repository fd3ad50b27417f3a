"""Where sentences start and end in a transcript. Captions without punctuation are cut at their cues instead."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from feed_assets.stages.transcripts.timeline import Timeline

# A stretch this long with no full stop is not written in sentences.
LONGEST_SENTENCE = 480
_UNPUNCTUATED_PIECE = 80
# Chinese and Japanese marks need no space after them. Starting with one set keeps the scan quick.
_SENTENCE_END = re.compile(r"""[.?!…؟।。？！](?:(?<![。？！])["'”’)\]]? |(?<=[。？！])[」』”]? ?)""")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|St|Prof|vs|e\.g|i\.e)|[ .][A-HJ-Z])\.\Z")


def sentence_starts(timeline: Timeline) -> list[int]:
    """The offset of each sentence, and then one for the end of the text. A new speaker starts a new sentence."""
    text = timeline.text
    starts = {0, len(text), *timeline.turn_offsets}
    for mark in _SENTENCE_END.finditer(text):
        stop = mark.start() + 1
        if not _ABBREVIATION.search(text, max(0, stop - 5), stop):
            starts.add(mark.end())
    for start, end in pairwise(sorted(starts)):
        if end - start > LONGEST_SENTENCE:
            starts.update(_breaks_within(timeline, start, end))
    return sorted(starts)


def sentence_at(starts: list[int], offset: int) -> int:
    return min(bisect_right(starts, offset), len(starts) - 1) - 1


def _breaks_within(timeline: Timeline, start: int, end: int) -> list[int]:
    breaks = []
    while end - start > 2 * _UNPUNCTUATED_PIECE:
        earliest, latest = start + _UNPUNCTUATED_PIECE // 2, start + 3 * _UNPUNCTUATED_PIECE // 2
        cue = timeline.offsets[bisect_left(timeline.offsets, earliest)]
        after_space = timeline.text.rfind(" ", earliest, latest) + 1
        start = cue if cue <= latest else after_space or latest
        breaks.append(start)
    return breaks


def sentence_near(timeline: Timeline, seconds: float, starts: list[int] | None = None) -> int:
    """The start of a sentence that is closest to a time."""
    starts, offset = starts or sentence_starts(timeline), timeline.offset_at(seconds)
    number = sentence_at(starts, offset)
    return min(starts[number : number + 2], key=lambda start: abs(start - offset))
