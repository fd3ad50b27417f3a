"""Erasure in Dagster's databases. It has no way to delete or edit single events, so this goes to the tables."""

import json
import re
import sqlite3
from collections.abc import Collection
from contextlib import ExitStack, closing
from pathlib import Path

from feed_assets.operations.erasure.mentions import Mentions

_WAIT_S = 600
_ROWS_AT_ONCE = 5000


class _History:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        names = [name for (name,) in connection.execute("select name from sqlite_master where type = 'table'")]
        self._types = {
            table: dict(connection.execute("select name, type from pragma_table_info(?)", (table,))) for table in names
        }

    def tables_with(self, column: str) -> list[str]:
        return [table for table, types in self._types.items() if column in types]

    def partitions(self) -> set[str]:
        queries = (f'select distinct "partition" from {table}' for table in self.tables_with("partition"))
        return {key for query in queries for (key,) in self.connection.execute(query) if key}

    def runs_of(self, keys: Collection[str]) -> list[str]:
        if "runs" not in self._types:
            return []
        query = 'select run_id from runs where "partition" in (select value from json_each(?))'
        return [run_id for (run_id,) in self.connection.execute(query, (json.dumps(list(keys)),))]

    def delete(self, column: str, values: Collection[str]) -> None:
        for table in self.tables_with(column) if values else ():
            self.connection.execute(
                f'delete from {table} where "{column}" in (select value from json_each(?))', (json.dumps(list(values)),)
            )

    def drop_summaries(self, keys: Collection[str]) -> None:
        """Dagster works these out again from the events."""
        for table in self.tables_with("cached_status_data") if keys else ():
            self.connection.execute(f"update {table} set cached_status_data = null")
            self.connection.executemany(
                f"update {table} set last_materialization = null where instr(last_materialization, ?)",
                [(f'"partition": {json.dumps(key)}',) for key in keys],
            )

    def remove_mentions(self, mentions: Mentions) -> None:
        for table, types in self._types.items():
            for column in (name for name, kind in types.items() if kind == "TEXT"):
                self._remove_from_column(table, column, mentions)

    def _remove_from_column(self, table: str, column: str, mentions: Mentions) -> None:
        changes = []
        cursor = self.connection.execute(f'select rowid, "{column}" from {table} where typeof("{column}") = \'text\'')
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            for place in mentions.may_be_in([text for _, text in rows]):
                row_id, text = rows[place]
                if (cleaned := mentions.removed_from(text, is_prose=table == "run_tags")) != text:
                    changes.append((cleaned, row_id))
        self.connection.executemany(f'update or replace {table} set "{column}" = ? where rowid = ?', changes)


def erase_from_run_history(home: Path, channel_ids: Collection[str], mentions: Mentions) -> None:
    """The channels' own partitions, runs and events go. All others stay, and lose only what names the erased."""
    with ExitStack() as opened:
        connections = (sqlite3.connect(path, timeout=_WAIT_S, isolation_level=None) for path in home.rglob("*.db"))
        histories = [_History(opened.enter_context(closing(connection))) for connection in connections]
        # A key may show the channel's name beside its id.
        keys = {key for history in histories for key in history.partitions() if _ids_in(key).intersection(channel_ids)}
        run_ids = [run_id for history in histories for run_id in history.runs_of(keys)]
        mentions = mentions.with_names(keys)
        for history in histories:
            history.connection.execute("begin immediate")
            history.delete("partition", keys)
            history.delete("run_id", run_ids)
            history.drop_summaries(keys)
            history.remove_mentions(mentions)
            history.connection.commit()
            history.connection.executescript("vacuum; pragma wal_checkpoint(truncate)")


def _ids_in(key: str) -> set[str]:
    return set(re.findall(r"[\w-]+", key))
