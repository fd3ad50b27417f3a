"""SQL from people and agents: one statement, read-only, with no reach into files."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from feed_assets.core.errors import FeedError
from feed_assets.store.database import Store
from feed_assets.store.session import Session


@contextmanager
def guarded(store: Store, sql: str, timeout_s: float | None = None) -> Iterator[Session]:
    """A session in which to run this query. DuckDB's errors come out as `FeedError`."""
    with store.published() as db:
        timer = threading.Timer(timeout_s or 0, db.connection.interrupt)
        try:
            if [s.type.name for s in db.connection.extract_statements(sql)] not in (["SELECT"], ["EXPLAIN"]):
                raise FeedError("Give one query that only reads, such as: select * from videos")
            if timeout_s:
                timer.start()
            yield db
        except duckdb.InterruptException as error:
            raise FeedError(f"The query was stopped after {timeout_s} seconds") from error
        except duckdb.Error as error:
            raise FeedError(str(error)) from error
        finally:
            timer.cancel()
