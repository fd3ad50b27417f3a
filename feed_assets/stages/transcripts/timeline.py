"""A transcript as one text, in which any character has a time and a speaker."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from feed_assets.sources.captions.segment import Segment
from feed_assets.store.session import Session, one_of


class Span(NamedTuple):
    """A stretch of a text, by its characters."""

    start: int
    end: int


@dataclass(frozen=True)
class Timeline:
    text: str
    # For each segment: where it begins in the text, its times and its speaker. `offsets` has one more, past the end.
    offsets: list[int]
    starts: list[float | None]
    ends: list[float | None]
    speakers: list[str | None]

    @classmethod
    def of(
        cls,
        texts: list[str],
        starts: list[float | None],
        ends: list[float | None],
        speakers: list[str | None] | None = None,
    ) -> "Timeline":
        offsets = list(accumulate((len(text) + 1 for text in texts), initial=0))
        return cls(" ".join(texts), offsets, starts, ends, speakers or [None] * len(texts))

    @classmethod
    def of_segments(cls, segments: Sequence[Segment]) -> "Timeline":
        texts, speakers = [s.text for s in segments], [s.speaker for s in segments]
        return cls.of(texts, [s.start_s for s in segments], [s.end_s for s in segments], speakers)

    def segments(self) -> Iterator[tuple[float | None, float | None, str]]:
        texts = (self.text[first : following - 1] for first, following in pairwise(self.offsets))
        return zip(self.starts, self.ends, texts, strict=True)

    def segment_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    def speaker_at(self, offset: int) -> str | None:
        return self.speakers[self.segment_at(offset)]

    def time_at(self, offset: int) -> float | None:
        """Inside a segment, speech is taken to be evenly paced."""
        index = self.segment_at(offset)
        start, end = self.starts[index], self.ends[index]
        if start is None or end is None:
            return start
        first, last = self.offsets[index], self.offsets[index + 1] - 1
        return round(start + (end - start) * (offset - first) / max(1, last - first), 3)

    def offset_at(self, seconds: float) -> int:
        """About where the text is at that time: the inverse of `time_at`. Past the last segment, it is the end."""
        for index, (start, end) in enumerate(zip(self.starts, self.ends, strict=True)):
            if start is not None and (end or start) > seconds:
                first, last = self.offsets[index], self.offsets[index + 1] - 1
                share = (seconds - start) / (end - start) if end and start < seconds else 0
                return first + round(share * (last - first))
        return len(self.text)

    @cached_property
    def turn_offsets(self) -> list[int]:
        """Where each speaker's turn begins."""
        if not any(self.speakers):
            return [0]
        changes = (n for n in range(1, len(self.speakers)) if self.speakers[n] != self.speakers[n - 1])
        return [0, *(self.offsets[n] for n in changes)]

    def turns(self, span: Span) -> list[tuple[str | None, Span]]:
        """The span, cut wherever the speaker changes."""
        changes = self.turn_offsets
        inside = changes[bisect_right(changes, span.start) : bisect_right(changes, span.end - 1)]
        return [(self.speaker_at(start), Span(start, end)) for start, end in pairwise([span.start, *inside, span.end])]

    def main_speaker(self, span: Span) -> str | None:
        """Who says most of it."""
        return max(self.turns(span), key=lambda turn: turn[1].end - turn[1].start)[0]

    def without(self, spans: Sequence[Span]) -> "Timeline":
        """With these stretches taken out. What is left keeps its times."""
        if not spans:
            return self
        texts, starts, ends, speakers = [], [], [], []
        for index, (first, following) in enumerate(pairwise(self.offsets)):
            for start, end in outside(Span(first, following - 1), spans):
                if text := self.text[start:end].strip():
                    texts.append(text)
                    starts.append(self.time_at(start))
                    ends.append(self.time_at(end))
                    speakers.append(self.speakers[index])
        return Timeline.of(texts or [""], starts or [None], ends or [None], speakers)


def outside(whole: Span, holes: Sequence[Span]) -> Iterator[Span]:
    """What is left of a span without the holes, which must be in order."""
    start = whole.start
    for hole in holes:
        if hole.start < whole.end and hole.end > start:
            if hole.start > start:
                yield Span(start, hole.start)
            start = hole.end
    if start < whole.end:
        yield Span(start, whole.end)


def load_timelines(db: Session, video_ids: Iterable[str]) -> dict[str, Timeline]:
    names = ("text", "start_s", "end_s", "speaker")
    columns = db.arrow(
        f"select video_id, {', '.join(names)} from transcript_segments "
        f"where {one_of('video_id', video_ids)} order by video_id, position"
    )
    values, timelines, start = [columns[name].to_pylist() for name in names], {}, 0
    for video_id, count in Counter(columns["video_id"].to_pylist()).items():
        timelines[video_id] = Timeline.of(*(column[start : start + count] for column in values))
        start += count
    return timelines
