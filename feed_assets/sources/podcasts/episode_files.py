"""Fetching the files that an episode's entry names. Links expire, and those with a token aren't stored, so the feed is
read again where the stored link won't do."""

import json
import threading
import time
from collections.abc import Callable
from io import BytesIO
from typing import BinaryIO, NamedTuple

from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts import address_book, identity
from feed_assets.sources.podcasts.document import Episode, Offer
from feed_assets.sources.podcasts.privacy import Privacy
from feed_assets.sources.podcasts.references import is_file
from feed_assets.sources.podcasts.tokens import has_hidden_parts
from feed_assets.sources.podcasts.walk import Walk, privacy_of
from feed_assets.sources.podcasts.web import Limit, Reply, Request, Web
from feed_assets.store.session import one_of

# The `source` of what is fetched from an entry's links.
PUBLISHER = "publisher"
# How long links that have just been read are taken to be good.
_FRESH_FOR_S = 600


class Stored(NamedTuple):
    video_id: str
    channel_id: str
    source_id: str
    duration_s: float | None
    language: str | None
    media_url: str | None
    offers: list[Offer]
    chapters_url: str | None
    # Where the transcript that is in the warehouse came from.
    held_url: str | None


class _Feed:
    def __init__(self, run: Run, source_id: str) -> None:
        self._run = run
        with run.store.transaction() as db:
            query = "select feed_states.*, ref from feed_states join sources using (source_id) where source_id = $id"
            (self._state,) = db.rows(query, id=source_id)
        addresses = [address_book.reveal(run.store, self._state[column]) for column in ("ref", "address")]
        self.privacy = privacy_of(self._state["ref"], addresses, has_hidden_parts(self._state["address"]))
        self._address = None if is_file(addresses[-1]) else addresses[-1]
        self._reading = threading.Lock()
        self._read_at: float | None = None
        self._episodes: dict[str, Episode] = {}
        self._fault: SourceFault | None = None

    def request(self, address: str, limit: Limit) -> Request:
        return Request(address, limit, self._state["is_local"], self._address)

    def episode(self, video_id: str) -> Episode:
        """As the feed describes it now."""
        with self._reading:
            if self._read_at is None or time.monotonic() - self._read_at > _FRESH_FOR_S:
                self._read()
        if video_id in self._episodes:
            return self._episodes[video_id]
        raise self._fault or SourceFault(FaultKind.NOT_FOUND, "the feed no longer lists the episode")

    def _read(self) -> None:
        try:
            show = Walk(self._run, self._state["ref"], self._state).read()
        except SourceFault as fault:
            details = [fault.detail]
        else:
            entries = identity.distinct_entries(show.episodes)
            with self._run.store.transaction() as db:
                ids = identity.video_ids(db, self._state["channel_id"], entries)
            self._episodes = {i: entry.episode for i, entry in zip(ids, entries, strict=True) if i}
            details = [fault.detail for fault in show.faults if fault.kind is not FaultKind.UNAVAILABLE]
        why = f"the feed could not be read again for the link: {'; '.join(details)}"
        self._fault = SourceFault(FaultKind.REQUEST_FAILED, why) if details else None
        self._read_at = time.monotonic()


class EpisodeFiles:
    """One for a run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._feeds: dict[str, _Feed] = {}
        self._opening = threading.Lock()

    def stored(self, video_ids: list[str]) -> dict[str, Stored]:
        with self._run.store.transaction() as db:
            rows = db.rows(
                f"""
                select
                    video_id, videos.channel_id, source_id, duration_s, videos.language, media_url, transcripts,
                    chapters_url, origin as held_url
                from episodes join videos using (video_id)
                left join (from caption_tracks where source = $source) using (video_id)
                where {one_of("video_id", video_ids)}
                """,
                source=PUBLISHER,
            )
        for row in rows:
            row["offers"] = [Offer(**offer) for offer in json.loads(row.pop("transcripts") or "[]")]
        return {row["video_id"]: Stored(**row) for row in rows}

    def privacy(self, episode: Stored) -> Privacy:
        return self._feed(episode).privacy

    def read(self, episode: Stored, link: str | None, pick: Callable[[Episode], str | None]) -> bytes:
        """A transcript or a chapters file."""
        body = BytesIO()
        limit = Limit(self._run.settings.feeds.max_transcript_mb, "feeds.max_transcript_mb")
        self.copy(episode, link, pick, limit, body)
        return body.getvalue()

    def copy(
        self, episode: Stored, link: str | None, pick: Callable[[Episode], str | None], limit: Limit, out: BinaryIO
    ) -> Reply:
        """`link` is the stored address, and `pick` finds the current one in the episode's entry."""
        feed, web = self._feed(episode), self._run.shared(Web)
        if not link or has_hidden_parts(link):
            if not (current := pick(feed.episode(episode.video_id))):
                raise SourceFault(FaultKind.NOT_FOUND, "the feed no longer links to it")
            return web.copy(feed.request(current, limit), out)
        try:
            return web.copy(feed.request(link, limit), out)
        except SourceFault as fault:
            if fault.kind in (FaultKind.OUT_OF_BOUNDS, FaultKind.BLOCKED):
                raise
            try:
                current = pick(feed.episode(episode.video_id))
            except SourceFault:
                raise fault from None
            if not current or current == link:
                raise
        return web.copy(feed.request(current, limit), out)

    def _feed(self, episode: Stored) -> _Feed:
        with self._opening:
            if episode.source_id not in self._feeds:
                self._feeds[episode.source_id] = _Feed(self._run, episode.source_id)
            return self._feeds[episode.source_id]
