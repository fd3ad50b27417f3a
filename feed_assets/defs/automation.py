"""The sensor and the schedules."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import dagster as dg

from feed_assets.core.errors import FeedError
from feed_assets.core.values import digest
from feed_assets.defs.actions import list_again
from feed_assets.defs.checks import correct_checks
from feed_assets.defs.colours import correct_colours
from feed_assets.defs.dead_runs import fail_abandoned_runs
from feed_assets.defs.jobs import update_channel, weekly_claims
from feed_assets.defs.partitions import is_idle, run_tags, sync_partitions
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.run import live_run_ids, publish_changes
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.requests import waiting_channels
from feed_assets.sources.registry import channels_of, registered
from feed_assets.stages.claims.podcasts import podcasts_by_channel


@dg.sensor(jobs=[update_channel, list_again], minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
def new_channels(context: dg.SensorEvaluationContext, warehouse: WarehouseResource) -> Iterator[dg.RunRequest]:
    """Updates each channel that was added, overridden or retried. Clears up dead runs and outdated colours."""
    workspace = warehouse.workspace()
    if not workspace.store.path.exists():
        return
    fail_abandoned_runs(context.instance, workspace)
    sync_partitions(context.instance, workspace)
    if not live_run_ids(workspace.store):
        publish_changes(workspace.store)
        _follow_statuses(context, workspace)
    for occasion, channel_ids in waiting_channels(workspace.store).items():
        yield from _requests(context.instance, workspace, channel_ids, occasion, update_channel.name)
    with workspace.store.transaction() as db:
        due = db.pairs("select source_id, attempt_count from unlisted_sources where retry_at <= now() order by all")
    if due:
        yield dg.RunRequest(digest(due)[:16], job_name=list_again.name)


@dg.schedule(job=update_channel, cron_schedule="43 5 * * *", execution_timezone="UTC")
def new_uploads(context: dg.ScheduleEvaluationContext, warehouse: WarehouseResource) -> Iterator[dg.RunRequest]:
    """Refreshes every registered channel each day."""
    workspace = warehouse.workspace()
    with workspace.store.transaction() as db:
        channel_ids = channels_of(db, registered(db))
    yield from _requests(context.instance, workspace, channel_ids)


@dg.schedule(job=weekly_claims, cron_schedule="17 6 * * 1", execution_timezone="UTC")
def claims_on_monday(context: dg.ScheduleEvaluationContext, warehouse: WarehouseResource) -> Iterator[dg.RunRequest]:
    """Takes each podcast that opted in from new episodes to dossiers. Submitting stays with a person."""
    workspace = warehouse.workspace()
    with workspace.store.transaction() as db:
        channel_ids = set(podcasts_by_channel(db, workspace.settings))
    yield from _requests(context.instance, workspace, channel_ids)


def _follow_statuses(context: dg.SensorEvaluationContext, workspace: Workspace) -> None:
    """A command that has no work to do changes statuses without loading Dagster."""
    with workspace.store.transaction() as db:
        statuses = digest(db.rows("select count(*), max(updated_at)::text from completeness"))
    if statuses != context.cursor and is_idle(context.instance):
        with suppress(FeedError):  # A bad setting is for the next run to report.
            correct_colours(context.instance, workspace)
            correct_checks(context.instance, workspace.store)
            context.update_cursor(statuses)


def _requests(
    instance: dg.DagsterInstance,
    workspace: Workspace,
    channel_ids: Collection[str],
    occasion: str = "",
    job_name: str | None = None,
) -> Iterator[dg.RunRequest]:
    """A run for each live channel, and one for each stretch of local ones that are neighbours in the list."""
    keys, wanted = sync_partitions(instance, workspace), set(channel_ids)
    with workspace.store.transaction() as db:
        live = set(db.column("select channel_id from live_channels"))
    stretches: list[list[str]] = []
    may_extend = False
    for channel_id, key in keys.items():
        is_wanted_local = channel_id in wanted and channel_id not in live
        if is_wanted_local and may_extend:
            stretches[-1].append(key)
        elif channel_id in wanted:
            stretches.append([key])
        may_extend = is_wanted_local
    for stretch in stretches:
        run_key = digest(occasion, stretch)[:16]
        if len(stretch) == 1:
            yield dg.RunRequest(run_key, job_name=job_name, partition_key=stretch[0])
        else:
            yield dg.RunRequest(run_key, job_name=job_name, tags=run_tags(stretch))
