"""The Python interface for reading a warehouse. It never imports Dagster, and never waits for a run."""

import re
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from feed_assets.core.errors import FeedError
from feed_assets.core.values import parse_time
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.lookup import find_channel
from feed_assets.sources.youtube.references import CHANNEL_ID, id_in
from feed_assets.stages.index.search import Filter, Hit, Mode, Searcher
from feed_assets.store.query import guarded

if TYPE_CHECKING:
    import polars as pl

    from feed_assets.reading.ask import Answer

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
    ) -> list[Hit]:
        """The best passages, best first.

        `channel_id` may also be a name or @handle. `since` and `until` are inclusive, and leave out videos
        whose date is unknown.
        """
        if channel_id is not None and not re.fullmatch(CHANNEL_ID, channel_id):
            with self.workspace.store.published() as db:
                channel_id = find_channel(db, channel_id) or channel_id
        last = _moment(until)
        is_whole_day = not isinstance(until, datetime) and ":" not in str(until)
        before = last and last + (timedelta(days=1) if is_whole_day else timedelta(seconds=1))
        where = Filter(id_in(video_id, "video") or video_id, channel_id, _moment(since), before)
        return self._searcher.search(query, k, where, mode)

    def ask(self, question: str, hits: list[Hit] | None = None, *, with_biography: bool = False) -> "Answer":
        """An answer with checked citations, from `hits` or from a search for the question."""
        from feed_assets.reading.ask import PASSAGES_TO_READ, answer

        hits = self.search(question, PASSAGES_TO_READ) if hits is None else hits
        return answer(self.workspace, question, hits, with_biography)

    def sql(self, query: str) -> "pl.DataFrame":
        """The result of one read-only query."""
        import polars as pl

        with guarded(self.workspace.store, query) as db:
            return pl.DataFrame(db.arrow(query))


def _moment(value: Moment) -> datetime | None:
    moment = parse_time(value)
    if value is not None and moment is None:
        raise FeedError(f"{value!r} is not one full, unambiguous date. Write it as YYYY-MM-DD")
    return moment
