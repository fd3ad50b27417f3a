"""Hybrid search over the LanceDB index."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import Literal, get_args

import numpy as np

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.hits import HIT_COLUMNS, Hit, hit_of
from feed_assets.stages.index.lookups import (
    LISTED_PASSAGES,
    OpenIndex,
    by_keyword,
    by_vector,
    conditions_for,
    has_many_passages,
    in_full,
    key_of,
    probes,
    unranked,
)
from feed_assets.stages.index.matching import is_real_match
from feed_assets.stages.index.query import Query
from feed_assets.stages.index.ranking import KEYWORD_WEIGHT, VECTOR_WEIGHT, fuse
from feed_assets.stages.index.speakers import said_by
from feed_assets.store.index_state import FILE_NAME
from feed_assets.store.kept_copy import changed_at
from feed_assets.store.lance import LanceIndex, keyword_column, partition_count

Mode = Literal["hybrid", "keyword", "vector"]
MAX_HITS = 1000
CANDIDATES = 40
# Of so many candidates only these are read.
_RANKING_COLUMNS = ("video_id", "position", "is_advert")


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

    def knows(self, video_id: str | None, channel_ids: Collection[str]) -> bool:
        """Whether the last search saw these ids, so that they needn't be looked up."""
        opened = self._opened
        is_video_known = video_id is None or (opened is not None and video_id in opened.video_ids)
        return is_video_known and all(opened and channel_id in opened.channel_names for channel_id in channel_ids)

    def _search(self, query: Query, k: int, where: Filter, mode: Mode, nearest: bool) -> list[Hit]:
        opened = self.open()
        if opened is None or where.passages == frozenset():
            return []
        ranked = self._ranked(opened, query, k, where, mode, nearest)
        wanted = LISTED_PASSAGES if where.speakers else k
        if query.phrases and where.passages and len(ranked) < min(wanted, len(where.passages)):
            ranked += unranked(opened, where, ranked, wanted)
        if where.speakers:
            ranked = said_by(where.speakers, ranked, query)
        best = _without_copies(ranked, opened.copies)[:k]
        if best and _ranks_by_keys_alone(where):
            best = in_full(opened, best)
        return [hit_of(row, opened.channel_names.get(row["channel_id"]), query) for row in best]

    def _ranked(self, opened: OpenIndex, query: Query, k: int, where: Filter, mode: Mode, nearest: bool) -> list[Row]:
        depth = max(k, CANDIDATES) if mode == "hybrid" else k
        if opened.copies or where.speakers:
            depth = max(depth, 4 * k)
        if has_many_passages(where):
            depth = max(depth, LISTED_PASSAGES)
        if _ranks_by_keys_alone(where):
            opened = replace(opened, columns=[name for name in opened.columns if name in _RANKING_COLUMNS])
        vector = cache(lambda: opened.embedder.query(query.text))
        conditions = conditions_for(opened, where)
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
        return [row for row in ranked if where.passages is None or key_of(row) in where.passages]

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
        by_words = None if mode == "vector" else self._beside.submit(by_keyword, opened, query, depth, condition)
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
            rows_by_channel = db.pairs("select channel_id, sum(row_count) from indexed_videos group by channel_id")
            copies = db.pairs(
                "select video_id, text_hash from transcripts qualify count(*) over (partition by text_hash) > 1"
            )
            quarantined = tuple(db.column("select video_id from quarantine"))
            published_s = db.pairs("select video_id, epoch(published_at) from videos")
        state, table = self._index.state(), self._index.open()
        if state is None or table is None:
            if rows_by_channel:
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
            frozenset(published_s),
            np.array(list(published_s.values()), float),
            rows_by_channel,
        )
        return self._opened


def _ranks_by_keys_alone(where: Filter) -> bool:
    return has_many_passages(where) and not where.speakers


def _anything_matches(opened: OpenIndex, query: Query, where: Filter, lists: dict[str, list[Row]]) -> bool:
    # Another model's cosines have a scale of their own, which isn't known.
    if "vector" not in lists or opened.embedder.settings.identity != Embedding().identity:
        return True
    row_count = None if where.video_id else opened.row_count
    return is_real_match(query, lists["vector"], lists.get("keyword"), row_count)


def _without_copies(ranked: list[Row], copies: dict[str, str]) -> list[Row]:
    """Of the videos that share a transcript, only the one with the best passage is kept."""
    chosen: dict[str, str] = {}
    kept = []
    for row in ranked:
        text_hash = copies.get(row["video_id"])
        if text_hash is None or chosen.setdefault(text_hash, row["video_id"]) == row["video_id"]:
            kept.append(row)
    return kept
