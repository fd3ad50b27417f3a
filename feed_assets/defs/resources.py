import json
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from dagster_duckdb import DuckDBResource
from pydantic import Field

from feed_assets.engine.workspace import Workspace


class WarehouseResource(DuckDBResource):
    """The warehouse. Its connections take the writer's lock, so overlapping runs wait their turn."""

    database: str = Field(default="", description="The warehouse folder; blank is FEED_WAREHOUSE, else ./warehouse")
    settings_file: str = Field(default="", description="Blank is FEED_CONFIG, else ./feed.yaml")
    overrides: str = Field(default="{}", description="Settings to replace for this run, as JSON")

    def workspace(self) -> Workspace:
        located = Workspace.locate(self.database, self.settings_file)
        return Workspace(located.root, located.config, json.loads(self.overrides))

    @contextmanager
    def get_connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        store = self.workspace().store
        with store.transaction() as db:
            store.note_change()
            yield db.connection
