"""Each stage as a software-defined asset.

The stages share one step, since a step costs more than most stages do, and since a stage that is in trouble or
switched off must not stop those after it.
"""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from feed_assets.defs.checks import check_results, check_specs
from feed_assets.defs.operating import operating
from feed_assets.defs.partitions import CHANNELS
from feed_assets.defs.picked import picked_channels
from feed_assets.defs.resources import WarehouseResource
from feed_assets.defs.results import Results, selected_stages
from feed_assets.defs.specs import stage_specs
from feed_assets.operations.retry import retry
from feed_assets.operations.updater import update_in_batches


class UpdateOptions(dg.Config):
    retry: bool = Field(False, description="Try failed, blocked and deferred videos now, as `feed run --retry` does")


@dg.multi_asset(
    specs=stage_specs(CHANNELS),
    check_specs=check_specs(),
    backfill_policy=dg.BackfillPolicy.single_run(),
    can_subset=True,
)
def channel_stages(
    context: dg.AssetExecutionContext, config: UpdateOptions, warehouse: WarehouseResource
) -> Iterator[Any]:
    names = {stage.name for stage in selected_stages(context)}
    with operating(context, warehouse) as run, picked_channels(context, run) as (keys, refusals):
        results = Results(context, run, keys, refusals)
        if config.retry or context.run.parent_run_id:
            with run.store.transaction() as db:
                retry(db, names, keys)
        if names:
            for finished in update_in_batches(run, list(keys), names, context.run.run_id):
                yield from results.report(finished)
            results.note_stray_files()
            yield from results.observe_sources()
        if keys or not refusals:
            yield from check_results(context, run, list(keys) or None)
    results.conclude()
