import os
import signal
import threading

import duckdb
import pytest

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import running
from feed_assets.engine.runner import run_in_order
from feed_assets.engine.stage import Outcome, Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.store.tables.transcripts import QUARANTINE


def press_ctrl_c_during_a_query(*_):
    # With one thread, as closing would wait for another to finish its part of the query.
    with duckdb.connect(config={"threads": 1}) as connection:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        connection.execute("select sum(hash(n)) from range(3_000_000_000) numbers(n)")


class Shouting(Stage):
    name, tables = "shouting", (QUARANTINE,)

    def __init__(self):
        self.seen = []

    def inputs(self, workspace):
        return "select video_id as item_id, channel_id, title as input_hash, title from videos"

    def process(self, run, items):
        for item in items:
            self.seen.append(title := item.row["title"])
            if title == "stop":
                raise Halt(FaultKind.CAP_REACHED, "no money")
            if title == "slow":
                press_ctrl_c_during_a_query()
            yield Outcome(item, {QUARANTINE: [{"video_id": item.item_id, "reason": title.upper()}]})


@pytest.fixture
def update(feed):
    def update(**titles):
        stage = Shouting()
        with running(Workspace(feed.root), ["c"]) as run:
            with run.store.transaction() as db:
                db.execute("delete from videos; delete from channels; insert into channels (channel_id) values ('c')")
                for video_id, title in titles.items():
                    db.execute(
                        "insert into videos (video_id, channel_id, title) values ($i, 'c', $t)", i=video_id, t=title
                    )
            ((_, report),) = run_in_order(run, {stage.name: stage}, {stage.name})
            return stage.seen, report

    return update


def test_work_is_the_difference(feed, update):
    update(a="one", b="two", c="three")
    seen, report = update(a="one", b="changed", d="new")

    assert seen == ["changed", "new"]
    assert dict(report.counts["c"]) == {"new": 2, "unchanged": 1}
    assert feed.column("select reason from quarantine order by video_id") == ["ONE", "CHANGED", "NEW"]


def test_one_bad_item_never_stops_the_rest(feed, update):
    update(a="one", b=None, c="three")

    assert feed.column("select reason from quarantine order by video_id") == ["ONE", "THREE"]
    assert feed.column("select video_id from failures") == ["b"]
    status, reason = feed.status("shouting")
    assert (status, reason.startswith("2 of 3 known videos done, 1 failed: AttributeError")) == ("partial", True)


def test_ctrl_c_during_a_query_stops_the_run_and_fails_no_item(feed, update):
    with pytest.raises(KeyboardInterrupt):
        update(a="slow", b="two")

    assert feed.column("from failures") == []


def test_ctrl_c_during_a_query_ends_any_command_quietly(feed, monkeypatch):
    monkeypatch.setattr("feed_assets.operations.backups.backup.back_up", press_ctrl_c_during_a_query)

    assert feed("backup", status=130).err == ""


def test_a_halt_keeps_what_was_done_and_says_why(feed, update):
    update(a="one", b="stop", c="three")
    assert feed.status("shouting") == ("partial", "1 of 3 known videos done, 2 waiting: no money")

    assert update(a="one", b="go", c="three")[0] == ["go", "three"]
    assert (feed.status("shouting")[0], feed.column("from failures")) == ("complete", [])
