from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from feed_assets.core.concurrency import chunks, in_threads
from feed_assets.core.errors import Halt
from feed_assets.core.values import now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import LIVE_CHANNELS, NO_CHANNELS, Item, Outcome, Stage, Standing, Status, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.sources import retries
from feed_assets.sources.observe import observe
from feed_assets.sources.records import Observation
from feed_assets.sources.registry import registered
from feed_assets.sources.youtube.data_api import IDS_A_CALL, DataApi, has_key
from feed_assets.sources.youtube.faults import YouTubeFault
from feed_assets.stages.catalogue.refresh import refresh
from feed_assets.store.session import Session, grouped, one_of
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.observations import VIDEO_OBSERVATIONS


class CatalogueSnapshots(Stage):
    """Each attempt to list a channel, from YouTube or from files. It is free, and complete only with evidence."""

    name = "catalogue_snapshots"
    group = "catalogue"
    tables = (CATALOGUE_SNAPSHOTS,)
    item_column = None
    batch_size = 50_000
    # Later stages answer for the videos that are known. This one says whether those are all.
    limits_later_stages = False

    def inputs(self, workspace: Workspace) -> str:
        return "select video_id as item_id, video_id, channel_id, '' as input_hash from videos"

    def prepare(self, run: Run) -> None:
        with run.store.transaction() as db:
            sources = registered(db, run.channel_ids)
        refresh(run, sources)

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        return map(Outcome, items)

    def assess(self, db: Session, standings: dict[str, Standing]) -> dict[str, Standing]:
        snapshots = db.rows(
            f"""
            select channel_id, status, reason, kind = 'channel' as is_of_channel, kind <> 'path' as is_live
            from latest_snapshots left join sources using (source_id)
            where {one_of("channel_id", standings)} order by observed_at desc, origin
            """
        )
        for channel_id, rows in grouped(snapshots, "channel_id").items():
            # A listing of the channel itself speaks for it. Otherwise the least complete source does.
            speaking = [r for r in rows if r["is_of_channel"]][:1] or [r for r in rows if r["is_live"]] or rows
            worst = min(speaking, key=lambda row: ("blocked", "partial", "complete").index(row["status"]))
            standings[channel_id] = standings[channel_id]._replace(
                status=Status(worst["status"]), reason=worst["reason"]
            )
        unlisted = standings.keys() - {row["channel_id"] for row in snapshots}
        return standings | {c: standings[c]._replace(status=Status.PARTIAL, reason="no listing") for c in unlisted}


class VideoDetails(Stage):
    """Exact views, duration, publication time, description and chapters of each selected video. It is free."""

    name = "video_details"
    group = "catalogue"
    deps = ("preflight_verdicts",)
    tables = (VIDEO_OBSERVATIONS,)
    item_column = None
    is_gated = True
    limits_later_stages = False
    off_reason = "only live channels are enriched, and only with youtube.enrich"

    def channels(self, workspace: Workspace) -> str:
        return LIVE_CHANNELS if workspace.settings.youtube.enrich else NO_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return "select video_id as item_id, video_id, channel_id, is_deferred, '' as input_hash from selected_videos"

    def recipe(self, workspace: Workspace) -> object:
        return workspace.settings.youtube.metrics_every_days

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        days = run.settings.youtube.metrics_every_days
        again_at = now() + timedelta(days) if days else None
        enriched = _enriched(run, ids(items), days)
        to_fetch = []
        for item in items:
            if item.row["is_deferred"] and not item.attempts:
                yield retries.deferred(item)
            elif item.item_id in enriched and not item.row["is_deferred"]:
                yield Outcome(item, retry_at=again_at)
            else:
                to_fetch.append(item)
        for item, result in (_from_data_api if has_key() else _from_pages)(run, to_fetch):
            if isinstance(result, YouTubeFault):
                yield retries.outcome_of(item, result)
                continue
            with run.store.transaction() as db:
                observe(db, run.run_id, [result])
            is_pending = result.video and result.video.live_status in ("is_upcoming", "is_live", "post_live")
            yield retries.deferred(item) if is_pending else Outcome(item, retry_at=again_at)


def _enriched(run: Run, video_ids: list[str], days: int | None) -> Collection[str]:
    recent = f"scraped_at > now() - interval {days} days" if days else "true"
    with run.store.transaction() as db:
        return set(
            db.column(
                "select video_id from video_observations where detail = 2 and published_at is not null "
                f"and {recent} and {one_of('video_id', video_ids)}"
            )
        )


def _from_data_api(run: Run, items: Sequence[Item]) -> Iterator[tuple[Item, Observation | YouTubeFault]]:
    for batch in chunks(items, IDS_A_CALL):
        try:
            found = {seen.video_id: seen for seen in run.shared(DataApi).videos(ids(batch))}
        except YouTubeFault as fault:
            raise Halt(fault.kind, fault.detail) from fault
        for item in batch:
            yield (item, found.get(item.item_id) or YouTubeFault("unavailable", "the Data API doesn't return it"))


def _from_pages(run: Run, items: Sequence[Item]) -> Iterator[tuple[Item, Observation | YouTubeFault]]:
    from feed_assets.sources.youtube.videos import VideoPages

    pages = run.shared(VideoPages)

    def fetch(item: Item) -> tuple[Item, Observation | YouTubeFault]:
        if not pages.can_visit():
            raise Halt("blocked", retries.STOPPED_BY_BLOCKS)
        try:
            return item, pages.record(item.item_id)
        except YouTubeFault as fault:
            return item, fault

    return in_threads(fetch, items, run.settings.youtube.concurrency)
