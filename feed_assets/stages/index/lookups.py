"""Single look-ups in an open index: by vector, by words, or by key."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from feed_assets.core.values import Row
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.stages.index.filters import Filter, PassageKey
from feed_assets.stages.index.query import Query
from feed_assets.stages.index.speakers import speak_in_or_beside
from feed_assets.store.keywords import KEYWORDS, searchable
from feed_assets.store.session import one_of

if TYPE_CHECKING:
    from lancedb.table import Table

_FEWEST_PROBES = 32
# Up to so many rows, comparing every vector is quicker than the index.
_SCANNED_ROWS = 6000
# Dates that let less than this share of the videos through are a narrow filter.
_NARROW_SHARE = 0.125
_FEWEST_RESCORED = 20
# A longer list of passages is slow as a condition, so that many candidates are fetched and checked instead.
LISTED_PASSAGES = 1000


@dataclass(frozen=True)
class OpenIndex:
    stamp: tuple[int, int]
    table: "Table"
    embedder: Embedder
    partitions: int
    keyword_column: str
    columns: list[str]
    row_count: int
    channel_names: dict[str, str]
    quarantined_ids: tuple[str, ...]
    # For each video whose transcript another has too, the hash of that text.
    copies: dict[str, str]
    video_ids: frozenset[str]
    # When each video was published, in seconds since 1970.
    published_s: np.ndarray
    rows_by_channel: dict[str, int]


def conditions_for(opened: OpenIndex, where: Filter) -> list[str]:
    conditions = where.conditions()
    if opened.quarantined_ids and not where.include_quarantined:
        conditions.append(f"not ({one_of('video_id', opened.quarantined_ids)})")
    if where.speakers:
        conditions.append(speak_in_or_beside(where.speakers))
    if where.passages:
        conditions.append(one_of("video_id", {video_id for video_id, _ in where.passages}))
        if not has_many_passages(where):
            keys = [f"{video_id}:{position}" for video_id, position in where.passages]
            conditions.append(one_of("concat(video_id, ':', cast(position as string))", keys))
    return conditions


def key_of(row: Row) -> PassageKey:
    return row["video_id"], row["position"]


def has_many_passages(where: Filter) -> bool:
    return len(where.passages or ()) > LISTED_PASSAGES


def in_full(opened: OpenIndex, rows: list[Row]) -> list[Row]:
    conditions = conditions_for(opened, Filter(passages=frozenset(map(key_of, rows)), include_quarantined=True))
    full = opened.table.search().where(" and ".join(conditions)).select(opened.columns).limit(None).to_list()
    by_key = {key_of(row): row for row in full}
    return [row | by_key[key_of(row)] for row in rows]


def unranked(opened: OpenIndex, where: Filter, ranked: list[Row], k: int) -> list[Row]:
    """Passages with a phrase that the ranking missed, as it does one of nothing but common words."""
    left = sorted((where.passages or set()) - set(map(key_of, ranked)))
    conditions = conditions_for(opened, replace(where, passages=frozenset(left[:LISTED_PASSAGES])))
    if not where.include_adverts and "is_advert" in opened.columns:
        conditions.append("is_advert is not true")
    rows = opened.table.search().where(" and ".join(conditions)).select(opened.columns).limit(k).to_list()
    return [row | {"score": 0.0} for row in rows]


def by_keyword(opened: OpenIndex, query: Query, depth: int, condition: str) -> list[Row]:
    from lancedb.query import MatchQuery

    words = searchable(query.keywords) if opened.keyword_column == KEYWORDS else query.keywords
    search = (
        opened.table.search(MatchQuery(words, opened.keyword_column)).select([*opened.columns, "_score"]).limit(depth)
    )
    if condition:
        search = search.where(condition)
    return [row | {"score": row["_score"]} for row in search.to_list()]


def probes(opened: OpenIndex, where: Filter) -> int | None:
    """How many partitions to search, or None to compare every vector that passes the filter.

    A quarter hold nearly all true neighbours, but the few that pass a narrow filter may be in any.
    """
    rows_in_channels = sum(opened.rows_by_channel.get(channel_id, 0) for channel_id in where.channel_ids)
    if where.video_id or (where.channel_ids and rows_in_channels <= _SCANNED_ROWS):
        return None
    share = where.share_of(opened.published_s)
    if where.channel_ids or where.speakers or where.passages or share < _NARROW_SHARE:
        return max(_FEWEST_PROBES, opened.partitions)
    return max(_FEWEST_PROBES, opened.partitions // 4)


def by_vector(opened: OpenIndex, vector: np.ndarray, depth: int, condition: str, probe_count: int | None) -> list[Row]:
    search = opened.table.search(vector).distance_type("dot").select([*opened.columns, "_distance"]).limit(depth)
    search = search.nprobes(probe_count) if probe_count else search.bypass_vector_index()
    # The index's scores are close, but not close enough to choose a few of the best by.
    if probe_count and depth < LISTED_PASSAGES:
        search = search.refine_factor(max(2, _FEWEST_RESCORED // depth))
    if condition:
        search = search.where(condition)
    return [row | {"score": 1 - row["_distance"]} for row in search.to_list()]
