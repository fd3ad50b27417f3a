"""The Python interface for reading a warehouse. It never imports Dagster, and never waits for a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from feed_assets.core.errors import FeedError
from feed_assets.core.files import write_whole
from feed_assets.core.values import Row, parse_time
from feed_assets.engine.workspace import Workspace
from feed_assets.reading.ask import PASSAGES_TO_READ, Answer, answer
from feed_assets.reading.corpus_export import export_corpus
from feed_assets.reading.names import mentions_of, top_names
from feed_assets.reading.status import warehouse_status
from feed_assets.reading.status_page import status_page
from feed_assets.reading.transcript_export import Format, export_transcripts
from feed_assets.reading.transcripts import segments_of
from feed_assets.sources.connectors import bare_ref
from feed_assets.sources.lookup import find_channel, known_channel
from feed_assets.stages.index.search import Filter, Hit, Mode, Searcher
from feed_assets.stages.pages import PageFolder
from feed_assets.stages.vault.export import Vault
from feed_assets.store.query import guarded

if TYPE_CHECKING:
    import polars as pl


Moment = str | date | None


class Warehouse:
    def __init__(self, path: str | Path | None = None, config: str | Path | None = None) -> None:
        self.workspace = Workspace.locate(path, config)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.workspace)

    def search(
        self,
        query: str,
        k: int = 10,
        video_id: str | None = None,
        *,
        channel_id: str | None = None,
        since: Moment = None,
        until: Moment = None,
        mode: Mode = "hybrid",
        include_quarantined: bool = False,
    ) -> list[Hit]:
        """The best passages, best first.

        `channel_id` may also be a name or @handle. `since` and `until` are inclusive, and leave out videos
        whose date is unknown.
        """
        if channel_id is not None and not self._searcher.knows_channel(channel_id):
            with self.workspace.store.published() as db:
                channel_id = find_channel(db, channel_id) or channel_id
        last = _moment(until)
        is_whole_day = not isinstance(until, datetime) and ":" not in str(until)
        before = last and last + (timedelta(days=1) if is_whole_day else timedelta(seconds=1))
        where = Filter(
            video_id and bare_ref(video_id, "video"), channel_id, _moment(since), before, include_quarantined
        )
        return self._searcher.search(query, k, where, mode)

    def ask(self, question: str, hits: list[Hit] | None = None, *, with_biography: bool = False) -> Answer:
        """An answer with checked citations, from `hits` or from a search for the question."""
        hits = self.search(question, PASSAGES_TO_READ) if hits is None else hits
        return answer(self.workspace, question, hits, with_biography)

    def sql(self, query: str) -> "pl.DataFrame":
        """The result of one read-only query."""
        import polars as pl

        with guarded(self.workspace.store, query) as db:
            return pl.DataFrame(db.arrow(query))

    @contextmanager
    def cursor(self, query: str, timeout_s: float | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
        """One read-only query, to be fetched a few rows at a time."""
        with guarded(self.workspace.store, query, timeout_s) as db:
            yield db.connection.execute(query)

    def transcript(self, video_id: str, start_s: float = 0, end_s: float | None = None) -> list[Row]:
        """A video's segments between two times, in seconds."""
        with self.workspace.store.published() as db:
            return segments_of(db, bare_ref(video_id, "video"), start_s, end_s)

    def names(self, video_id: str | None = None, limit: int = 100) -> list[Row]:
        """The most mentioned names, overall or in one video."""
        with self.workspace.store.published() as db:
            return top_names(db, video_id, limit)

    def mentions(self, name: str, video_id: str | None = None, limit: int = 100) -> list[Row]:
        """Where and when a name is said, newest video first."""
        with self.workspace.store.published() as db:
            return mentions_of(db, name, video_id, limit)

    def status(self) -> Row:
        """How complete each channel is in each stage, and what has been spent."""
        with self.workspace.store.published() as db:
            return warehouse_status(db, self.workspace.settings.budget.month_usd)

    def check_exists(self) -> None:
        with self.workspace.store.published():
            pass

    def export_status_page(self, path: str | Path) -> None:
        status = self.status()
        with self.workspace.store.published() as db:
            write_whole(Path(path), status_page(db, status))

    def export_transcripts(self, folder: str | Path, format_name: Format = "text", channel: str | None = None) -> Row:
        with self.workspace.store.published() as db:
            return export_transcripts(db, Path(folder), format_name, channel and known_channel(db, channel))

    def export_vault(self, folder: str | Path) -> PageFolder:
        with self.workspace.store.published() as db:
            return Vault(db, self.workspace.settings, Path(folder)).write()

    def export_corpus(self, folder: str | Path, *, with_parquet: bool = False) -> Row:
        """The corpus as it was last built, and its audit."""
        with self.workspace.store.published() as db:
            return export_corpus(db, self.workspace.settings, Path(folder), with_parquet)


def _moment(value: Moment) -> datetime | None:
    moment = parse_time(value)
    if value is not None and moment is None:
        raise FeedError(f"{value!r} is not one full, unambiguous date. Write it as YYYY-MM-DD")
    return moment
