"""Hybrid search over the LanceDB index."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.sources.connectors import link_at
from feed_assets.stages.index.ranking import KEYWORD_WEIGHT, VECTOR_WEIGHT, fuse, keywords
from feed_assets.store.index_state import FILE_NAME
from feed_assets.store.keywords import KEYWORDS, searchable
from feed_assets.store.lance import LanceIndex, keyword_column, partition_count
from feed_assets.store.session import literal, one_of

if TYPE_CHECKING:
    from lancedb.table import Table

Mode = Literal["hybrid", "keyword", "vector"]
MAX_HITS = 1000
MAX_QUERY_CHARACTERS = 4000
CANDIDATES = 40
_FEWEST_PROBES = 48
_FEWEST_RESCORED = 20
_COLUMNS = ["video_id", "channel_id", "position", "start_s", "end_s", "text", "title", "url"]


@dataclass(frozen=True)
class Hit:
    """A hit on a title or description has no times."""

    video_id: str
    channel_id: str
    title: str
    start_s: float | None
    end_s: float | None
    text: str
    url: str | None
    score: float


@dataclass(frozen=True)
class Filter:
    video_id: str | None = None
    channel_id: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    include_quarantined: bool = False
    # The searcher fills this in.
    hidden_video_ids: tuple[str, ...] = ()

    def sql(self) -> str | None:
        ids = {"video_id": self.video_id, "channel_id": self.channel_id}
        times = {">=": self.since, "<": self.before}
        conditions = [f"{column} = {literal(value)}" for column, value in ids.items() if value is not None]
        conditions += [f"published_at {sign} timestamp '{at:%Y-%m-%d %H:%M:%S}'" for sign, at in times.items() if at]
        if self.hidden_video_ids:
            conditions.append(f"not ({one_of('video_id', self.hidden_video_ids)})")
        return " and ".join(conditions) or None


@dataclass(frozen=True)
class OpenIndex:
    stamp: tuple[int, int]
    table: "Table"
    embedder: Embedder
    partitions: int
    keyword_column: str
    channel_ids: frozenset[str]
    quarantined_ids: tuple[str, ...]


class Searcher:
    """Keeps the index and the model open between searches, and notices when a run has changed them."""

    def __init__(self, workspace: Workspace, run: Run | None = None) -> None:
        self._workspace, self._run = workspace, run or Run.for_reading(workspace)
        self._index = LanceIndex(workspace.root)
        self._opened: OpenIndex | None = None
        self._beside = ThreadPoolExecutor(4)

    def search(self, query: str, k: int, where: Filter, mode: Mode) -> list[Hit]:
        query = query.encode(errors="ignore").decode().strip()
        if not query or len(query) > MAX_QUERY_CHARACTERS:
            raise FeedError(f"A query needs 1 to {MAX_QUERY_CHARACTERS:,} characters")
        if not 1 <= k <= MAX_HITS:
            raise FeedError(f"k must be from 1 to {MAX_HITS:,}")
        if mode not in get_args(Mode):
            raise FeedError(f"The mode must be one of {', '.join(get_args(Mode))}")
        depth = max(k, CANDIDATES) if mode == "hybrid" else k
        for is_last_try in (False, False, True):
            try:
                return [_hit(row) for row in self._ranked(query, depth, where, mode)[:k]]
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
        return self._opened is not None and channel_id in self._opened.channel_ids

    def _ranked(self, query: str, depth: int, where: Filter, mode: Mode) -> list[Row]:
        opened = self.open()
        if opened is None:
            return []
        if not where.include_quarantined:
            where = replace(where, hidden_video_ids=opened.quarantined_ids)
        lists = []
        by_words = None if mode == "vector" else self._beside.submit(_by_keyword, opened, query, depth, where)
        if mode != "keyword":
            lists.append((VECTOR_WEIGHT, by_vector(opened, opened.embedder.query(query), depth, where)))
        if by_words:
            lists.append((KEYWORD_WEIGHT, by_words.result()))
        return fuse(lists, depth) if mode == "hybrid" else lists[0][1]

    def open(self) -> OpenIndex | None:
        stamp = (_changed_at(self._index.folder / FILE_NAME), _changed_at(self._workspace.store.published_path))
        if self._opened and self._opened.stamp == stamp:
            return self._opened
        with self._workspace.store.published() as db:
            channel_ids = frozenset(db.column("select distinct channel_id from indexed_videos"))
            quarantined = tuple(db.column("select video_id from quarantine"))
        state, table = self._index.state(), self._index.open()
        if state is None or table is None:
            if channel_ids:
                raise FeedError("The search index is missing. `feed run` rebuilds it for free")
            return None
        if not (column := keyword_column(table)):
            raise FeedError("The search index is still being built. If no run is going, `feed run` finishes it")
        # Queries must be embedded by the model that built the index, whatever the settings now say.
        built_with, current = Embedding(**state.embedding), self._workspace.settings.embedding
        embedder = Embedder(self._run, current if current.identity == built_with.identity else built_with)
        partitions = partition_count(state.trained_row_count)
        self._opened = OpenIndex(stamp, table, embedder, partitions, column, channel_ids, quarantined)
        return self._opened


def _changed_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0


def _by_keyword(opened: OpenIndex, query: str, depth: int, where: Filter) -> list[Row]:
    from lancedb.query import MatchQuery

    words = searchable(keywords(query)) if opened.keyword_column == KEYWORDS else keywords(query)
    search = opened.table.search(MatchQuery(words, opened.keyword_column)).select([*_COLUMNS, "_score"]).limit(depth)
    if condition := where.sql():
        search = search.where(condition)
    return [row | {"score": row["_score"]} for row in search.to_list()]


def by_vector(opened: OpenIndex, vector: np.ndarray, depth: int, where: Filter) -> list[Row]:
    search = opened.table.search(vector).distance_type("dot").select([*_COLUMNS, "_distance"]).limit(depth)
    # A third of the partitions hold nearly all true neighbours, but what passes a filter may be in any.
    condition = where.sql()
    probes = max(_FEWEST_PROBES, opened.partitions if condition else opened.partitions // 3)
    search = search.nprobes(probes).refine_factor(max(2, _FEWEST_RESCORED // depth))
    if condition:
        search = search.where(condition)
    return [row | {"score": 1 - row["_distance"]} for row in search.to_list()]


def _hit(row: Row) -> Hit:
    return Hit(
        row["video_id"],
        row["channel_id"],
        row["title"] or row["video_id"],
        row["start_s"],
        row["end_s"],
        row["text"],
        link_at(row["url"], row["start_s"]),
        round(row["score"], 4),
    )
