"""A video's chapters, from the JSON in `videos.chapters`."""

import json
import math
from typing import NamedTuple

from feed_assets.core.values import parse_seconds


class Chapter(NamedTuple):
    start_s: float
    # Infinite for a last chapter that states no end.
    end_s: float
    title: str


def read_chapters(stored: str | None) -> list[Chapter]:
    """In order. Those without a start or a title are left out."""
    marks = []
    for chapter in json.loads(stored or "[]"):
        start_s = parse_seconds(chapter.get("start_time")) if isinstance(chapter, dict) else None
        if start_s is not None and chapter.get("title"):
            marks.append((start_s, parse_seconds(chapter.get("end_time")) or math.inf, str(chapter["title"])))
    marks.sort()
    next_starts = [start_s for start_s, _, _ in marks[1:]] + [math.inf]
    return [
        Chapter(start_s, min(end_s, next_s), " ".join(title.split()))
        for (start_s, end_s, title), next_s in zip(marks, next_starts, strict=False)
    ]
