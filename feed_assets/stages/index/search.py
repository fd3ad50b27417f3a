"""Hybrid search over the LanceDB index."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.hits import HIT_COLUMNS, Hit, hit_of
from feed_assets.stages.index.matching import is_real_match
from feed_assets.stages.index.query import Query
from feed_assets.stages.index.ranking import KEYWORD_WEIGHT, VECTOR_WEIGHT, fuse
from feed_assets.store.index_state import FILE_NAME
from feed_assets.store.kept_copy import changed_at
from feed_assets.store.keywords import KEYWORDS, searchable
from feed_assets.store.lance import LanceIndex, keyword_column, partition_count
from feed_assets.store.session import one_of

if TYPE_CHECKING:
    from lancedb.table import Table

Mode = Literal["hybrid", "keyword", "vector"]
MAX_HITS = 1000
CANDIDATES = 40
_FEWEST_PROBES = 48
# Dates that let less than this share of the videos through are a narrow filter.
_NARROW_SHARE = 0.125
_FEWEST_RESCORED = 20
# A longer list of passages is slow as a condition, so that many candidates are fetched and checked instead.
_LISTED_PASSAGES = 1000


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
    # When each video was published, in seconds since 1970.
    published_s: np.ndarray


class Searcher:
    """Keeps the index and the model open between searches, and notices when a run has changed them."""

    def __init__(self, workspace: Workspace, run: Run | None = None) -> None:
        self._workspace, self._run = workspace, run or Run.for_reading(workspace)
        # Outside a run, each search is a command of its own, with its own cap.
        self._owns_run = run is None
        self._index = LanceIndex(workspace.root)
        self._opened: OpenIndex | None = None
        self._beside = ThreadPoolExecutor(4)

    def search(self, query: Query, k: int, where: Filter, mode: Mode, *, nearest: bool = False) -> list[Hit]:
        """No hits if nothing really matches, unless the nearest passages are wanted anyway."""
        if not 1 <= k <= MAX_HITS:
            raise FeedError(f"k must be from 1 to {MAX_HITS:,}")
        if mode not in get_args(Mode):
            raise FeedError(f"The mode must be one of {', '.join(get_args(Mode))}")
        if self._owns_run:
            self._run.start_new_budget()
        for is_last_try in (False, False, True):
            try:
                return self._search(query, k, where, mode, nearest)
            except (RuntimeError, OSError, ValueError) as error:
                # A run may have pruned the version that was open.
                self._opened = None
                if is_last_try:
                    raise FeedError(
                        f"The search index can't be read; delete {self._index.folder} and `feed run` "
                        f"rebuilds it for free. ({str(error)[:200]})"
                    ) from error
        raise AssertionError

    def knows_channel(self, channel_id: str) -> bool:
        return self._opened is not None and channel_id in self._opened.channel_names

    def _search(self, query: Query, k: int, where: Filter, mode: Mode, nearest: bool) -> list[Hit]:
        opened = self.open()
        if opened is None or where.passages == frozenset():
            return []
        depth = max(k, CANDIDATES) if mode == "hybrid" else k
        if opened.copies:
            depth = max(depth, 4 * k)
        if where.passages and len(where.passages) > _LISTED_PASSAGES:
            depth = max(depth, _LISTED_PASSAGES)
        vector = cache(lambda: opened.embedder.query(query.text))
        conditions = _conditions(opened, where)
        lists = self._candidates(opened, query, vector, depth, conditions, mode, where)
        # Most searches meet no advert, and are quicker without a condition.
        if not where.include_adverts and any(row.get("is_advert") for rows in lists.values() for row in rows):
            conditions.append("is_advert is not true")
            lists = self._candidates(opened, query, vector, depth, conditions, mode, where)
        if not (nearest or where.passages or _anything_matches(opened, query, where, lists)):
            return []
        if mode == "hybrid":
            ranked = fuse([(VECTOR_WEIGHT, lists["vector"]), (KEYWORD_WEIGHT, lists["keyword"])], depth)
        else:
            ranked = lists[mode]
        if where.passages:
            ranked = [row for row in ranked if (row["video_id"], row["position"]) in where.passages]
        if query.phrases and where.passages and len(ranked) < min(k, len(where.passages)):
            ranked += _unranked(opened, where, ranked, k)
        best = _without_copies(ranked, opened.copies)[:k]
        return [hit_of(row, opened.channel_names.get(row["channel_id"]), query) for row in best]

    def _candidates(
        self,
        opened: OpenIndex,
        query: Query,
        vector: Callable[[], np.ndarray],
        depth: int,
        conditions: list[str],
        mode: Mode,
        where: Filter,
    ) -> dict[str, list[Row]]:
        condition, lists = " and ".join(conditions), {}
        by_words = None if mode == "vector" else self._beside.submit(_by_keyword, opened, query, depth, condition)
        if mode != "keyword":
            lists["vector"] = by_vector(opened, vector(), depth, condition, probes(opened, where))
        if by_words:
            lists["keyword"] = by_words.result()
        return lists

    def open(self) -> OpenIndex | None:
        stamp = (changed_at(self._index.folder / FILE_NAME), changed_at(self._workspace.store.published_path))
        if self._opened and self._opened.stamp == stamp:
            return self._opened
        with self._workspace.store.published() as db:
            names = db.pairs("select channel_id, name from channels")
            has_entries = db.value("select count(*) from indexed_videos")
            copies = db.pairs(
                "select video_id, text_hash from transcripts qualify count(*) over (partition by text_hash) > 1"
            )
            quarantined = tuple(db.column("select video_id from quarantine"))
            published_s = np.array(db.column("select epoch(published_at) from videos"), float)
        state, table = self._index.state(), self._index.open()
        if state is None or table is None:
            if has_entries:
                raise FeedError("The search index is missing. `feed run` rebuilds it for free")
            return None
        if not (column := keyword_column(table)):
            raise FeedError("The search index is still being built. If no run is going, `feed run` finishes it")
        # Queries must be embedded by the model that built the index, whatever the settings now say.
        built_with, current = Embedding(**state.embedding), self._workspace.settings.embedding
        embedder = Embedder(self._run, current if current.identity == built_with.identity else built_with)
        partitions = partition_count(state.trained_row_count)
        columns = [name for name in HIT_COLUMNS if name in table.schema.names]
        self._opened = OpenIndex(
            stamp,
            table,
            embedder,
            partitions,
            column,
            columns,
            table.count_rows(),
            names,
            quarantined,
            copies,
            published_s,
        )
        return self._opened


def _conditions(opened: OpenIndex, where: Filter) -> list[str]:
    conditions = where.conditions()
    if opened.quarantined_ids and not where.include_quarantined:
        conditions.append(f"not ({one_of('video_id', opened.quarantined_ids)})")
    if where.speakers:
        conditions.append(one_of("speaker", where.speakers))
    if where.passages:
        conditions.append(one_of("video_id", {video_id for video_id, _ in where.passages}))
        if len(where.passages) <= _LISTED_PASSAGES:
            keys = [f"{video_id}:{position}" for video_id, position in where.passages]
            conditions.append(one_of("concat(video_id, ':', cast(position as string))", keys))
    return conditions


def _anything_matches(opened: OpenIndex, query: Query, where: Filter, lists: dict[str, list[Row]]) -> bool:
    # Another model's cosines have a scale of their own, which isn't known.
    if "vector" not in lists or opened.embedder.settings.identity != Embedding().identity:
        return True
    row_count = None if where.video_id else opened.row_count
    return is_real_match(query, lists["vector"], lists.get("keyword"), row_count)


def _unranked(opened: OpenIndex, where: Filter, ranked: list[Row], k: int) -> list[Row]:
    """Passages with a phrase that the ranking missed, as it does one of nothing but common words."""
    left = sorted((where.passages or set()) - {(row["video_id"], row["position"]) for row in ranked})
    conditions = _conditions(opened, replace(where, passages=frozenset(left[:_LISTED_PASSAGES])))
    if not where.include_adverts and "is_advert" in opened.columns:
        conditions.append("is_advert is not true")
    rows = opened.table.search().where(" and ".join(conditions)).select(opened.columns).limit(k).to_list()
    return [row | {"score": 0.0} for row in rows]


def _without_copies(ranked: list[Row], copies: dict[str, str]) -> list[Row]:
    """Of the videos that share a transcript, only the one with the best passage is kept."""
    chosen: dict[str, str] = {}
    kept = []
    for row in ranked:
        text_hash = copies.get(row["video_id"])
        if text_hash is None or chosen.setdefault(text_hash, row["video_id"]) == row["video_id"]:
            kept.append(row)
    return kept


def _by_keyword(opened: OpenIndex, query: Query, depth: int, condition: str) -> list[Row]:
    from lancedb.query import MatchQuery

    words = searchable(query.keywords) if opened.keyword_column == KEYWORDS else query.keywords
    search = (
        opened.table.search(MatchQuery(words, opened.keyword_column)).select([*opened.columns, "_score"]).limit(depth)
    )
    if condition:
        search = search.where(condition)
    return [row | {"score": row["_score"]} for row in search.to_list()]


def probes(opened: OpenIndex, where: Filter) -> int:
    """How many partitions to search. A third hold nearly all true neighbours, but the few that pass may be in any."""
    share = where.share_of(opened.published_s)
    if where.video_id or where.channel_ids or where.speakers or where.passages or share < _NARROW_SHARE:
        return max(_FEWEST_PROBES, opened.partitions)
    return max(_FEWEST_PROBES, opened.partitions // (3 if share == 1 else 2))


def by_vector(opened: OpenIndex, vector: np.ndarray, depth: int, condition: str, probe_count: int) -> list[Row]:
    search = opened.table.search(vector).distance_type("dot").select([*opened.columns, "_distance"]).limit(depth)
    search = search.nprobes(probe_count).refine_factor(max(2, _FEWEST_RESCORED // depth))
    if condition:
        search = search.where(condition)
    return [row | {"score": 1 - row["_distance"]} for row in search.to_list()]
