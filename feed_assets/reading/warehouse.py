"""The Python interface for reading a warehouse. It never imports Dagster, and never waits for a run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from feed_assets.core.errors import FeedError, NotInWarehouse
from feed_assets.core.files import write_whole
from feed_assets.core.log import log
from feed_assets.core.values import Row
from feed_assets.engine.run import publish_changes
from feed_assets.engine.workspace import Workspace
from feed_assets.reading.ask import PASSAGES_TO_READ, Answer, answer
from feed_assets.reading.channels import channels_named_in, describe_channel, list_channels
from feed_assets.reading.corpus_export import export_corpus
from feed_assets.reading.names import Mentions, mentions_of, top_names
from feed_assets.reading.search_filters import Moment, passages_with_all, speakers_called, time_range
from feed_assets.reading.status import warehouse_status
from feed_assets.reading.status_page import status_page
from feed_assets.reading.summary import Summary, summarize
from feed_assets.reading.transcript_export import Format, export_transcripts
from feed_assets.reading.transcripts import find_video, read_video
from feed_assets.sources.lookup import known_channel
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.hits import Hit
from feed_assets.stages.index.query import Query
from feed_assets.stages.index.search import Mode, Searcher
from feed_assets.stages.pages import PageFolder
from feed_assets.stages.transcripts.videos import Video
from feed_assets.stages.vault.export import Vault
from feed_assets.store.kept_copy import KeptCopy
from feed_assets.store.query import distinct_names, guarded
from feed_assets.store.session import Session

if TYPE_CHECKING:
    import polars as pl


Channels = str | Sequence[str] | None
_FEWEST_FROM_A_CHANNEL = 4


class Warehouse:
    def __init__(self, path: str | Path | None = None, config: str | Path | None = None) -> None:
        self.workspace = Workspace.locate(path, config)
        self._published = self.workspace.store.published

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """For servers, so that many small reads are quick. They still see each run's results."""
        with closing(KeptCopy(self.workspace.store)) as copy:
            self._published = copy.published
            try:
                yield
            finally:
                self._published = self.workspace.store.published

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.workspace)

    def search(
        self,
        query: str,
        k: int = 10,
        video_id: str | None = None,
        *,
        channel_id: Channels = None,
        since: Moment = None,
        until: Moment = None,
        mode: Mode = "hybrid",
        speaker: str | None = None,
        name: str | None = None,
        include_adverts: bool = False,
        include_quarantined: bool = False,
        nearest: bool = False,
    ) -> list[Hit]:
        """The best passages, best first. Words in double quotes must appear as a phrase.

        `channel_id` may also be a name or @handle, or a list of them. `since` and `until` are inclusive, and leave
        out videos whose date is unknown. If nothing really matches there are no hits, unless `nearest` is set.
        A video or channel that the warehouse lacks has no hits either, and is named in the log.
        """
        asked = Query(query)
        where = self._filter(video_id, channel_id, since, until, speaker, on_unknown=log.warning)
        where = replace(where, include_adverts=include_adverts, include_quarantined=include_quarantined)
        if asked.phrases or name:
            with self._published() as db:
                where = replace(where, passages=passages_with_all(db, where, asked.phrases, name))
        return self._searcher.search(asked, k, where, mode, nearest=nearest)

    def ask(
        self,
        question: str,
        hits: list[Hit] | None = None,
        *,
        with_biography: bool = False,
        k: int = PASSAGES_TO_READ,
        channel_id: Channels = None,
        **filters: Any,
    ) -> Answer:
        """An answer with checked citations, from `hits` or from a search with these filters.

        Given several channels, or a question that names several, it reads passages from each.
        """
        if hits is None:
            self.check_known(filters.get("video_id"), channel_id)
            channels = _as_list(channel_id) or self._channels_compared(question)
            if len(channels) > 1:
                each = max(k // len(channels), _FEWEST_FROM_A_CHANNEL)
                by_channel = [self.search(question, each, channel_id=channel, **filters) for channel in channels]
                hits = [hit for of_one_rank in zip_longest(*by_channel) for hit in of_one_rank if hit]
            else:
                hits = self.search(question, k, channel_id=channels, **filters)
        answered = answer(self.workspace, question, hits, with_biography)
        self._publish_spend()
        return answered

    def summary(self, subject: str, *, with_model: bool = True) -> Summary:
        """Of a video or a channel. A model writes it once; without one, it is chapters, names and central passages."""
        found = summarize(self.workspace, self._searcher, subject, with_model)
        if with_model:
            self._publish_spend()
        return found

    def sql(self, query: str) -> "pl.DataFrame":
        """The result of one read-only query."""
        import polars as pl

        with guarded(self.workspace.store, query) as db:
            table = db.arrow(query)
        return pl.DataFrame(table.rename_columns(distinct_names(table.column_names)))

    @contextmanager
    def cursor(self, query: str, timeout_s: float | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
        """One read-only query, to be fetched a few rows at a time."""
        with guarded(self.workspace.store, query, timeout_s) as db:
            yield db.connection.execute(query)

    def transcript(self, video: str) -> Video:
        """A video in timed paragraphs. `video` is its id, link or title."""
        with self._published() as db:
            return read_video(db, video)

    def names(
        self,
        containing: str | None = None,
        *,
        kind: str | None = None,
        video_id: str | None = None,
        channel_id: Channels = None,
        since: Moment = None,
        until: Moment = None,
        limit: int = 50,
    ) -> list[Row]:
        """The names that are said in the most videos."""
        where = self._filter(video_id, channel_id, since, until)
        with self._published() as db:
            return top_names(db, where, kind, containing, limit)

    def mentions(
        self,
        name: str,
        *,
        video_id: str | None = None,
        channel_id: Channels = None,
        since: Moment = None,
        until: Moment = None,
        speaker: str | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> Mentions:
        """Who said what about a name, where and when. `speaker`, `limit` and `offset` choose among the quotes."""
        where = self._filter(video_id, channel_id, since, until, speaker)
        with self._published() as db:
            return mentions_of(db, name, where, limit, offset)

    def channels(self) -> list[Row]:
        """Each channel with its counts, largest first."""
        with self._published() as db:
            return list_channels(db)

    def channel(self, channel: str, *, limit: int = 50, offset: int = 0) -> Row:
        """A channel's coverage and claims, and its videos, newest first."""
        with self._published() as db:
            return describe_channel(db, known_channel(db, channel), limit, offset)

    def status(self, channel: str | None = None) -> Row:
        """How complete each channel, or this one, is in each stage, and what has been spent."""
        with self._published() as db:
            return warehouse_status(
                db, self.workspace.settings.budget.month_usd, channel and known_channel(db, channel)
            )

    def check_exists(self) -> None:
        with self._published():
            pass

    def check_known(self, video_id: str | None, channel_id: Channels) -> None:
        self._filter(video_id, channel_id, None, None)

    def export_status_page(self, path: str | Path, channel: str | None = None) -> None:
        status = self.status(channel)
        with self._published() as db:
            write_whole(Path(path), status_page(db, status))

    def export_transcripts(self, folder: str | Path, format_name: Format = "text", channel: str | None = None) -> Row:
        with self._published() as db:
            return export_transcripts(db, Path(folder), format_name, channel and known_channel(db, channel))

    def export_vault(self, folder: str | Path) -> PageFolder:
        with self.workspace.store.published() as db:
            return Vault(db, self.workspace.settings, Path(folder)).write()

    def export_corpus(self, folder: str | Path, *, with_parquet: bool = False) -> Row:
        """The corpus as it was last built, and its audit."""
        with self._published() as db:
            return export_corpus(db, self.workspace.settings, Path(folder), with_parquet)

    def _filter(
        self,
        video_id: str | None,
        channels: Channels,
        since: Moment,
        until: Moment,
        speaker: str | None = None,
        on_unknown: Callable[[FeedError], None] | None = None,
    ) -> Filter:
        """A video or channel that the warehouse lacks is an error, unless `on_unknown` takes it."""
        channel_ids = _as_list(channels)
        speakers: tuple[str, ...] = ()

        def id_of(find: Callable[[Session, str], str], db: Session, text: str) -> str:
            try:
                return find(db, text)
            except NotInWarehouse as error:
                if on_unknown is None:
                    raise
                on_unknown(error)
                return text

        if speaker or not self._searcher.knows(video_id, channel_ids):
            with self._published() as db:
                video_id = video_id and id_of(find_video, db, video_id)
                channel_ids = [id_of(known_channel, db, channel) for channel in channel_ids]
                speakers = speakers_called(db, speaker) if speaker else ()
        return Filter(video_id, tuple(channel_ids), *time_range(since, until), speakers)

    def _publish_spend(self) -> None:
        """So that analysts see what a model's reply cost."""
        if self.workspace.settings.models.of("ask"):
            publish_changes(self.workspace.store)

    def _channels_compared(self, question: str) -> list[str]:
        with self._published() as db:
            named = channels_named_in(db, question)
        return named if len(named) > 1 else []


def _as_list(channels: Channels) -> list[str]:
    return [channels] if isinstance(channels, str) else list(channels or ())
