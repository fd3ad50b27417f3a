"""Look at each source again. The catalogue asset does this, and so does `feed run`, to learn the channels."""

from collections.abc import Sequence
from datetime import timedelta

from feed_assets.core.faults import FaultKind
from feed_assets.core.values import now
from feed_assets.engine.run import Run, live_run_ids
from feed_assets.engine.stage import Status
from feed_assets.sources.connectors import connector_of
from feed_assets.sources.registry import Source
from feed_assets.store.session import Session

_FRESH_FOR = timedelta(minutes=30)


def refresh(run: Run, sources: Sequence[Source], is_full: bool = False) -> None:
    for source in sources:
        with run.store.lock(f"source-{source.source_id}"):
            if not source.is_live or not _is_fresh(run, source):
                connector_of(source.platform).list_items(run, source, is_full)


def _is_fresh(run: Run, source: Source) -> bool:
    """One command or backfill lists a source once, however many channels and runs it has.

    A listing that failed stands only while the run that made it goes on, so that a retried run lists again.
    """
    with run.store.transaction() as db:
        latest = db.rows(
            "select run_id, status, ended_by, observed_at from catalogue_snapshots "
            "where source_id = $source_id and budget_id = $budget_id order by observed_at desc limit 1",
            source_id=source.source_id,
            budget_id=run.budget_id,
        )
    if not latest or latest[0]["ended_by"] == FaultKind.INTERRUPTED:
        return False
    (snapshot,) = latest
    if snapshot["run_id"] in live_run_ids(run.store):
        return True
    went_well = snapshot["status"] == Status.COMPLETE or snapshot["ended_by"] == FaultKind.LIMIT_REACHED
    # Only a playlist is shared by the runs of several channels.
    return went_well and source.kind == "playlist" and now() - snapshot["observed_at"] < _FRESH_FOR


def channels_that_lost_videos(db: Session) -> list[str]:
    """Better metadata can give a video another id or channel, and its old results must then go."""
    return db.column(
        "select distinct channel_id from work anti join videos using (video_id, channel_id) "
        "where stage = 'catalogue_snapshots' order by channel_id"
    )


def drop_emptied_channels(run: Run) -> None:
    """A made-up channel goes once its videos have found their real one, and their results have followed."""
    emptied = """
        starts_with(channel_id, 'local-') and channel_id not in (
            select channel_id from videos union
            select channel_id from work where video_id is not null and channel_id is not null
        )
    """
    with run.store.transaction() as db:
        if db.value(f"select count(*) from channels where {emptied}"):
            for table in ("channels", "completeness", "source_channels", "catalogue_snapshots"):
                db.execute(f"delete from {table} where {emptied}")
