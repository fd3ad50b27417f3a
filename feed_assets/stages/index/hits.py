"""A passage that a search found, as a reader is shown it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from feed_assets.core.values import Row
from feed_assets.sources.connectors import link_at
from feed_assets.stages.index.query import Query

# Those that an index of format version 1 lacks are read as null.
HIT_COLUMNS = (
    *("video_id", "channel_id", "position", "start_s", "end_s", "text", "title", "url", "published_at"),
    *("link_template", "speaker", "is_advert", "before", "after", "turns"),
)


@dataclass(frozen=True)
class Turn:
    """One speaker's part of a hit's context, by its characters."""

    speaker: str | None
    start: int
    end: int


@dataclass(frozen=True)
class Hit:
    """`text` is the passage, said from `start_s` to `end_s`. A hit on a title or description has no times."""

    video_id: str
    channel_id: str
    title: str
    start_s: float | None
    end_s: float | None
    text: str
    url: str | None
    score: float
    speaker: str | None = None
    channel_name: str | None = None
    published_on: date | None = None
    # The passage in whole sentences, with the reply if it asks a question.
    context: str = ""
    turns: tuple[Turn, ...] = ()
    # Where the query's words stand in the context, each as a start and an end.
    matches: tuple[tuple[int, int], ...] = ()
    is_advert: bool = False


def context_of(row: Row) -> str:
    return f"{row.get('before') or ''}{row['text']}{row.get('after') or ''}"


def turns_of(row: Row) -> tuple[Turn, ...]:
    starts = json.loads(row.get("turns") or "[[0, null]]")
    ends = [start for start, _ in starts[1:]] + [len(context_of(row))]
    return tuple(Turn(speaker, start, end) for (start, speaker), end in zip(starts, ends, strict=True))


def hit_of(row: Row, channel_name: str | None, query: Query | None = None) -> Hit:
    context = context_of(row)
    return Hit(
        row["video_id"],
        row["channel_id"],
        row["title"] or row["video_id"],
        row["start_s"],
        row["end_s"],
        row["text"],
        link_at(row["url"], row["start_s"], row.get("link_template")),
        round(row["score"], 4),
        row.get("speaker"),
        channel_name,
        row["published_at"] and row["published_at"].date(),
        context,
        turns_of(row),
        query.matches_in(context) if query else (),
        bool(row.get("is_advert")),
    )


def without_repeats(hits: Sequence[Hit]) -> list[Hit]:
    """For showing with their contexts: a hit that a better one's context already holds is left out."""
    shown: list[Hit] = []
    for hit in hits:
        if not any(hit.video_id == other.video_id and hit.text in other.context for other in shown):
            shown.append(hit)
    return shown
