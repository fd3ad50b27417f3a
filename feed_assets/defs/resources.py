import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
from dagster_duckdb import DuckDBResource
from pydantic import Field

from feed_assets.core.errors import FeedError
from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace

_IN_WAREHOUSE = Path("private", "pipeline.duckdb")
DEFAULT_DATABASE = str("warehouse" / _IN_WAREHOUSE)


def located_database() -> str:
    return str((os.environ.get("FEED_WAREHOUSE") or "warehouse") / _IN_WAREHOUSE)


class WarehouseResource(DuckDBResource):
    """The database that runs write. A connection is one transaction, which takes its turn with theirs.

    What it commits reaches the analysts' copy.
    """

    database: str = Field(default=DEFAULT_DATABASE, description="The private/pipeline.duckdb file of a warehouse")

    def workspace(self) -> Workspace:
        path = Path(self.database)
        if path.parts[-2:] != _IN_WAREHOUSE.parts:
            raise FeedError(f"`database` must be a warehouse's {_IN_WAREHOUSE}, and {path} is not")
        # By default it is the one that `feed` would use, which .env may name.
        return Workspace.locate(None if self.database == DEFAULT_DATABASE else path.parents[1])

    @contextmanager
    def get_connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        workspace = self.workspace()
        with closing(workspace.store), running(workspace), workspace.store.transaction() as db:
            for name, value in self.connection_config.items():
                db.connection.execute(f"set {name} = ?", [value])
            workspace.store.note_change()
            yield db.connection
