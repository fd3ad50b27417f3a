"""What a reader needs around a passage: whole sentences, and the reply if it asks a question."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from feed_assets.core.values import Row
from feed_assets.stages.transcripts.sentences import sentence_at, sentence_starts
from feed_assets.stages.transcripts.timeline import Span, Timeline

# In characters: how much of a reply is shown, and how long a speaker may go on after asking.
_REPLY = 300
_AFTER_QUESTION = 400
# Where nothing marks a sentence, this much more is shown on each side.
_UNPUNCTUATED = 100
_QUESTION_MARKS = "?？؟"
_SENTENCE_ENDS = (*'.!…।。！"”’)]', *_QUESTION_MARKS)


def context_columns(timeline: Timeline, texts: Sequence[str], adverts: Sequence[Span]) -> Iterator[Row]:
    """For each of a transcript's passages, in order: the text before and after it, and who speaks from where."""
    starts = sentence_starts(timeline)
    edges = sorted({0, len(timeline.text), *(edge for advert in adverts for edge in advert)})
    position = 0
    for text in texts:
        # A passage that was kept from an earlier reading of the transcript may no longer be in it.
        start = timeline.text.find(text, position, position + len(text) + 2000)
        if start < 0:
            yield {}
            continue
        span, position = Span(start, start + len(text)), start + len(text)
        wide = _widened(timeline, starts, span)
        # An advert and the talk around it are no context for each other.
        first = max(wide.start, edges[bisect_right(edges, span.start) - 1])
        last = min(wide.end, edges[bisect_left(edges, span.end)])
        before, after = timeline.text[first : span.start].lstrip(), timeline.text[span.end : last].rstrip()
        first = span.start - len(before)
        turns = [(turn.start - first, name) for name, turn in timeline.turns(Span(first, span.end + len(after)))]
        has_speakers = any(name for _, name in turns)
        yield {"before": before, "after": after, "turns": json.dumps(turns) if has_speakers else None}


def _widened(timeline: Timeline, starts: list[int], span: Span) -> Span:
    start, end = starts[sentence_at(starts, span.start)], _sentence_end(starts, span.end)
    if start and not _ends_sentence(timeline, start):
        start = starts[sentence_at(starts, max(0, span.start - _UNPUNCTUATED))]
    if not _ends_sentence(timeline, end):
        end = _sentence_end(starts, span.end + _UNPUNCTUATED)
    reply_start = _start_of_reply(timeline, Span(start, end))
    if reply_start is not None:
        end = max(end, _sentence_end(starts, reply_start + _REPLY))
    return Span(start, end)


def _start_of_reply(timeline: Timeline, span: Span) -> int | None:
    """Where the reply to the span's last question begins: with the next speaker, or else straight after it."""
    text, turns = timeline.text, timeline.turn_offsets
    next_turn = _first_from(turns, span.end)
    # A question often comes at the end of a turn that the passage only leads up to.
    is_turn_ending = next_turn is not None and next_turn - span.end <= _AFTER_QUESTION
    reach = next_turn if next_turn and is_turn_ending else span.end
    asked_at = max(text.rfind(mark, span.start, reach) for mark in _QUESTION_MARKS)
    if asked_at < 0:
        return None
    other_speaker = _first_from(turns, asked_at)
    if other_speaker is not None and other_speaker - asked_at <= _AFTER_QUESTION:
        return other_speaker
    return asked_at + 1


def _first_from(offsets: list[int], offset: int) -> int | None:
    index = bisect_left(offsets, offset)
    return offsets[index] if index < len(offsets) else None


def _sentence_end(starts: list[int], offset: int) -> int:
    return starts[min(bisect_left(starts, offset), len(starts) - 1)]


def _ends_sentence(timeline: Timeline, offset: int) -> bool:
    is_turn = _first_from(timeline.turn_offsets, offset) == offset
    return is_turn or timeline.text[max(0, offset - 2) : offset].rstrip().endswith(_SENTENCE_ENDS)
