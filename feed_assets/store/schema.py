"""The whole schema, gathered from `tables/` and `views/`, and the steps that bring a file up to it."""

import importlib
import pkgutil
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.values import digest
from feed_assets.store import tables as declarations
from feed_assets.store.declare import Table, View
from feed_assets.store.session import Session, literal

# New tables, columns, views and comments are added as declared. Any other change needs a file in this folder,
# named for the version that it leads to, as in 2_platforms.sql.
MIGRATIONS = Path(__file__).with_name("migrations")


def migrations() -> list[tuple[int, Path]]:
    return sorted((int(path.name.partition("_")[0]), path) for path in MIGRATIONS.glob("*.sql"))


def current_version() -> int:
    return max(version for version, _ in migrations())


@cache
def tables() -> tuple[Table, ...]:
    modules = (
        importlib.import_module(f"{declarations.__name__}.{found.name}")
        for found in pkgutil.iter_modules(declarations.__path__)
    )
    declared = (value for module in modules for value in vars(module).values() if isinstance(value, Table))
    return tuple(dict.fromkeys(declared))


@cache
def views() -> tuple[View, ...]:
    """One view a file, described by its first line, each after the views that it reads."""
    found = {}
    for path in sorted(Path(__file__).with_name("views").glob("*.sql")):
        comment, sql = path.read_text(encoding="utf-8").split("\n", 1)
        takes = re.match(r"-- takes: (.+)", sql)
        found[path.stem] = View(path.stem, comment.removeprefix("-- "), sql, takes and takes[1])
    reads = {
        name: sorted(set(re.findall(r"(?:from|join)\s+(\w+)", view.sql)) & found.keys() - {name})
        for name, view in found.items()
    }
    return tuple(found[name] for name in TopologicalSorter(reads).static_order())


@cache
def _declarations_hash() -> str:
    return digest(repr(tables()), repr(views()))


def stored_version(db: Session) -> int:
    """The file's version, 0 if it is new. A newer version than ours is refused."""
    if not db.value("select count(*) from duckdb_tables() where table_name = 'schema_version'"):
        return 0
    version: int = db.value("select max(version) from schema_version")
    if version > current_version():
        raise FeedError(
            f"This warehouse has format version {version}, from a newer Feed Assets; this one reads up to "
            f"{current_version()}. Upgrade Feed Assets. Nothing was changed"
        )
    return version


def is_current(db: Session) -> bool:
    return (
        stored_version(db) == current_version()
        and db.value("select declarations_hash from schema_version") == _declarations_hash()
    )


def upgrade(db: Session) -> None:
    stored = stored_version(db)
    existing = db.pairs(
        "select table_name, list(column_name) from duckdb_columns() "
        "where database_name = current_database() and not internal group by table_name"
    )
    statements = [sql for table in tables() for sql in _table_statements(table, existing.get(table.name, []))]
    db.execute(";".join(statements))
    for version, path in migrations():
        if 0 < stored < version:
            db.execute(path.read_text(encoding="utf-8"))
    db.execute(";".join(statement for view in views() for statement in _view_statements(view)))
    db.execute("delete from schema_version")
    db.execute(f"insert into schema_version values ({current_version()}, '{_declarations_hash()}')")


def _table_statements(table: Table, existing: list[str]) -> list[str]:
    columns = {column.name: f'"{column.name}" {column.type}' for column in table.columns}
    if existing:
        changes = [
            f"alter table {table.name} add column {sql}" for name, sql in columns.items() if name not in existing
        ]
    else:
        changes = [f"create table {table.name} ({', '.join(columns.values())})"]
    return [
        *changes,
        f"comment on table {table.name} is {literal(table.comment)}",
        *(f'comment on column {table.name}."{c.name}" is {literal(c.comment)}' for c in table.columns),
    ]


def _view_statements(view: View) -> list[str]:
    if view.parameters:
        return [f"create or replace macro {view.name}({view.parameters}) as table {view.sql}"]
    return [
        f"create or replace view {view.name} as {view.sql}",
        f"comment on view {view.name} is {literal(view.comment)}",
    ]
