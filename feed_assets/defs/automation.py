from collections.abc import Iterator

import dagster as dg

from feed_assets.defs.jobs import update_channel, weekly_claims
from feed_assets.defs.launch import fail_abandoned_runs
from feed_assets.defs.partitions import sync_partitions
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.run import live_run_ids, publish_changes
from feed_assets.sources.registry import channels_of, registered
from feed_assets.stages.claims.podcasts import podcasts_by_channel


@dg.sensor(job=update_channel, minimum_interval_seconds=15, default_status=dg.DefaultSensorStatus.RUNNING)
def new_channels(context: dg.SensorEvaluationContext, warehouse: WarehouseResource) -> Iterator[dg.RunRequest]:
    """Gives each registered channel a partition and its first run, and clears up after runs that died."""
    workspace = warehouse.workspace()
    if not workspace.store.path.exists():
        return
    fail_abandoned_runs(context.instance, workspace)
    sync_partitions(context.instance, workspace)
    if live_run_ids(workspace.store):
        return
    publish_changes(workspace.store)
    with workspace.store.transaction() as db:
        started = set(db.column("select channel_id from completeness where stage = 'transcripts'"))
        channel_ids = channels_of(db, registered(db))
    yield from (dg.RunRequest(run_key=c, partition_key=c) for c in channel_ids if c not in started)


@dg.schedule(job=update_channel, cron_schedule="43 5 * * *", execution_timezone="UTC")
def new_uploads(context: dg.ScheduleEvaluationContext, warehouse: WarehouseResource) -> Iterator[dg.RunRequest]:
    """Refreshes every registered channel each day."""
    workspace = warehouse.workspace()
    sync_partitions(context.instance, workspace)
    with workspace.store.transaction() as db:
        channel_ids = channels_of(db, registered(db))
    yield from (dg.RunRequest(run_key=channel_id, partition_key=channel_id) for channel_id in channel_ids)


@dg.schedule(job=weekly_claims, cron_schedule="17 6 * * 1", execution_timezone="UTC")
def claims_on_monday(context: dg.ScheduleEvaluationContext, warehouse: WarehouseResource) -> Iterator[dg.RunRequest]:
    """Takes each podcast that opted in from new episodes to dossiers. Submitting stays with a person."""
    workspace = warehouse.workspace()
    sync_partitions(context.instance, workspace)
    with workspace.store.transaction() as db:
        channel_ids = sorted(podcasts_by_channel(db, workspace.settings))
    yield from (dg.RunRequest(run_key=channel_id, partition_key=channel_id) for channel_id in channel_ids)
