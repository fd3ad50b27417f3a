"""List one show, and record a snapshot that says whether those are all its episodes."""

from collections.abc import Callable, Sequence
from uuid import uuid4

from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.values import Row, now
from feed_assets.engine.failures import clear_failures, failure_row
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.podcasts import address_book, identity
from feed_assets.sources.podcasts.document import Episode
from feed_assets.sources.podcasts.erasure import is_forgotten_show
from feed_assets.sources.podcasts.identity import Entry
from feed_assets.sources.podcasts.references import apple_id, is_file
from feed_assets.sources.podcasts.rows import Rows
from feed_assets.sources.podcasts.tokens import has_hidden_parts
from feed_assets.sources.podcasts.walk import Show, Walk
from feed_assets.sources.podcasts.wholeness import evidence_of_wholeness
from feed_assets.sources.registry import Source, as_registered
from feed_assets.store.session import Session
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.live import SOURCE_VIDEOS
from feed_assets.store.tables.podcasts import EPISODES, FEED_STATES
from feed_assets.store.tables.progress import FAILURES
from feed_assets.store.tables.registry import SOURCE_CHANNELS

STAGE = "catalogue_snapshots"
# Raise it when the same feed should give other rows.
READER_VERSION = 1
_MAY_BE_SHORT = "nothing shows that the feed goes back to the first, so it may hold only the newest"
_RECHECK_TRANSCRIPTS = """
    update work set retry_at = now() where stage = 'caption_tracks' and state = 'done' and channel_id = $id
"""
_NAMING_THE_FEED = {
    "sources": "ref",
    "catalogue_snapshots": "origin",
    "raw_observations": "origin",
    "video_observations": "origin",
}


class Listing:
    def __init__(self, run: Run, source: Source, is_full: bool) -> None:
        self._run, self._policy, self._id = run, source.policy, source.source_id
        with run.store.transaction() as db:
            self._ref = as_registered(db, [source])[0].ref
            self._state = next(iter(db.rows("from feed_states where source_id = $id", id=self._id)), {})
        self._channel_id: str | None = self._state.get("channel_id")
        was_read_whole = self._state.get("content_hash") and self._state["reader_version"] == READER_VERSION
        self._is_full = is_full
        self._may_skip = bool(was_read_whole) and not is_full
        self._notes: list[str] = []

    def update(self) -> None:
        address_book.keep_given(self._run.store)
        try:
            show = Walk(self._run, self._ref, self._state).read(self._may_skip, self._known_episodes())
            if show.pages and show.is_marked_private:
                self._hide_address()
            with self._run.store.transaction() as db:
                if show.pages:
                    self._store_show(db, show)
                self._store_state(db, show)
                if self._is_full:
                    db.execute(_RECHECK_TRANSCRIPTS, id=self._channel_id)
                self._conclude(db, show.faults, len(show.pages))
        except SourceFault as fault:
            with self._run.store.transaction() as db:
                self._conclude(db, [Fault(fault.kind, fault.detail)], 0)

    def _known_episodes(self) -> Callable[[Episode], bool]:
        known: set[str] = set()

        def is_known(episode: Episode) -> bool:
            if self._may_skip and not known:
                with self._run.store.transaction() as db:
                    mine = "select video_id from source_videos where source_id = $id"
                    query = f"select unnest(episode_keys) from episodes where video_id in ({mine})"
                    known.update(db.column(query, id=self._id))
            return identity.episode_keys(episode)[0] in known

        return is_known

    def _hide_address(self) -> None:
        """Until the feed was read, nothing showed that its address is a secret."""
        if is_file(self._ref) or apple_id(self._ref) or has_hidden_parts(self._ref):
            return
        shown, self._ref = self._ref, address_book.keep(self._run.store, self._ref, is_private=True)
        with self._run.store.transaction() as db:
            for table, column in _NAMING_THE_FEED.items():
                db.execute(f"update {table} set {column} = $new where {column} = $old", new=self._ref, old=shown)

    def _store_show(self, db: Session, show: Show) -> None:
        entries = identity.distinct_entries(show.episodes)
        self._count_left_out(show, entries)
        keys = identity.show_keys(show.header.guid, show.addresses)
        if not self._channel_id and is_forgotten_show(db, keys, [entry.telling_keys for entry in entries]):
            address_book.erase(self._run.store, self._ref)
            raise SourceFault(FaultKind.FORGOTTEN, "the show was erased with `feed forget`")
        channel_id = self._channel_id or identity.find_show(db, keys, show.header.title, entries) or keys[0]
        rows = Rows(self._ref, channel_id, show.header, show.privacy(self._ref))
        listed = {i: entry for i, entry in zip(identity.video_ids(db, channel_id, entries), entries, strict=True) if i}
        newest_before = self._newest_known(db)
        is_outdated = _is_outdated(db, channel_id, self._id, entries)
        if not is_outdated:
            observe(db, self._run.run_id, [rows.show()])
        self._store_episodes(db, channel_id, rows, listed, is_outdated)
        db.insert_new(SOURCE_VIDEOS, [{"source_id": self._id, "video_id": i, "tab": "feed"} for i in listed])
        db.insert_new(SOURCE_CHANNELS, [{"source_id": self._id, "channel_id": channel_id}])
        self._channel_id = channel_id
        self._state["show_keys"] = sorted({*self._state.get("show_keys", ()), *keys})
        self._state["evidence"] = self._evidence(show, entries, has_no_gap=not newest_before.isdisjoint(listed))

    def _newest_known(self, db: Session) -> set[str]:
        """An older one shows nothing of what came since, as feeds may pin a trailer or their first episode."""
        return set(
            db.column(
                "select video_id from videos semi join (from source_videos where source_id = $id) using (video_id) "
                "qualify rank() over (order by published_at desc nulls last) = 1",
                id=self._id,
            )
        )

    def _count_left_out(self, show: Show, entries: Sequence[Entry]) -> None:
        other_count = sum(page.without_audio_count for page in show.pages)
        if not entries and show.faults:
            raise SourceFault(*show.faults[0])
        if not entries:
            kind = FaultKind.MISSING_FIELDS if self._channel_id else FaultKind.NOT_FOUND
            raise SourceFault(kind, f"it lists no episode with audio or video, among {other_count} entries")
        counts = {"entries without audio": other_count, "repeated entries": len(show.episodes) - len(entries)}
        self._notes += [f"{what}: {count}" for what, count in counts.items() if count]

    def _store_episodes(
        self, db: Session, channel_id: str, rows: Rows, listed: dict[str, Entry], is_outdated: bool
    ) -> None:
        """An entry that hasn't changed isn't stored again."""
        query = "select video_id, entry_hash, episode_keys from episodes where channel_id = $id"
        known = {row["video_id"]: row for row in db.rows(query, id=channel_id)}
        observations, changed = [], []
        for video_id, (episode, keys) in listed.items():
            before, entry_hash = known.get(video_id), f"{READER_VERSION}-{rows.entry_hash(episode)}"
            if before and (is_outdated or before["entry_hash"] == entry_hash):
                continue
            observations.append(rows.observation(video_id, episode))
            keys = sorted({*keys, *(before["episode_keys"] if before else ())})
            own = {"source_id": self._id, "entry_hash": entry_hash, "episode_keys": keys}
            changed.append(rows.episode(video_id, episode) | own)
        kept = {seen.video_id for seen in observe(db, self._run.run_id, observations)}
        db.upsert(EPISODES, [row for row in changed if row["video_id"] in kept])

    def _evidence(self, show: Show, entries: Sequence[Entry], has_no_gap: bool) -> str | None:
        earlier = self._state.get("evidence") if has_no_gap else None
        if show.faults or show.is_caught_up:
            return earlier
        found = evidence_of_wholeness(show.pages, [entry.episode for entry in entries])
        return found or (earlier and "all were listed before, and none has been missed since")

    def _store_state(self, db: Session, show: Show) -> None:
        """After a listing that fell short, the next one must not be told that nothing has changed."""
        first = show.first
        address = first.address
        if not is_file(address):
            was_private = has_hidden_parts(self._state.get("address", ""))
            is_private = show.is_marked_private if show.pages else was_private
            address = address_book.keep(self._run.store, address, is_private)
        self._state |= {"source_id": self._id, "channel_id": self._channel_id, "address": address}
        self._state |= {"is_local": first.is_local, "reader_version": READER_VERSION}
        if not first.is_unchanged:
            marks = {"etag": first.etag, "last_modified": first.last_modified, "content_hash": first.content_hash}
            self._state |= dict.fromkeys(marks) if show.faults else marks
        db.upsert(FEED_STATES, [self._state])

    def _conclude(self, db: Session, faults: list[Fault], page_count: int) -> None:
        ref = self._ref
        count = db.value("select count(*) from source_videos where source_id = $id", id=self._id)
        snapshot: Row = {"snapshot_id": uuid4().hex, "observed_at": now(), "source_id": self._id, "origin": ref}
        snapshot |= {"run_id": self._run.run_id, "budget_id": self._run.budget_id, "channel_id": self._channel_id}
        snapshot |= {"video_count": count, "page_count": page_count, **self._ending(faults, count)}
        db.upsert(CATALOGUE_SNAPSHOTS, [snapshot])
        named = [Fault(kind, f"{ref}: {detail}") for kind, detail in faults]
        clear_failures(db, STAGE, [self._id])
        db.upsert(FAILURES, [failure_row(self._run, STAGE, self._id, fault, self._channel_id) for fault in named])
        log.info("%s: %s, %s", ref, snapshot["status"], "; ".join([snapshot["reason"], *self._notes]))

    def _ending(self, faults: list[Fault], count: int) -> Row:
        ending: Row
        if faults:
            why = "; ".join(fault.detail for fault in faults)
            worst = min(faults, key=lambda fault: fault.kind is FaultKind.UNAVAILABLE)
            ending = {"status": "partial" if count else "blocked", "ended_by": worst.kind}
        elif why := self._state["evidence"]:
            ending = {"status": "complete", "ended_by": "end_of_feed"}
        else:
            why, ending = _MAY_BE_SHORT, {"status": "partial", "ended_by": FaultKind.MAY_BE_SHORT}
        if top_n := self._policy.top_n:
            why += f"; a feed gives no views, so the top {top_n} are the newest"
            ending["is_true_top_n"] = False
        return ending | {"reason": f"{count} {'episode' if count == 1 else 'episodes'}; {why}"}


def _is_outdated(db: Session, channel_id: str, source_id: str, entries: Sequence[Entry]) -> bool:
    """A feed that was left behind at the show's old host mustn't undo what the new host says."""
    newest = max((entry.episode.published_at for entry in entries if entry.episode.published_at), default=None)
    elsewhere = db.value(
        "select max(published_at) from videos join source_videos using (video_id) "
        "where channel_id = $channel_id and source_id <> $source_id",
        channel_id=channel_id,
        source_id=source_id,
    )
    return bool(newest and elsewhere and newest < elsewhere)
