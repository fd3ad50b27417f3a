"""List one live source, and record a snapshot that says how complete the result is."""

from datetime import timedelta
from uuid import uuid4

from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.progress import progress_bar
from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, now
from feed_assets.engine.failures import clear_failures, failure_row
from feed_assets.engine.run import Run
from feed_assets.sources.connector import Reference
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.records import Observation
from feed_assets.sources.registry import Source
from feed_assets.sources.youtube.data_api import ApiFeed, DataApi, has_key
from feed_assets.sources.youtube.faults import says_no_such_video
from feed_assets.sources.youtube.feed import Feed
from feed_assets.sources.youtube.pace import Allowance
from feed_assets.sources.youtube.references import PLATFORM, channel_url, playlist_url
from feed_assets.sources.youtube.scraped_feed import ScrapedFeed
from feed_assets.sources.youtube.videos import open_page
from feed_assets.sources.youtube.walk import WHOLE, End, Ending, Walk
from feed_assets.store.session import Session
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.live import LISTING_CHECKPOINTS, SOURCE_VIDEOS
from feed_assets.store.tables.progress import FAILURES
from feed_assets.store.tables.registry import SOURCE_CHANNELS

STAGE = "catalogue_snapshots"
TABS = ("videos", "shorts", "streams")


class Listing:
    def __init__(self, run: Run, source: Source, is_full: bool) -> None:
        self._run, self._source = run, source
        self._id = source.source_id
        self._stated_count: int | None = None
        self._faults: list[Fault] = []
        self._snapshot = {"snapshot_id": uuid4().hex, "observed_at": now(), "run_id": run.run_id}
        self._snapshot |= {"source_id": self._id, "origin": source.ref, "budget_id": run.budget_id}
        with run.store.transaction() as db:
            self._channel_id = db.value("select channel_id from source_channels where source_id = $id", id=self._id)
            walked_at = db.value("select min(walked_at) from listing_checkpoints where source_id = $id", id=self._id)
        days = run.settings.youtube.full_refresh_days
        is_due = bool(days and walked_at and now() - walked_at > timedelta(days))
        # A playlist can change anywhere, and a top N needs every video's current views.
        self._may_skip = source.kind == "channel" and not (is_full or is_due or source.policy.top_n)

    def update(self) -> None:
        with progress_bar(f"listing {self._source.ref}", None, "videos") as self._bar:
            if self._source.kind == "video":
                endings = [self._one_video()]
            elif self._source.kind == "playlist":
                endings = [self._walk("playlist", self._source.ref)]
            else:
                endings = self._channel()
        with self._run.store.transaction() as db:
            self._conclude(db, endings)

    def _channel(self) -> list[Ending]:
        policy, ref = self._source.policy, self._source.ref
        chosen = ["shorts"] if policy.shorts else policy.tabs
        # The Data API knows neither tabs nor custom addresses.
        tabs = ["uploads"] if has_key() and not chosen and "/" not in ref else chosen or TABS
        endings: list[Ending] = []
        for tab in tabs:
            ending = self._walk(tab, ref)
            is_lost = ending.kind in (FaultKind.HANDLE_MOVED, FaultKind.NOT_FOUND)
            if is_lost and self._channel_id and ref != self._channel_id:
                self._faults.append(Fault(FaultKind.HANDLE_MOVED, f"{ref} no longer leads to {self._channel_id}"))
                ref = self._channel_id
                ending = self._walk(tab, ref)
            endings.append(ending)
            if ending.kind in (FaultKind.BLOCKED, FaultKind.NOT_FOUND, FaultKind.FORGOTTEN):
                break
        return endings

    def _walk(self, tab: str, ref: str) -> Ending:
        limit = self._source.policy.shorts or self._run.settings.youtube.max_videos
        for may_skip in (self._may_skip, False):
            feed = self._feed(tab, ref)
            walk = Walk(self._run, self._id, tab, feed, limit, may_skip)
            ending = walk.run(self._take_header, self._bar.update)
            if not walk.has_bad_token:
                break
        self._stated_count = self._stated_count or feed.stated_count
        return ending

    def _feed(self, tab: str, ref: str) -> Feed:
        if tab == "uploads" or (tab == "playlist" and has_key()):
            return ApiFeed(self._run, Reference(PLATFORM, self._source.kind, ref))
        return ScrapedFeed(self._run, playlist_url(ref) if tab == "playlist" else f"{channel_url(ref)}/{tab}")

    def _take_header(self, header: Observation) -> None:
        if self._source.kind != "channel":
            return
        if not header.channel_id or not header.channel_id.startswith("UC"):
            raise SourceFault(FaultKind.MISSING_FIELDS, "the page names no channel id")
        if self._channel_id not in (None, header.channel_id):
            raise SourceFault(FaultKind.HANDLE_MOVED, f"it now leads to {header.channel_id}")
        self._channel_id = header.channel_id
        with self._run.store.transaction() as db:
            is_kept = observe(db, self._run.run_id, [header])
            if is_kept:
                # Stands if this process dies before the listing ends.
                unfinished = {
                    "status": "partial",
                    "reason": "the listing has not finished",
                    "ended_by": FaultKind.INTERRUPTED,
                }
                db.upsert(CATALOGUE_SNAPSHOTS, [self._snapshot | unfinished | {"channel_id": header.channel_id}])
                db.insert_new(SOURCE_CHANNELS, [{"source_id": self._id, "channel_id": header.channel_id}])
        if not is_kept:
            raise SourceFault(FaultKind.FORGOTTEN, "the channel was erased with `feed forget`")

    def _one_video(self) -> Ending:
        video_id = self._source.ref
        if self._channel_id:
            return Ending("video", End.CAUGHT_UP)
        try:
            found = self._run.shared(DataApi).videos([video_id]) if has_key() else [self._visit(video_id)]
        except SourceFault as fault:
            return Ending("video", FaultKind.NOT_FOUND if says_no_such_video(fault) else fault.kind, fault.detail)
        if not found:
            return Ending("video", FaultKind.NOT_FOUND, "the Data API doesn't return it")
        with self._run.store.transaction() as db:
            observe(db, self._run.run_id, found)
            db.insert_new(SOURCE_VIDEOS, [{"source_id": self._id, "video_id": video_id, "tab": "video"}])
        return Ending("video", End.END_OF_FEED, page_count=1)

    def _visit(self, video_id: str) -> Observation:
        allowance = Allowance(self._run.workspace)
        with allowance.visiting(allowance.take_when_free()):
            return open_page(self._run, video_id).record

    def _conclude(self, db: Session, endings: list[Ending]) -> None:
        mine = "from source_videos where source_id = $id"
        count = db.value(f"select count(distinct video_id) {mine}", id=self._id)
        if self._source.kind != "channel":
            owners = db.column(
                f"select distinct channel_id from videos semi join ({mine}) using (video_id)", id=self._id
            )
            db.insert_new(SOURCE_CHANNELS, [{"source_id": self._id, "channel_id": owner} for owner in owners])
        result = self._snapshot_columns(endings, count)
        if top_n := self._source.policy.top_n:
            result["is_true_top_n"] = result["status"] == "complete" and _is_top_certain(db, self._id, top_n)
            scope = "the true top" if result["is_true_top_n"] else "only the top seen, not surely the true top"
            result["reason"] += f"; the selection is {scope} {top_n}"
        channel_ids = db.column("select channel_id from source_channels where source_id = $id", id=self._id) or [None]
        db.upsert(CATALOGUE_SNAPSHOTS, [self._snapshot | result | {"channel_id": c} for c in channel_ids])
        # YouTube's count may include a few videos that no tab shows. A wider gap calls for another walk.
        if result["ended_by"] == FaultKind.COUNT_MISMATCH and count < 0.98 * result["stated_count"]:
            db.delete(LISTING_CHECKPOINTS, "source_id", [self._id])
        faults = self._faults_in(endings, result, has_channel=channel_ids != [None])
        clear_failures(db, STAGE, [self._id])
        db.upsert(FAILURES, [failure_row(self._run, STAGE, self._id, fault, channel_ids[0]) for fault in faults])
        log.info("%s: %s, %s", self._source.ref, result["status"], result["reason"])

    def _faults_in(self, endings: list[Ending], result: Row, has_channel: bool) -> list[Fault]:
        if not has_channel and result["ended_by"] == FaultKind.NOT_FOUND:
            return [Fault(FaultKind.NOT_FOUND, _no_such(self._source, endings[0].detail))]
        faults = self._faults + [
            Fault(FaultKind(ending.kind), f"{self._source.ref} ({ending.tab}): {ending.detail}")
            for ending in endings
            if ending.kind not in WHOLE | {FaultKind.LIMIT_REACHED} and result["status"] != "complete"
        ]
        if result["ended_by"] == FaultKind.COUNT_MISMATCH:
            faults.append(Fault(FaultKind.COUNT_MISMATCH, f"{self._source.ref}: {result['reason']}"))
        return faults

    def _snapshot_columns(self, endings: list[Ending], count: int) -> Row:
        policy = self._source.policy
        stated = None if policy.tabs or policy.shorts else self._stated_count
        short = [ending for ending in endings if ending.kind not in WHOLE]
        if self._source.kind == "playlist" and stated and endings[0].seen_count >= stated:
            short = []  # What follows a whole playlist is only recommendations.
        if not short and stated and count < stated:
            short = [Ending("all", FaultKind.COUNT_MISMATCH, f"YouTube states {stated}")]
        if all(ending.kind == FaultKind.MISSING_TAB for ending in endings) and not (policy.tabs or policy.shorts):
            short = [Ending("all", FaultKind.MISSING_TAB, "the channel has no tab with videos")]
        told = [f"{ending.tab}: {ending.kind.replace('_', ' ')} ({ending.detail})" for ending in short]
        page_count = sum(ending.page_count for ending in endings)
        is_stuck = short and (short[0].kind == FaultKind.BLOCKED or not page_count) and not count
        return {
            "status": "blocked" if is_stuck else "partial" if short else "complete",
            "reason": redact(f"{count} videos; {'; '.join(told) or 'listed to the end'}"),
            "ended_by": (short or endings)[0].kind,
            "page_count": page_count,
            "video_count": count,
            "stated_count": stated,
        }


def _no_such(source: Source, detail: str) -> str:
    sentence = f"YouTube has no such {source.kind}: {source.ref} ({detail})"
    # Any word of eleven characters is taken for a video's id.
    return f"{sentence}. Nor is it a file or folder; a handle starts with @" if source.kind == "video" else sentence


def _is_top_certain(db: Session, source_id: str, top_n: int) -> bool:
    """Not if a video's views are unknown, or rounding leaves the last place open."""
    ranked = db.rows(
        "select view_count, is_view_count_rounded from source_selections "
        "where source_id = $id and (view_count is not null or not is_deferred) order by view_rank",
        id=source_id,
    )
    if len(ranked) <= top_n:
        return True
    last, runner_up = ranked[top_n - 1 : top_n + 1]
    is_tied = last["view_count"] == runner_up["view_count"] and runner_up["is_view_count_rounded"]
    return ranked[-1]["view_count"] is not None and not is_tied
