"""Keeping a search to one person. A passage may hold several people's turns."""

import json
from collections.abc import Collection

from feed_assets.core.values import Row
from feed_assets.stages.index.hits import context_of, turns_of
from feed_assets.stages.index.query import Query
from feed_assets.store.session import literal, one_of


def speak_in_or_beside(speakers: Collection[str]) -> str:
    """A LanceDB condition. `said_by` then chooses among the rows that pass."""
    have_a_turn = [f"contains(turns, {literal(json.dumps(speaker))})" for speaker in speakers]
    return f"({' or '.join([one_of('speaker', speakers), *have_a_turn])})"


def said_by(speakers: Collection[str], rows: list[Row], query: Query) -> list[Row]:
    """The passages in which they say the query's phrase. If it has none, a word of it or most of the text."""
    kept = []
    for row in rows:
        sayers = _who_says(row, query)
        if not (query.phrases and sayers):
            sayers.insert(0, row["speaker"])
        if speaker := next((name for name in sayers if name in speakers), None):
            kept.append(row | {"speaker": speaker})
    return kept


def _who_says(row: Row, query: Query) -> list[str | None]:
    context, first = context_of(row), len(row["before"] or "")
    matches = query.phrases_in(context) if query.phrases else query.matches_in(context)
    starts = [start for start, _ in matches if first <= start < first + len(row["text"])]
    return [turn.speaker for turn in turns_of(row) if any(turn.start <= start < turn.end for start in starts)]
