"""A slow stage hands over, so that later stages run and analysts see results while it goes on."""

from typing import ClassVar

import pytest

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.values import now
from feed_assets.engine import turns
from feed_assets.engine.run import running
from feed_assets.engine.runner import run_in_order
from feed_assets.engine.stage import Outcome, Stage, Wait
from feed_assets.engine.workspace import Workspace

VIDEOS = "select video_id as item_id, channel_id, '' as input_hash from videos"


class Slow(Stage):
    name, tables, is_slow = "slow", (), True

    def __init__(self, feed, waits_before=None):
        self._feed, self._waits_before = feed, waits_before
        self.published = {}

    def inputs(self, workspace):
        return VIDEOS

    def expected_seconds(self, workspace, channel_ids):
        return 7200

    def process(self, run, items):
        for item in items:
            if item.item_id == self._waits_before:
                yield Wait(0.01, "the allowance is used up")
            if (self._feed.root / "feed.duckdb").exists():
                self.published[item.item_id] = self._feed.rows("select stage, status, done_count from completeness")
            yield Outcome(item)


class Later(Stage):
    name, tables, deps = "later", (), ("slow",)
    limit: ClassVar = None

    def __init__(self):
        self.batches = []

    def inputs(self, workspace):
        return VIDEOS

    def within_run_limit(self, run, items):
        return items[: self.limit]

    def process(self, run, items):
        self.batches.append("".join(item.item_id for item in items))
        return map(self.outcome, items)

    def outcome(self, item):
        return Outcome(item)


def run_both(feed, slow, later):
    with running(Workspace(feed.root), ["c"]) as run:
        with run.store.transaction() as db:
            db.execute("insert into channels (channel_id) values ('c')")
            db.execute("insert into videos (video_id, channel_id) select unnest(['a', 'b', 'c', 'd']), 'c'")
        graph = {"slow": slow, "later": later}
        return {stage.name: report for stage, report in run_in_order(run, graph, graph)}


@pytest.fixture
def always_due(monkeypatch):
    monkeypatch.setattr(turns, "FIRST_HAND_OVER_S", 0)


def test_what_is_done_is_passed_on_and_published_before_a_wait(feed):
    slow, later = Slow(feed, waits_before="c"), Later()

    reports = run_both(feed, slow, later)

    assert later.batches == ["ab", "cd"]
    assert sorted(slow.published["c"]) == [("later", "partial", 2), ("slow", "in_progress", 2)]
    assert feed.status("slow")[0] == feed.status("later")[0] == "complete"
    assert dict(reports["later"].counts["c"]) == {"new": 4, "unchanged": 0}


def test_a_stage_that_never_waits_hands_over_by_the_clock(feed, always_due):
    later = Later()
    run_both(feed, Slow(feed), later)
    assert later.batches == list("abcd")


def test_a_failed_item_is_tried_once_a_run(feed, always_due):
    later = Later()
    later.outcome = lambda item: Outcome.failed(item, FaultKind.FAILED, "no", retry_at=now())

    reports = run_both(feed, Slow(feed), later)

    assert later.batches == list("abcd")
    assert reports["later"].counts["c"]["failed"] == 4


def test_a_run_limit_covers_all_turns(feed, always_due):
    later = Later()
    later.limit = 2

    reports = run_both(feed, Slow(feed), later)

    assert later.batches == list("ab")
    assert reports["later"].halt.reason == "2 videos are left for later runs"


def test_a_stage_that_halts_waits_for_its_last_turn(feed, always_due):
    def halt(item):
        raise Halt(FaultKind.OUTAGE, "it is down")

    later = Later()
    later.outcome = halt

    run_both(feed, Slow(feed), later)

    assert later.batches == ["a", "abcd"]
    assert (feed.status("slow")[0], feed.status("later")[0]) == ("complete", "blocked")
