"""Dagster's single-file event log, with its connections kept open.

The stock storages build a new engine for every event, which costs ten times as much as storing it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.sqlite.consolidated_sqlite_event_log import ConsolidatedSqliteEventLogStorage


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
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
