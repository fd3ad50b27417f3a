"""Failing the runs whose process died, which would otherwise hold their places in the queue for good."""

import dagster as dg

from feed_assets.defs.event_log import UNFINISHED, withdraw_plans, withdraw_unevaluated_checks
from feed_assets.defs.partitions import sync_partitions
from feed_assets.engine.run import publish_changes
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.dagster_home import abandoned_launches, launches
from feed_assets.reading.advice import JOBS
from feed_assets.reading.health import Health, channel_health
from feed_assets.stages.graph import stages


def fail_abandoned_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Those that are known to have died, as they left their marker."""
    for marker in abandoned_launches(workspace):
        if (run := instance.get_run_by_id(marker.name)) and not run.is_finished:
            _fail(instance, workspace, run)
        marker.unlink(missing_ok=True)


def fail_runs_of_last_server(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """As the UI starts. A run that is under way and has no marker died before it could leave one."""
    under_way = [status for status in UNFINISHED if status is not dg.DagsterRunStatus.QUEUED]
    runs = instance.get_runs(dg.RunsFilter(statuses=under_way))
    alive = {marker.name for marker in launches(workspace)}
    for run in runs:
        if run.run_id not in alive:
            _fail(instance, workspace, run)


def _fail(instance: dg.DagsterInstance, workspace: Workspace, run: dg.DagsterRun) -> None:
    """Only what it left unfinished turns red."""
    publish_changes(workspace.store)
    keys = sync_partitions(instance, workspace)
    with workspace.store.transaction() as db:
        channels = channel_health(db, list(keys), JOBS)
    unharmed = {
        name: [keys[channel.channel_id] for channel in channels if channel.of(name).health in (Health.OK, Health.IDLE)]
        for name in stages()
    }
    withdraw_plans(instance, run.run_id, unharmed)
    withdraw_unevaluated_checks(instance, run.run_id)
    instance.report_run_failed(run, "Its process died. Nothing is lost: re-execute it, and it continues.")
