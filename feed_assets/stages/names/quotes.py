"""The sentences in which a name is said."""

import re
from collections.abc import Iterator, Sequence

from feed_assets.stages.transcripts.sentences import sentence_at, sentence_starts
from feed_assets.stages.transcripts.timeline import Span, Timeline

# A shorter sentence, such as "Google.", says nothing without its neighbours. In characters.
_SHORTEST_QUOTE = 90


def forms_pattern(surface_forms: Sequence[str]) -> re.Pattern[str]:
    """Only Latin letters mark a word's edge, since Chinese and Japanese have no spaces."""
    forms = "|".join(map(re.escape, sorted(surface_forms, key=len, reverse=True)))
    return re.compile(rf"(?<![A-Za-z0-9])(?:{forms})(?![A-Za-z0-9])")


def sentences_saying(
    timeline: Timeline, surface_forms: Sequence[str], starts: list[int] | None = None
) -> Iterator[tuple[Span, tuple[tuple[int, int], ...]]]:
    """Each sentence once, with where the name stands in it. `starts` are the timeline's `sentence_starts`."""
    text, starts = timeline.text, starts or sentence_starts(timeline)
    pattern, quoted_to = forms_pattern(surface_forms), 0
    for found in pattern.finditer(text):
        if found.start() < quoted_to:
            continue
        first, last = sentence_at(starts, found.start()), sentence_at(starts, found.end() - 1)
        is_short = starts[last + 1] - starts[first] < _SHORTEST_QUOTE
        if is_short and last + 2 < len(starts) and starts[last + 1] not in timeline.turn_offsets:
            last += 1
        span = Span(starts[first], starts[last + 1])
        quoted_to = span.end
        said = pattern.finditer(text, span.start, span.end)
        yield span, tuple((match.start() - span.start, match.end() - span.start) for match in said)
