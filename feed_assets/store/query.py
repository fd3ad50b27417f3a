"""SQL from people and agents: one statement, read-only, with no reach into files."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import duckdb

from feed_assets.core.errors import FeedError
from feed_assets.store.database import Store
from feed_assets.store.session import Session

_TOKEN = re.compile(rb"\w+|\S")
_EXPLAIN_OPTIONS = frozenset({b"analyze", b"analyse", b"format", b"verbose"})


@contextmanager
def guarded(store: Store, sql: str, timeout_s: float | None = None) -> Iterator[Session]:
    """A session in which to run this query. DuckDB's errors come out as `FeedError`."""
    with store.published() as db:
        timer = threading.Timer(timeout_s or 0, db.connection.interrupt)
        try:
            if not _only_reads(db, sql):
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


def distinct_names(given: list[str]) -> list[str]:
    """Columns' names for JSON or a data frame, which can't repeat one: a second `name` becomes `name_1`."""
    names: list[str] = []
    for name in given:
        numbered = (f"{name}_{number}" for number in count(1))
        names.append(next(n for n in numbered if n not in given + names) if name in names else name)
    return names


def _only_reads(db: Session, sql: str) -> bool:
    """`explain analyze` runs the statement that it explains, so that one must only read too."""
    kinds = [statement.type.name for statement in db.connection.extract_statements(sql)]
    if kinds == ["EXPLAIN"]:
        kinds = [statement.type.name for statement in db.connection.extract_statements(_explained(sql))]
    return kinds == ["SELECT"]


def _explained(sql: str) -> str:
    """What follows `explain` and its options. DuckDB gives the places of tokens in bytes."""
    text = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind.name != "comment"]
    words = [b"".join(_TOKEN.findall(text, start, start + 10)[:1]).lower() for start in starts]
    place = words.index(b"explain") + 1
    while words[place] in _EXPLAIN_OPTIONS:
        place += 1
    if words[place] == b"(" and words[place + 1] in _EXPLAIN_OPTIONS:
        place = words.index(b")", place) + 1
    return text[starts[place] :].decode()
