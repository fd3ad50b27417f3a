"""`PooledEventLog` leans on Dagster's internals. These fail when those change."""

import inspect
import threading

import dagster as dg
import sqlalchemy

from feed_assets.defs.event_log import PooledEventLog
from feed_assets.defs.launch import open_instance
from feed_assets.engine.workspace import Workspace


def test_dagster_still_has_what_the_event_log_overrides():
    (stock,) = PooledEventLog.__bases__
    for name in ("_connect", "has_table", "watch", "end_watch", "dispose"):
        own, theirs = (inspect.signature(getattr(kind, name)).parameters for kind in (PooledEventLog, stock))
        assert list(own) == list(theirs), name


def test_events_are_stored_through_one_engine_and_reach_a_watcher(feed):
    with open_instance(Workspace(feed.root)) as instance:
        run = instance.add_run(dg.DagsterRun("job"))
        statements, arrived = [], threading.Event()
        sqlalchemy.event.listen(
            instance.event_log_storage._engine, "before_cursor_execute", lambda *call: statements.append(call[2])
        )
        instance.watch_event_logs(run.run_id, None, lambda *_: arrived.set())

        instance.report_engine_event("a note", run)

        assert any(statement.startswith("INSERT INTO event_logs") for statement in statements)
        assert arrived.wait(60)
