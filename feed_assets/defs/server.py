"""`feed ui`: Dagster's web server and daemon, in one process.

`dagster dev` moves a backfill on only every 30 seconds, and has no setting for it. So this puts the same parts together
itself, from Dagster's insides. `test_ui.py` fails if those change.
"""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.definitions.assets.graph.asset_graph_subset import AssetGraphSubset
from dagster._core.definitions.events import AssetKeyPartitionKey
from dagster._core.execution.asset_backfill import AssetBackfillData
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus, PartitionBackfill
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget, PythonFileTarget
from dagster._daemon.backfill import execute_backfill_jobs
from dagster._daemon.controller import DagsterDaemonController, create_daemon_of_type
from dagster._daemon.daemon import BackfillDaemon, DaemonIterator, IntervalDaemon
from dagster_webserver.cli import host_dagster_ui_with_workspace_process_context

from feed_assets.defs.partitions import PARTITIONS_NAME
from feed_assets.stages.graph import stages

# Schedules and sensors are switched on and off under this name.
LOCATION = "feed_assets.definitions"
_BACKFILL_TICK_S = 1
_GOING = [BulkActionStatus.REQUESTED, BulkActionStatus.CANCELING, BulkActionStatus.FAILING]
_COMPLETED = (BulkActionStatus.COMPLETED_SUCCESS, BulkActionStatus.COMPLETED_FAILED)
_PLANNED_AND_MATERIALIZED = {
    dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED,
    dg.DagsterEventType.ASSET_MATERIALIZATION,
}
_ALL_ASSETS_JOB = "__ASSET_JOB"


class PromptBackfills(IntervalDaemon[Any]):
    @classmethod
    def daemon_type(cls) -> str:
        return BackfillDaemon.daemon_type()

    def run_iteration(self, workspace_process_context: WorkspaceProcessContext) -> DaemonIterator:
        instance = workspace_process_context.instance
        going = instance.get_backfills(BulkActionsFilter(statuses=_GOING))[::-1]
        for backfill in going:
            if as_job := _as_job_backfill(workspace_process_context, backfill):
                instance.update_backfill(as_job)
        # It reads each one again.
        yield from execute_backfill_jobs(workspace_process_context, logging.getLogger("dagster.daemon"), going)
        for backfill in filter(None, (instance.get_backfill(earlier.backfill_id) for earlier in going)):
            if backfill.status in _COMPLETED and not backfill.is_asset_backfill:
                instance.update_backfill(_with_results_by_asset(workspace_process_context, backfill))


def _as_job_backfill(process: WorkspaceProcessContext, backfill: PartitionBackfill) -> PartitionBackfill | None:
    """A new backfill of our assets from the lineage graph, as one of a job.

    Dagster would count a stage that is switched off as failed, and start nothing downstream of a channel in trouble.
    """
    if not backfill.is_asset_backfill or backfill.status is not BulkActionStatus.REQUESTED:
        return None
    workspace = process.create_request_context()
    data = backfill.get_asset_backfill_data(workspace.asset_graph)
    target = data.target_subset
    subsets = list(target.partitions_subsets_by_asset_key.values())
    has_ours = any(key.to_user_string() in stages() for key in target.asset_keys)
    if data.requested_runs_for_target_roots or not has_ours or not subsets or any(s != subsets[0] for s in subsets):
        return None
    (repository,) = workspace.get_code_location(LOCATION).get_repositories().values()
    partition_set = next((s for s in repository.get_partition_sets() if s.job_name == _ALL_ASSETS_JOB), None)
    if partition_set is None:
        return None
    picked = set(subsets[0].get_partition_keys())
    return PartitionBackfill(
        backfill_id=backfill.backfill_id,
        status=backfill.status,
        from_failure=False,
        tags=backfill.tags,
        backfill_timestamp=backfill.backfill_timestamp,
        title=backfill.title,
        description=backfill.description,
        run_config=backfill.run_config,
        asset_selection=sorted(target.asset_keys),
        partition_set_origin=partition_set.get_remote_origin(),
        partition_names=[key for key in process.instance.get_dynamic_partitions(PARTITIONS_NAME) if key in picked],
    )


def _with_results_by_asset(process: WorkspaceProcessContext, backfill: PartitionBackfill) -> PartitionBackfill:
    """A job's backfill that has ended, as one of assets. Its page would count every partition of a failed run."""
    instance, graph = process.instance, process.create_request_context().asset_graph
    is_materialized = {}
    for run in instance.get_runs(dg.RunsFilter.for_backfill(backfill.backfill_id), ascending=True):
        for entry in instance.all_logs(run.run_id, _PLANNED_AND_MATERIALIZED):
            event = entry.get_dagster_event()
            if event.asset_key and graph.has(event.asset_key):
                is_materialized[AssetKeyPartitionKey(event.asset_key, event.partition)] = event.is_step_materialization
    if not is_materialized:
        return backfill
    target = AssetGraphSubset.from_asset_partition_set(is_materialized.keys(), graph)
    green = AssetGraphSubset.from_asset_partition_set({key for key, is_so in is_materialized.items() if is_so}, graph)
    data = AssetBackfillData.empty(target, backfill.backfill_timestamp, instance)._replace(
        requested_runs_for_target_roots=True,
        requested_subset=target,
        materialized_subset=green,
        failed_and_downstream_subset=target - green,
    )
    return backfill._replace(
        asset_backfill_data=data,
        asset_selection=sorted(target.asset_keys),
        partition_set_origin=None,
        partition_names=None,
        last_submitted_partition_name=None,
    )


def serve(instance: dg.DagsterInstance, port: int, definitions: Path | None) -> None:
    """Until Ctrl-C or SIGTERM."""
    target = (
        PythonFileTarget(str(definitions), "defs", str(definitions.parent), LOCATION)
        if definitions
        else ModuleTarget(LOCATION, None, None, LOCATION)
    )
    with ExitStack() as stack:
        process = stack.enter_context(
            WorkspaceProcessContext(instance, target, dg.__version__, code_server_log_level="ERROR")
        )
        daemons = [
            PromptBackfills(_BACKFILL_TICK_S)
            if kind == PromptBackfills.daemon_type()
            else create_daemon_of_type(kind, instance)
            for kind in instance.get_required_daemon_types()
        ]
        stack.enter_context(DagsterDaemonController(process, [stack.enter_context(daemon) for daemon in daemons]))
        host_dagster_ui_with_workspace_process_context(process, "127.0.0.1", port, "", "warning", 2000)
