"""An open DuckDB connection, with rows as dicts and writes in batches."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import duckdb

from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, to_json
from feed_assets.store.declare import Table

if TYPE_CHECKING:
    import pyarrow as pa

# These may quote what a service or a library said, and that may hold a key.
_MESSAGE_COLUMNS = ("detail", "reason", "reasons", "halt_reason")


def literal(text: str) -> str:
    """Text as a quoted string, for DuckDB's SQL and LanceDB's filters alike."""
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def one_of(column: str, values: Iterable[str]) -> str:
    """A condition that the column is among the values. Unlike a list parameter, it prunes the scan."""
    listed = ", ".join(map(literal, values))
    return f"{column} in ({listed})" if listed else "false"


def under(column: str, root: os.PathLike[str] | str) -> str:
    """A condition that a path is the root, or is inside it."""
    inside = literal(str(root).rstrip(os.sep) + os.sep)
    return f"({column} = {literal(str(root))} or starts_with({column}, {inside}))"


def grouped(rows: Iterable[Row], column: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


class Json(str):
    """A value for a JSON column that is encoded already."""


class Session:
    """Parameters are named: `db.rows("... where video_id = $id", id=video_id)`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, on_write: Callable[[], None] = lambda: None) -> None:
        self.connection = connection
        self._on_write = on_write

    def rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        result = self.connection.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def column(self, sql: str, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters).fetchall()]

    def pairs(self, sql: str, /, **parameters: Any) -> dict[Any, Any]:
        return dict(self.connection.execute(sql, parameters).fetchall())

    def value(self, sql: str, /, **parameters: Any) -> Any:
        return next(iter(self.column(sql, **parameters)), None)

    def arrow(self, sql: str) -> "pa.Table":
        return self.connection.sql(sql).to_arrow_table()

    def execute(self, sql: str, /, **parameters: Any) -> None:
        """Run a statement that changes the database."""
        self._on_write()
        self.connection.execute(sql, parameters)

    def insert(self, table: Table, rows: Sequence[Row]) -> None:
        """Missing columns are null, and JSON columns take plain Python values."""
        if rows:
            with self._staged(table, rows):
                self.execute(f"insert into {table.name} by name from staged")

    def insert_new(self, table: Table, rows: Sequence[Row]) -> None:
        """Insert the rows whose key isn't there yet."""
        if rows:
            with self._staged(table, _last_of_each_key(table, rows)):
                self.execute(
                    f"insert into {table.name} by name "
                    f"select staged.* from staged anti join {table.name} on {_same_key(table)}"
                )

    def upsert(self, table: Table, rows: Sequence[Row]) -> None:
        """Insert rows in place of any with the same key."""
        if rows:
            with self._staged(table, _last_of_each_key(table, rows)):
                self.execute(f"delete from {table.name} using staged where {_same_key(table)}")
                self.execute(f"insert into {table.name} by name from staged")

    def delete(self, table: Table, column: str, values: Iterable[str]) -> None:
        if listed := list(values):
            self.execute(f"delete from {table.name} where {one_of(column, listed)}")

    @contextmanager
    def _staged(self, table: Table, rows: Sequence[Row]) -> Iterator[None]:
        import pyarrow as pa

        if unknown := rows[0].keys() - {column.name for column in table.columns}:
            raise KeyError(f"{table.name} has no column {sorted(unknown)}")
        arrays = {}
        for column in table.columns:
            values = [row.get(column.name) for row in rows]
            if column.type == "JSON":
                values = [v if v is None or isinstance(v, Json) else to_json(v) for v in values]
            elif column.name in _MESSAGE_COLUMNS:
                values = list(map(_redacted, values))
            arrays[column.name] = pa.array(values, _arrow_types()[column.type])
        self.connection.register("staged", pa.table(arrays))
        yield
        self.connection.unregister("staged")


def _redacted(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value


def _last_of_each_key(table: Table, rows: Sequence[Row]) -> list[Row]:
    return list({tuple(row.get(name) for name in table.key): row for row in rows}.values())


def _same_key(table: Table) -> str:
    return " and ".join(f'{table.name}."{name}" is not distinct from staged."{name}"' for name in table.key)


@cache
def _arrow_types() -> dict[str, "pa.DataType"]:
    import pyarrow as pa

    return {
        "VARCHAR": pa.string(),
        "VARCHAR[]": pa.list_(pa.string()),
        "JSON": pa.string(),
        "BIGINT": pa.int64(),
        "DOUBLE": pa.float64(),
        "DOUBLE[]": pa.list_(pa.float64()),
        "BOOLEAN": pa.bool_(),
        "TIMESTAMPTZ": pa.timestamp("us", "UTC"),
        "DATE": pa.date32(),
        "BLOB": pa.binary(),
    }
