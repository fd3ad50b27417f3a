"""Materializing assets from the CLI, in this process, into the same history that the UI shows."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from uuid import uuid4

import dagster as dg

from feed_assets.defs.checks import check_results, check_specs, correct_checks
from feed_assets.defs.colours import correct_colours
from feed_assets.defs.dead_runs import fail_abandoned_runs, fail_runs_of_last_server
from feed_assets.defs.operating import logging_to
from feed_assets.defs.partitions import PARTITIONS_NAME, delete_keys, is_idle, run_tags, sync_partitions
from feed_assets.defs.results import Results
from feed_assets.defs.specs import source_specs, stage_specs
from feed_assets.engine.run import Run, running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.batches import Batch, run_batch
from feed_assets.operations.dagster_home import leave_marker, prepared_home

# The CLI reports for itself.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def open_instance(workspace: Workspace) -> Iterator[dg.DagsterInstance]:
    with prepared_home(workspace) as home:
        instance = dg.DagsterInstance.from_config(str(home))
        instance.run_storage, instance.event_log_storage, instance.schedule_storage  # noqa: B018 - creates them
    with instance:
        fail_abandoned_runs(instance, workspace)
        yield instance


@contextmanager
def open_for_ui(workspace: Workspace) -> Iterator[dg.DagsterInstance]:
    """With nothing left over from the last time: no dead run, no typed-in key, and no outdated colour."""
    with ExitStack() as stack:
        with running(workspace):
            instance = stack.enter_context(open_instance(workspace))
            fail_runs_of_last_server(instance, workspace)
            keys = sync_partitions(instance, workspace).values()
            if is_idle(instance):
                delete_keys(instance, set(instance.get_dynamic_partitions(PARTITIONS_NAME)).difference(keys))
            correct_colours(instance, workspace)
            correct_checks(instance, workspace.store)
        yield instance


def materialize(instance: dg.DagsterInstance, run: Run, batch: Batch) -> None:
    """One Dagster run. That takes a range of keys, so it is shown only the batch's, which needn't be neighbours."""
    all_keys = sync_partitions(instance, run.workspace)
    keys = {channel_id: all_keys[channel_id] for channel_id in batch.channel_ids or () if channel_id in all_keys}
    partitions = dg.StaticPartitionsDefinition(list(keys.values()))

    @dg.multi_asset(specs=stage_specs(partitions), check_specs=check_specs(), can_subset=True)
    def channel_stages(context: dg.AssetExecutionContext) -> Iterator[Any]:
        results = Results(context, run, keys)
        with logging_to(context):
            yield from results.report(run_batch(run, batch, context.run.run_id))
        yield from results.observe_sources()
        yield from check_results(context, run, batch.channel_ids)
        results.conclude()

    job = dg.define_asset_job("feed_cli", dg.AssetSelection.assets(*batch.names))
    resolved = dg.Definitions([channel_stages, *source_specs()], jobs=[job]).resolve_job_def(job.name)
    run_id, tags = str(uuid4()), run_tags(list(keys.values())) if keys else {}
    marker = leave_marker(run, run_id)
    try:
        # Trouble is in `completeness` and `failures`, which the command reports from.
        with suppress(dg.Failure):
            resolved.execute_in_process(_QUIET, instance, run_id=run_id, tags=tags)
    except dg.DagsterExecutionInterruptedError as interruption:
        raise KeyboardInterrupt from interruption
    marker.unlink()
