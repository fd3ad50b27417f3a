import html
from typing import NamedTuple


class Segment(NamedTuple):
    start_s: float | None
    end_s: float | None
    text: str
    speaker: str | None = None


def tidy(text: str) -> str:
    return " ".join(html.unescape(text).split())


def without_overlap(segments: list[Segment]) -> list[Segment]:
    """End each segment by the time that the next starts. Sources give display times, or no end at all."""
    ended = []
    for segment, following in zip(segments, [*segments[1:], None], strict=False):
        start, end = segment.start_s, segment.end_s
        if start is not None:
            next_start = following.start_s if following else None
            if next_start is not None and next_start > start:
                end = next_start if end is None else min(end, next_start)
            elif end is None:
                end = start + speaking_time(segment.text)
        ended.append(segment._replace(end_s=end))
    return ended


def speaking_time(text: str) -> float:
    return max(1.0, len(text) / 15)
