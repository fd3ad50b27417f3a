"""A transcript as one text, in which any character has a time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from feed_assets.store.session import Session, one_of


@dataclass(frozen=True)
class Timeline:
    text: str
    # For each segment: where it begins in the text, and its times. `offsets` has one more, past the end.
    offsets: list[int]
    starts: list[float | None]
    ends: list[float | None]

    @classmethod
    def of(cls, texts: list[str], starts: list[float | None], ends: list[float | None]) -> "Timeline":
        return cls(" ".join(texts), list(accumulate((len(t) + 1 for t in texts), initial=0)), starts, ends)

    def segments(self) -> Iterator[tuple[float | None, float | None, str]]:
        texts = (self.text[first : following - 1] for first, following in pairwise(self.offsets))
        return zip(self.starts, self.ends, texts, strict=True)

    def segment_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    def time_at(self, offset: int) -> float | None:
        """Inside a segment, speech is taken to be evenly paced."""
        index = self.segment_at(offset)
        start, end = self.starts[index], self.ends[index]
        if start is None or end is None:
            return start
        first, last = self.offsets[index], self.offsets[index + 1] - 1
        return round(start + (end - start) * (offset - first) / (last - first), 3)


def load_timelines(db: Session, video_ids: Iterable[str]) -> dict[str, Timeline]:
    columns = db.arrow(
        "select video_id, text, start_s, end_s from transcript_segments "
        f"where {one_of('video_id', video_ids)} order by video_id, position"
    )
    by_video = columns.group_by("video_id", use_threads=False).aggregate(
        [("text", "list"), ("start_s", "list"), ("end_s", "list")]
    )
    return {
        row["video_id"]: Timeline.of(row["text_list"], row["start_s_list"], row["end_s_list"])
        for row in by_video.to_pylist()
    }
