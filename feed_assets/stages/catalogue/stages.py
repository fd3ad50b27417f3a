from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Progress, Reason, Stage, State, Status, Wait, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.sources import retries
from feed_assets.sources.connectors import by_connector, platforms_wanted, seconds_for, visits_left
from feed_assets.sources.registry import registered
from feed_assets.stages.catalogue.refresh import refresh
from feed_assets.stages.scope import LIVE_CHANNELS, PREFLIGHT
from feed_assets.store.session import Session, grouped, one_of
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.observations import VIDEO_OBSERVATIONS

# A platform's count may include a few videos that no listing shows.
_LISTABLE_SHARE = 0.98


class CatalogueSnapshots(Stage):
    """Each attempt to list a channel, live or from files. It is free, and complete only with evidence."""

    name = "catalogue_snapshots"
    group = "catalogue"
    tables = (CATALOGUE_SNAPSHOTS,)
    item_column = None
    batch_size = 50_000
    # A folder is never the whole channel, yet all that is in it can be done.
    limits_later_stages = False

    def inputs(self, workspace: Workspace) -> str:
        return "select video_id as item_id, video_id, channel_id, '' as input_hash from videos"

    def prepare(self, run: Run) -> None:
        with run.store.transaction() as db:
            sources = registered(db, run.channel_ids)
        refresh(run, sources)

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        return map(Outcome, items)

    def assess(self, db: Session, statuses: dict[str, Progress]) -> dict[str, Progress]:
        snapshots = db.rows(
            f"""
            select channel_id, status, reason, ended_by, video_count, stated_count,
                kind = 'channel' as is_of_channel, kind <> 'path' as is_live
            from latest_snapshots left join sources using (source_id)
            where {one_of("channel_id", statuses)} order by observed_at desc, origin
            """
        )
        for channel_id, rows in grouped(snapshots, "channel_id").items():
            # A listing of the channel itself speaks for it. Otherwise the least complete source does.
            speaking = [r for r in rows if r["is_of_channel"]][:1] or [r for r in rows if r["is_live"]] or rows
            worst = min(speaking, key=lambda row: ("blocked", "partial", "complete").index(row["status"]))
            statuses[channel_id] = _as_listed(statuses[channel_id], worst)
        for channel_id in statuses.keys() - {row["channel_id"] for row in snapshots}:
            statuses[channel_id] = statuses[channel_id]._replace(
                status=Status.PARTIAL, reason_code=Reason.NOT_ASKED_FOR, reason="no listing"
            )
        return statuses


def _as_listed(progress: Progress, snapshot: Row) -> Progress:
    code, sentence = _why_listed_so(snapshot), snapshot["reason"]
    if code is Reason.LISTING_SHORT and (snapshot["stated_count"] or 0) > (snapshot["video_count"] or 0):
        sentence = f"{snapshot['video_count']} of about {snapshot['stated_count']} videos are listed ({sentence})"
    return progress._replace(status=Status(snapshot["status"]), reason_code=code, reason=sentence)


def _why_listed_so(snapshot: Row) -> Reason:
    if snapshot["status"] == Status.COMPLETE:
        return Reason.ALL_DONE
    if not snapshot["is_live"] or snapshot["ended_by"] == FaultKind.LIMIT_REACHED:
        return Reason.NOT_ASKED_FOR
    if snapshot["ended_by"] == FaultKind.MAY_BE_SHORT:
        return Reason.UNAVAILABLE
    is_miscounted = snapshot["ended_by"] == FaultKind.COUNT_MISMATCH
    if is_miscounted and snapshot["video_count"] >= _LISTABLE_SHARE * snapshot["stated_count"]:
        return Reason.UNAVAILABLE
    return Reason.LISTING_SHORT


class VideoDetails(Stage):
    """Exact views, duration, publication time, description and chapters of each selected video. It is free, and
    a visit to a video's page brings its captions too."""

    name = "video_details"
    group = "catalogue"
    deps = ("preflight_verdicts",)
    tables = (VIDEO_OBSERVATIONS,)
    item_column = None
    is_slow = True
    gate = PREFLIGHT
    limits_later_stages = False
    off_reason = "only live channels are enriched, and YouTube's only with youtube.enrich"

    def channels(self, workspace: Workspace) -> str:
        platforms = platforms_wanted(workspace.settings, lambda wanted: wanted.details)
        return f"{LIVE_CHANNELS} where {one_of('platform', platforms)}"

    def inputs(self, workspace: Workspace) -> str:
        return """
            select fetch_queue.*, video_id as item_id, coalesce(chapters_url, '') as input_hash
            from fetch_queue left join episodes using (video_id)
        """

    def expected_seconds(self, workspace: Workspace, channel_ids: Collection[str]) -> float | None:
        return seconds_for(workspace, visits_left(workspace, channel_ids))

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.youtube.metrics_every_days

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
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
        for connector, group in by_connector(to_fetch):
            for step in connector.fetch_details(run, group):
                if isinstance(step, Outcome) and step.state is State.DONE:
                    yield replace(step, retry_at=again_at)
                else:
                    yield step


def _enriched(run: Run, video_ids: list[str], days: int | None) -> Collection[str]:
    recent = f"scraped_at > now() - interval {days} days" if days else "true"
    with run.store.transaction() as db:
        return set(
            db.column(
                "select video_id from video_observations where detail = 2 and published_at is not null "
                f"and {recent} and {one_of('video_id', video_ids)}"
            )
        )
