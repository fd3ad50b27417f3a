"""Writing the LanceDB table. Hold the store's `index` lock for every change."""

import math
import os
import shutil
import warnings
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np

from feed_assets.core.values import Row
from feed_assets.store.index_state import FILE_NAME, IndexState, list_files
from feed_assets.store.keywords import KEYWORDS, searchable
from feed_assets.store.session import one_of

if TYPE_CHECKING:
    import pyarrow as pa
    from lancedb.table import Table

TABLE_NAME = "passages"
MAX_FRAGMENTS = 50
MAX_VECTOR_SEGMENTS = 24
# So many small fragments are joined into one.
_SMALL_FRAGMENTS = 8
# Below this, scanning every vector is as fast as an index.
VECTOR_INDEX_ROWS = 2000
# A fragment is written again when this much of it has been deleted.
_DELETED_SHARE = 0.1
_FILTERED_COLUMNS = ("video_id", "channel_id", "published_at")


def import_lancedb() -> ModuleType:
    """It takes most of a second, so callers may start it while they wait for something else."""
    os.environ.setdefault("LANCEDB_LOG", "error")
    import lancedb

    # A search opens the table again when its version has been pruned.
    warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than")
    return lancedb


class LanceIndex:
    def __init__(self, warehouse: Path, name: str = "lancedb") -> None:
        self.folder = warehouse / name

    @property
    def successor(self) -> "LanceIndex":
        """Where an index for another embedding model is built, while this one serves."""
        return LanceIndex(self.folder, "next")

    def being_written(self) -> "LanceIndex":
        return self.successor if self.successor.state() else self

    def with_successor(self) -> list["LanceIndex"]:
        return [self, self.successor] if self.successor.folder.exists() else [self]

    def discard_successor(self) -> None:
        self.successor.mark_damaged()
        shutil.rmtree(self.successor.folder, ignore_errors=True)

    def give_way(self) -> None:
        """The successor takes this one's place. If that is cut short, the next run rebuilds the index for free."""
        state, table_folder = self.successor.state(), self.folder / f"{TABLE_NAME}.lance"
        assert state
        self.mark_damaged()
        table_folder.rename(self.successor.folder / "retired")
        (self.successor.folder / table_folder.name).rename(table_folder)
        state.write(self.folder)
        self.discard_successor()

    def start_generation(self) -> None:
        """Every video's entry is then written again, while the present ones serve."""
        self._update_state(generation=uuid4().hex)

    def video_ids(self) -> set[str]:
        table = self.open()
        if table is None:
            return set()
        return set(table.search().select(["video_id"]).limit(None).to_arrow()["video_id"].unique().to_pylist())

    def state(self) -> IndexState | None:
        return IndexState.read(self.folder)

    def has_table(self) -> bool:
        return any((self.folder / f"{TABLE_NAME}.lance" / "_versions").glob("*.manifest"))

    def open(self) -> "Table | None":
        return import_lancedb().connect(self.folder).open_table(TABLE_NAME) if self.has_table() else None

    def reset(self, embedding: Row) -> None:
        self.mark_damaged()
        shutil.rmtree(self.folder / f"{TABLE_NAME}.lance", ignore_errors=True)
        IndexState(uuid4().hex, embedding, has_keywords=True, has_stray_vectors=False).write(self.folder)

    def mark_damaged(self) -> None:
        """The next run then rebuilds it."""
        (self.folder / FILE_NAME).unlink(missing_ok=True)

    def replace(self, video_ids: Collection[str], rows: "pa.Table | None" = None) -> None:
        """Put these rows in place of all that the videos have. Doing it twice does no harm."""
        self._update_state(files=None)
        table = self.open()
        if rows:
            rows = rows.append_column(KEYWORDS, _keywords(rows["text"]))
        if table is None:
            if rows:
                shutil.rmtree(self.folder / f"{TABLE_NAME}.lance", ignore_errors=True)
                import_lancedb().connect(self.folder).create_table(TABLE_NAME, rows)
            return
        if table.count_rows(old := one_of("video_id", video_ids)):
            self._delete(table, old)
        if rows:
            _add_missing_keywords(table)
            if newer := [field for field in rows.schema if field.name not in table.schema.names]:
                table.add_columns(newer)
            table.add(rows)
        if _fragment_count(table) >= MAX_FRAGMENTS - 10:
            self._compact(table)

    def erase(self, video_ids: Collection[str]) -> None:
        """Quick. After the next `maintain`, no trace is left: not in a fragment, an index or an old version."""
        table = self.open() if (state := self.state()) and not state.is_damaged(self.folder) else None
        if table is None:
            # It would be rebuilt anyway.
            shutil.rmtree(self.folder / f"{TABLE_NAME}.lance", ignore_errors=True)
            return
        self._update_state(files=None, has_erased_rows=True)
        # Compacting takes deleted rows out of the vector index, but leaves their words in the others.
        for index in table.list_indices():
            if index.columns != ["vector"]:
                table.drop_index(index.name)
        self._delete(table, one_of("video_id", video_ids))
        if (state := self.state()) and state.has_stray_vectors and (name := _vector_index(table)):
            table.drop_index(name)

    def fragment_count(self) -> int:
        table = self.open()
        return 0 if table is None else _fragment_count(table)

    def maintain(self) -> None:
        """Compact, bring the indexes up to date and drop old versions."""
        state, table = self.state(), self.open()
        if state is None or not state.needs_maintenance:
            return
        self._update_state(files=None)
        trained_row_count = state.trained_row_count
        if table is not None:
            _add_missing_keywords(table)
            self._compact(table, 0 if state.has_erased_rows else _DELETED_SHARE)
            trained_row_count = self._ensure_indexes(table, trained_row_count)
        self._update_state(
            files=list_files(self.folder), trained_row_count=trained_row_count, has_keywords=True, has_erased_rows=False
        )

    def _compact(self, table: "Table", deleted_share: float = _DELETED_SHARE) -> None:
        # Fragments of this size are left alone, so a small update never rewrites the whole table.
        rows_each = max(4096, 2 ** math.ceil(math.log2(table.count_rows() / 12 + 1)))
        # Each pass adds a segment to the vector index, and fragments of different segments are never merged.
        if _vector_segments(table) >= _SMALL_FRAGMENTS:
            self._join_fragments(table, smaller_than=rows_each // 4)
        # Only once the table has grown by about a third. `maintain` then builds that index again in one piece.
        if _vector_segments(table) >= MAX_VECTOR_SEGMENTS:
            table.drop_index(_vector_index(table))
        table.optimize(
            cleanup_older_than=timedelta(0),
            delete_unverified=True,
            compaction_options={
                "target_rows_per_fragment": rows_each,
                "materialize_deletions_threshold": deleted_share,
            },
        )

    def _delete(self, table: "Table", condition: str) -> None:
        fragments, segments = _fragment_count(table), _vector_segments(table)
        table.delete(condition)
        self._note_strays(fragments - _fragment_count(table), segments - _vector_segments(table))

    def _join_fragments(self, table: "Table", smaller_than: int) -> None:
        """Updating their rows to the same values moves them to one new fragment, and drops their index segments."""
        # A row's id is its fragment's number, and then 32 bits for its place there.
        row_ids = table.search().select([]).with_row_id(True).limit(None).to_arrow()["_rowid"].to_numpy()
        fragments, sizes = np.unique(row_ids >> 32, return_counts=True)
        is_small = sizes < smaller_than
        if is_small.sum() < _SMALL_FRAGMENTS:
            return
        indexed = table.index_stats(_vector_index(table))
        is_indexed = sizes.cumsum() <= indexed.num_indexed_rows  # Only the newest aren't.
        ranges = (f"(_rowid >= {n << 32} and _rowid < {(n + 1) << 32})" for n in fragments[is_small].tolist())
        table.update(" or ".join(ranges), values_sql={"channel_id": "channel_id"})
        self._note_strays((is_small & is_indexed).sum(), indexed.num_indices - _vector_segments(table))

    def _note_strays(self, lost_fragments: int, lost_segments: int) -> None:
        """A fragment that goes whole isn't compacted, so its vectors stay in any segment that covers others too."""
        if lost_fragments > lost_segments:
            self._update_state(has_stray_vectors=True)

    def _ensure_indexes(self, table: "Table", trained_row_count: int) -> int:
        from lancedb.index import FTS, BTree, IvfRq, IvfSq

        row_count = table.count_rows()
        indexed = {column for index in table.list_indices() for column in index.columns}
        missing = {KEYWORDS, *_FILTERED_COLUMNS}.intersection(table.schema.names) - indexed
        for column in sorted(missing):
            # `icu` finds words in Chinese and Japanese too.
            by_words = FTS(base_tokenizer="icu", num_workers=os.cpu_count())
            table.create_index(column, config=by_words if column == KEYWORDS else BTree())
        # Format version 1 searched the text as written, and that index serves until the new one is built.
        for index in table.list_indices():
            if index.columns == ["text"]:
                table.drop_index(index.name)
        # Partitions fitted to far fewer rows get too big to search quickly.
        needs_training = row_count >= max(VECTOR_INDEX_ROWS, 3 * trained_row_count if "vector" in indexed else 0)
        if needs_training:
            # RaBitQ is the only kind that is both fast and exact enough here, but it packs dimensions by eight.
            kind = IvfSq if table.schema.field("vector").type.list_size % 8 else IvfRq
            config = kind("dot", num_partitions=partition_count(row_count), sample_rate=64, max_iterations=12)
            table.create_index("vector", config=config)
            self._update_state(has_stray_vectors=False)
        if missing or needs_training:
            self._compact(table)  # Drops the versions that building them left.
        return row_count if needs_training else trained_row_count

    def _update_state(self, **changes: Any) -> None:
        if state := self.state():
            replace(state, **changes).write(self.folder)


def keyword_column(table: "Table") -> str | None:
    """The column whose words can be searched. None until its index is built."""
    indexed = {column for index in table.list_indices() for column in index.columns}
    return next((column for column in (KEYWORDS, "text") if column in indexed), None)


def _keywords(texts: "pa.Array | pa.ChunkedArray") -> "pa.Array":
    import pyarrow as pa

    return pa.array(map(searchable, texts.to_pylist()), pa.string())


def _add_missing_keywords(table: "Table") -> None:
    """In place, so that no vector is touched."""
    import pyarrow as pa

    if KEYWORDS not in table.schema.names:
        texts = table.search().select(["text"]).limit(None).to_arrow()["text"]
        table.add_columns(pa.table({KEYWORDS: _keywords(texts)}))


def _vector_index(table: "Table") -> str | None:
    return next((index.name for index in table.list_indices() if index.columns == ["vector"]), None)


def _vector_segments(table: "Table") -> int:
    name = _vector_index(table)
    return table.index_stats(name).num_indices if name else 0


def partition_count(row_count: int) -> int:
    return max(1, row_count // 4096)


def _fragment_count(table: "Table") -> int:
    return table.stats()["fragment_stats"]["num_fragments"]
