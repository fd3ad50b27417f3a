"""Each stage as a software-defined asset.

The stages share one step, since a step costs more than most stages do, and since a blocked stage must turn
red without stopping those after it.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dagster as dg
from pydantic import Field

from feed_assets.core.faults import FaultKind
from feed_assets.core.log import log
from feed_assets.core.secrets import redact
from feed_assets.defs.checks import check_results, check_specs
from feed_assets.defs.partitions import CHANNELS
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.run import Run, running
from feed_assets.engine.stage import Stage, Status
from feed_assets.engine.turns import Report
from feed_assets.operations.retry import retry
from feed_assets.operations.updater import Updater, run_stages
from feed_assets.stages.graph import stages

BUDGET_TAG = "feed/budget_id"
_PARTITIONED = [stage for stage in stages().values() if stage.is_partitioned]
_ACROSS_CHANNELS = [stage for stage in stages().values() if not stage.is_partitioned]


class UpdateOptions(dg.Config):
    retry: bool = Field(False, description="Try failed, blocked and deferred videos now, as `feed run --retry` does")


def _schema(stage: Stage) -> dict[str, Any]:
    table = stage.tables[0]
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in table.columns]
    return {"dagster/table_name": table.name, "dagster/column_schema": dg.TableSchema(columns)}


def _spec(stage: Stage) -> dg.AssetSpec:
    return dg.AssetSpec(
        stage.name,
        deps=stage.deps,
        description=" ".join((stage.__doc__ or "").split()),
        group_name=stage.group,
        kinds={"lancedb" if stage.name == "lancedb_index" else "duckdb"},
        metadata=_schema(stage),
        skippable=True,
    )


@dg.multi_asset(
    specs=list(map(_spec, _PARTITIONED)),
    check_specs=check_specs(),
    partitions_def=CHANNELS,
    backfill_policy=dg.BackfillPolicy.multi_run(1),
    can_subset=True,
)
def channel_stages(
    context: dg.AssetExecutionContext, config: UpdateOptions, warehouse: WarehouseResource
) -> Iterator[Any]:
    with warehouse.workspace().store.transaction() as db:
        known = set(db.column("select channel_id from channels"))
        if config.retry:
            retry(db, _selected(context), context.partition_keys)
    if unknown := set(context.partition_keys) - known:
        raise dg.Failure(f"{min(unknown)} is no channel's id. To add a channel, launch the add_source job")
    try:
        yield from _materialize(context, warehouse, context.partition_keys)
    finally:
        # A command cleans up by itself, once all of its runs have ended.
        if BUDGET_TAG not in context.run.tags:
            with running(warehouse.workspace(), budget_id=_budget_id(context)) as run:
                Updater(run).clean_up(_selected(context))


@dg.multi_asset(specs=list(map(_spec, _ACROSS_CHANNELS)), can_subset=True)
def warehouse_stages(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Iterator[Any]:
    yield from _materialize(context, warehouse, None)


def _selected(context: dg.AssetExecutionContext) -> set[str]:
    return {key.to_user_string() for key in context.selected_asset_keys}


def _budget_id(context: dg.AssetExecutionContext) -> str:
    tags = context.run.tags
    return tags.get(BUDGET_TAG) or tags.get("dagster/backfill") or tags.get("dagster/tick") or context.run.run_id


def _materialize(
    context: dg.AssetExecutionContext, warehouse: WarehouseResource, channel_ids: Sequence[str] | None
) -> Iterator[Any]:
    blocked = {}
    with (
        running(warehouse.workspace(), channel_ids, context.run.run_id, _budget_id(context)) as run,
        _logging_to(context),
    ):
        for stage, report in run_stages(run, _selected(context)):
            if reason := _why_blocked(report):
                blocked[stage.name] = redact(reason)
                for channel_id in channel_ids or ():
                    yield dg.AssetObservation(
                        stage.name, partition=channel_id, metadata=_facts(run, stage, report, channel_id)
                    )
            else:
                yield _result(context, run, stage, report)
        yield from check_results(context, run)
    if blocked:
        name, reason = next(iter(blocked.items()))
        raise dg.Failure(f"{name} is blocked: {reason}", metadata=dict(blocked), allow_retries=False)


def _why_blocked(report: Report) -> str | None:
    """A NO_GO is still a verdict to be read, so it is materialized, and the stages that it stops turn red."""
    statuses = list(report.statuses.values())
    if statuses:
        return statuses[0].reason if all(s.status is Status.BLOCKED and not s.done_count for s in statuses) else None
    return report.halt.reason if report.halt and report.halt.kind != FaultKind.RUN_LIMIT else None


def _result(context: dg.AssetExecutionContext, run: Run, stage: Stage, report: Report) -> dg.MaterializeResult[Any]:
    if not stage.is_partitioned:
        return dg.MaterializeResult(asset_key=stage.name, metadata=_schema(stage) | _counts(report.counts[None]))
    for channel_id in context.partition_keys:
        context.add_asset_metadata(_facts(run, stage, report, channel_id), stage.name, channel_id)
    return dg.MaterializeResult(asset_key=stage.name, metadata=_schema(stage))


def _facts(run: Run, stage: Stage, report: Report, channel_id: str) -> dict[str, Any]:
    progress = report.statuses[channel_id]
    with run.store.transaction() as db:
        own = {"channel": db.value("select name from channels where channel_id = $id", id=channel_id)}
        own |= stage.facts(db, channel_id)
    return {"status": progress.status.value, "reason": progress.reason, **_counts(report.counts[channel_id]), **own}


def _counts(counts: Counter[str]) -> dict[str, Any]:
    return {name: counts[name] for name in ("new", "unchanged", "failed")}


@contextmanager
def _logging_to(context: dg.AssetExecutionContext) -> Iterator[None]:
    class ToRunLog(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            context.log.log(record.levelno, redact(record.getMessage()))

    handler = ToRunLog(logging.INFO)
    log.setLevel(min(log.getEffectiveLevel(), logging.INFO))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
