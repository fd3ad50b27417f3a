"""SQL from people and agents: one statement, read-only, with no reach into files."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from feed_assets.errors import FeedError
from feed_assets.store.database import Store


@contextmanager
def run_query(store: Store, sql: str, timeout_s: float | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    with store.published() as db:
        timer = threading.Timer(timeout_s or 0, db.connection.interrupt)
        try:
            statements = db.connection.extract_statements(sql)
            if [s.type.name for s in statements] not in (["SELECT"], ["EXPLAIN"]):
                raise FeedError("Give one query that only reads, such as: select * from videos")
            if timeout_s:
                timer.start()
            yield db.connection.execute(sql)
        except duckdb.InterruptException as error:
            raise FeedError(f"The query was stopped after {timeout_s} seconds") from error
        except duckdb.Error as error:
            raise FeedError(str(error)) from error
        finally:
            timer.cancel()
