"""What the event log must do for which Dagster has no public call. `test_event_log.py` fails if its insides change."""

import json
import logging
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, cast

import dagster as dg
import sqlalchemy
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.events import AssetMaterializationPlannedData
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import (
    AssetCheckExecutionsTable,
    AssetKeyTable,
    DynamicPartitionsTable,
    SqlEventLogStorageTable,
)
from dagster._core.storage.event_log.sql_event_log import SqlEventLogStorage
from dagster._core.storage.event_log.sqlite.consolidated_sqlite_event_log import ConsolidatedSqliteEventLogStorage

# Partition keys by asset. An asset that has no partitions is given `[None]`.
PartitionsByAsset = Mapping[str, Collection[str | None]]
UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    """The stock storages build a new engine for every event, which costs ten times as much as storing it."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "PooledEventLog":
        return cls(inst_data=inst_data, **config_value)

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": 60}, max_overflow=-1)

        @sqlalchemy.event.listens_for(engine, "connect")
        def sync_at_checkpoints_only(connection: sqlite3.Connection, _: object) -> None:
            connection.execute("pragma synchronous = normal")

        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    @cached_property
    def _table_names(self) -> list[str]:
        return sqlalchemy.inspect(self._engine).get_table_names()

    def has_table(self, table_name: str) -> bool:
        return table_name in self._table_names

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        """The UI's live log polls, as new events sit in the write-ahead log and the file itself looks unchanged."""
        return SqlPollingEventWatcher(self)

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()


@contextmanager
def _editing(instance: dg.DagsterInstance, assets: Collection[str] | None) -> Iterator[sqlalchemy.Connection]:
    """Dagster caches each asset's colours, and works them out from the events again once that is cleared.

    `assets` are those whose events change, or None for all.
    """
    stored_keys = [dg.AssetKey(asset).to_string() for asset in assets or ()]
    is_changed = sqlalchemy.true() if assets is None else AssetKeyTable.c.asset_key.in_(stored_keys)
    with cast(SqlEventLogStorage, instance.event_log_storage).index_transaction() as connection:
        yield connection
        connection.execute(AssetKeyTable.update().where(is_changed).values(cached_status_data=None))


def withdraw_plans(instance: dg.DagsterInstance, run_id: str | None, partitions: PartitionsByAsset) -> None:
    """Take back this run's plan to materialize these partitions, and the plans of finished runs.

    When a run fails, Dagster paints red all that it planned and didn't materialize, even a stage that is switched off.
    """
    others = set(instance.get_run_ids(dg.RunsFilter(statuses=UNFINISHED))) - {run_id}
    with _editing(instance, partitions) as connection:
        for asset, keys in partitions.items():
            is_plan = _is_event(dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED, asset, keys)
            connection.execute(
                SqlEventLogStorageTable.delete().where(is_plan, SqlEventLogStorageTable.c.run_id.not_in(others))
            )


def withdraw_materializations(instance: dg.DagsterInstance, partitions: PartitionsByAsset) -> None:
    """So that these partitions are no longer green. The events leave the asset's page, but stay in their runs' logs."""
    with _editing(instance, partitions) as connection:
        for asset, keys in partitions.items():
            is_materialization = _is_event(dg.DagsterEventType.ASSET_MATERIALIZATION, asset, keys)
            withdrawal = SqlEventLogStorageTable.update().where(is_materialization).values(asset_key=None)
            if connection.execute(withdrawal).rowcount:
                is_asset = AssetKeyTable.c.asset_key == dg.AssetKey(asset).to_string()
                connection.execute(AssetKeyTable.update().where(is_asset).values(last_materialization=None))


def _is_event(kind: dg.DagsterEventType, asset: str, keys: Collection[str | None]) -> sqlalchemy.ColumnElement[bool]:
    events = SqlEventLogStorageTable.c
    return sqlalchemy.and_(
        events.dagster_event_type == kind.value,
        events.asset_key == dg.AssetKey(asset).to_string(),
        events.partition.is_(None) if None in keys else events.partition.in_(keys),
    )


def plan_again(context: dg.AssetExecutionContext, asset: str, partition: str) -> None:
    """So that a partition that was just materialized turns red all the same when the run fails."""
    planned = AssetMaterializationPlannedData(dg.AssetKey(asset), partition)
    event = dg.DagsterEvent.build_asset_materialization_planned_event(
        context.job_def.name, context.op_def.name, planned
    )
    context.instance.report_dagster_event(event, context.run.run_id, logging.DEBUG)


def withdraw_unevaluated_checks(instance: dg.DagsterInstance, run_id: str) -> None:
    """Or they would read as failed when the run fails."""
    checks = AssetCheckExecutionsTable.c
    with _editing(instance, ()) as connection:
        is_planned = sqlalchemy.and_(checks.run_id == run_id, checks.execution_status == "PLANNED")
        connection.execute(AssetCheckExecutionsTable.delete().where(is_planned))


def check_target(
    instance: dg.DagsterInstance, asset: dg.AssetKey
) -> AssetCheckEvaluationTargetMaterializationData | None:
    """The asset's latest materialization. The UI shows a check's result only if it names that one."""
    for record in instance.fetch_materializations(asset, limit=1).records:
        return AssetCheckEvaluationTargetMaterializationData(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    return None


def rename_partition(instance: dg.DagsterInstance, partitions_name: str, old: str, new: str) -> None:
    """Give a key and its history another key. It keeps its place in the list, unless that key is there already."""
    events, partitions = SqlEventLogStorageTable.c, DynamicPartitionsTable.c
    old_field, new_field = (f'"partition": {json.dumps(key)}' for key in (old, new))
    is_new = not instance.has_dynamic_partition(partitions_name, new)
    with _editing(instance, None) as connection:
        connection.execute(
            SqlEventLogStorageTable.update()
            .where(events.asset_key.in_(sqlalchemy.select(AssetKeyTable.c.asset_key)), events.partition == old)
            .values(partition=new, event=sqlalchemy.func.replace(events.event, old_field, new_field))
        )
        latest = sqlalchemy.func.replace(AssetKeyTable.c.last_materialization, old_field, new_field)
        connection.execute(AssetKeyTable.update().values(last_materialization=latest))
        if is_new:
            is_old = sqlalchemy.and_(partitions.partitions_def_name == partitions_name, partitions.partition == old)
            connection.execute(DynamicPartitionsTable.update().where(is_old).values(partition=new))
