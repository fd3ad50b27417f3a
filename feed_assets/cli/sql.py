"""`feed sql`."""

import csv
import math
import re
import sys
from typing import Annotated, Any, Literal

import typer

from feed_assets.cli.app import AsJson, InWarehouse, app, workspace_of
from feed_assets.cli.output import printable, say_json, say_table, warn

_TABLE_ROWS = 1000


@app.command(cls=InWarehouse)
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="One read-only DuckDB query.")],
    output: Annotated[
        Literal["table", "csv", "json"], typer.Option("--format", help="How to print the rows.")
    ] = "table",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Query the warehouse in SQL. `feed sql "show tables"` lists what there is."""
    # Not through `Warehouse`, which takes longer to import than most queries to run.
    from feed_assets.store.query import distinct_names, guarded

    with guarded(workspace_of(context).store, query) as db:
        result = db.connection.execute(query)
        names = [column[0] for column in result.description]
        if as_json or output == "json":
            keys = distinct_names(names)
            say_json([dict(zip(keys, map(_finite, row), strict=True)) for row in result.fetchall()])
        elif as_csv or output == "csv":
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(_inert, names))
            while rows := result.fetchmany(10_000):
                writer.writerows(map(_inert, row) for row in rows)
        else:
            say_table(names, result.fetchmany(_TABLE_ROWS))
            if result.fetchone():
                warn(f"These are the first {_TABLE_ROWS} rows. --csv and --json print all.")


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(value: Any) -> Any:
    """Text that a spreadsheet won't run as a formula. A bare id or handle can't call anything, so it stays."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if re.match(r"\s*[=+@-]", text) and not re.fullmatch(r"[@-][\w.-]+", text) else text
