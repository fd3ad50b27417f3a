"""Whether a stretch is read from a script: the same words come in another episode."""

import re
from collections.abc import Iterable
from itertools import pairwise

from feed_assets.stages.transcripts.sentences import sentence_at, sentence_starts
from feed_assets.stages.transcripts.timeline import Span, Timeline

# How far before a candidate its script may begin, in characters.
REACH = 900
_RUN_WORDS = 4
# The share of a stretch's runs of words that must recur. Captions mishear, and readers ad-lib.
_SCRIPTED_FROM = 0.4


def word_runs(texts: Iterable[str]) -> set[tuple[str, ...]]:
    runs: set[tuple[str, ...]] = set()
    for text in texts:
        words = re.findall(r"\w+", text.lower())
        runs.update(tuple(words[at : at + _RUN_WORDS]) for at in range(len(words) - _RUN_WORDS + 1))
    return runs


def is_scripted(text: str, elsewhere: set[tuple[str, ...]]) -> bool:
    own = word_runs([text])
    return bool(own) and len(own & elsewhere) >= _SCRIPTED_FROM * len(own)


def start_of_script(timeline: Timeline, span: Span, elsewhere: set[tuple[str, ...]]) -> int:
    """Go back from the span's first sentence that recurs, through those that recur too."""
    starts = sentence_starts(timeline)
    inside = (pair for pair in pairwise(starts) if span.start <= pair[0] < span.end)
    earliest = start = next((a for a, b in inside if is_scripted(timeline.text[a:b], elsewhere)), span.start)
    for number in range(sentence_at(starts, start) - 1, -1, -1):
        sentence = timeline.text[starts[number] : starts[number + 1]]
        if start - starts[number] > REACH:
            break
        if is_scripted(sentence, elsewhere):
            earliest = starts[number]
        elif word_runs([sentence]):  # One too short to tell by is passed over.
            break
    return earliest
