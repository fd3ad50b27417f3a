"""Copies of a database file that are known to be whole, for backups and restores."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import duckdb

from feed_assets.core.errors import is_disk_full
from feed_assets.store import schema
from feed_assets.store.database import CONNECTION_CONFIG, log_of
from feed_assets.store.session import Session


class Unreadable(Exception):
    """The file is damaged, or isn't a warehouse's database."""


def copy_database(source: Path, copy: Path) -> None:
    """With its write-ahead log, which holds what a killed run had committed."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, copy)
    if log_of(source).exists():
        shutil.copyfile(log_of(source), log_of(copy))


def check_copy(copy: Path, table_names: Iterable[str] | None = None) -> None:
    """Read these tables, or all, to their ends, as DuckDB checks only the blocks that it reads. Nothing is migrated."""
    try:
        with duckdb.connect(copy, config={**CONNECTION_CONFIG}) as connection:
            db = Session(connection)
            if not schema.stored_version(db):
                raise Unreadable("it isn't a warehouse's database")
            present = {table.name for table in schema.tables()} & set(db.column("select table_name from duckdb_tables"))
            for name in present.intersection(table_names or present):
                db.rows(f"select bit_xor(hash(columns(*))) from {name}")
    except duckdb.Error as error:
        if is_disk_full(error) or isinstance(error, duckdb.OutOfMemoryException):
            raise
        raise Unreadable("it is damaged") from error
