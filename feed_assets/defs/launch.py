"""Materializing assets from the CLI, in this process, into the same history that the UI shows."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import groupby
from uuid import uuid4

import dagster as dg

from feed_assets.core.concurrency import chunks
from feed_assets.defs.assets import BUDGET_TAG, channel_stages, warehouse_stages
from feed_assets.defs.partitions import sync_partitions
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.dagster_home import abandoned_launches, prepared_home

# Each holds a lock file open.
_CHANNELS_A_RUN = 200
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


def fail_abandoned_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    for marker in abandoned_launches(workspace):
        if (stuck := instance.get_run_by_id(marker.name)) and not stuck.is_finished:
            instance.report_run_failed(stuck, "Its process died. The next run continues the work.")
        marker.unlink(missing_ok=True)


def materialize_channels(instance: dg.DagsterInstance, run: Run, needed: Mapping[str, Collection[str]]) -> None:
    """Local channels that are neighbours and need the same stages share a run. A live one, which the gate or
    its platform may block, gets its own, so that it alone turns red."""
    keys = sync_partitions(instance, run.workspace)
    with run.store.transaction() as db:
        live = set(db.column("select channel_id from live_channels"))
    neighbours = groupby(keys, lambda key: (needed.get(key), key if key in live else None))
    ranges = [part for (names, _), group in neighbours if names for part in chunks(list(group), _CHANNELS_A_RUN)]
    asked_order = {channel_id: place for place, channel_id in enumerate(needed)}
    for part in sorted(ranges, key=lambda part: asked_order[part[0]]):
        ends = {"dagster/asset_partition_range_start": part[0], "dagster/asset_partition_range_end": part[-1]}
        _launch(
            instance, run, channel_stages, needed[part[0]], {"dagster/partition": part[0]} if len(part) == 1 else ends
        )


def materialize_warehouse(instance: dg.DagsterInstance, run: Run, names: Collection[str]) -> None:
    _launch(instance, run, warehouse_stages, names, {})


def _launch(
    instance: dg.DagsterInstance, run: Run, assets: dg.AssetsDefinition, names: Collection[str], tags: dict[str, str]
) -> None:
    workspace = run.workspace
    resource = WarehouseResource(
        database=str(workspace.root),
        settings_file=str(workspace.config or ""),
        overrides=json.dumps(workspace.overrides),
    )
    job = dg.define_asset_job("feed_cli", dg.AssetSelection.assets(*names))
    definitions = dg.Definitions([assets], jobs=[job], resources={"warehouse": resource})
    marker = run.store.private / "launched" / str(uuid4())
    marker.parent.mkdir(exist_ok=True)
    marker.write_text(run.run_id)
    try:
        # A blocked stage is in `completeness` and `failures`, which the command reports from.
        with suppress(dg.Failure):
            definitions.resolve_job_def(job.name).execute_in_process(
                _QUIET,
                instance,
                tags.get("dagster/partition"),
                run_id=marker.name,
                tags=tags | {BUDGET_TAG: run.budget_id},
            )
    except dg.DagsterExecutionInterruptedError as interruption:
        raise KeyboardInterrupt from interruption
    marker.unlink()
