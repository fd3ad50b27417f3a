"""The throttle and the hourly allowance."""

import signal
import time
from itertools import pairwise

import pytest

from feed_assets.engine.stage import Wait
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.youtube import pace
from feed_assets.sources.youtube.pace import Allowance


def titles(count):
    return [f"Baking bread, part {number}" for number in range(count)]


class Clock:
    """Stands in for the `time` module. Only sleeping moves it."""

    def __init__(self):
        self.now = 1e9

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pace, "time", clock := Clock())
    return clock


def visit(allowance, clock, seconds=3):
    with allowance.visiting(allowance.take_when_free()):
        started = clock.now
        clock.sleep(seconds)
    return started


def test_every_request_waits_for_its_turn(feed, youtube, embeddings, without_dagster, clock):
    feed.configure(youtube={"requests_per_second": 0.5, "concurrency": 1})
    youtube.add("Crumb", titles(3))
    arrivals = []
    youtube.intercept = lambda request, reply: arrivals.append(clock.now)

    feed("run", "@crumb")

    assert len(youtube.asked("timedtext")) == 3
    assert {later - earlier for earlier, later in pairwise(arrivals)} == {2}


def test_by_default_no_hour_holds_more_than_youtube_allows_and_the_forecast_knows(feed, clock):
    allowance = Allowance(Workspace(feed.root))
    start, expected_s = clock.now, allowance.expected_seconds(700, requests_each=3)

    starts = [visit(allowance, clock) for _ in range(700)]

    assert starts[250] == start + 750
    assert min(later - earlier for earlier, later in zip(starts, starts[299:], strict=False)) > 3600
    assert clock.now - start == pytest.approx(expected_s)


def test_runs_share_the_hour_and_a_visit_that_never_ended_counts(feed, youtube, clock):
    feed.configure(youtube={"videos_per_hour": 2})
    one, other = (Allowance(Workspace.locate(feed.root)) for _ in range(2))
    visit(one, clock, seconds=10)
    other.take()
    clock.sleep(600)

    assert one.take().seconds == other.take().seconds == 3000
    clock.sleep(3000)
    assert not isinstance(one.take(), Wait)


def test_a_clock_that_is_set_back_causes_no_long_wait(feed, youtube, clock):
    feed.configure(youtube={"videos_per_hour": 1})
    allowance = Allowance(Workspace.locate(feed.root))
    visit(allowance, clock)
    clock.sleep(-86400)
    assert not isinstance(allowance.take(), Wait)


def test_preflight_gives_the_time_that_is_left(feed, youtube, embeddings, without_dagster, clock):
    youtube.add("Crumb", titles(25))
    feed.configure(youtube={"requests_per_second": 1, "videos_per_hour": 10})
    assert "Time: about 2 h 0 min" in feed("preflight", "@crumb").out
    assert feed("preflight", "@crumb", "--top-n", 10, "--json").json[0]["fetching_s"] == 30

    youtube.add("Crust", titles(10))
    assert "Time for those: about 1 h 1 min" in feed("preflight", "@crumb", "@crust", "--top-n", 10).out

    feed("run", "@crumb", "--top-n", 6)
    clock.sleep(3600)

    assert feed("preflight", "@crumb", "--top-n", 10, "--json").json[0]["fetching_s"] == 12


def test_fifty_videos_at_ten_an_hour_finish_in_one_command_unrefused(feed, youtube, embeddings):
    youtube.add("Crumb", titles(50))
    youtube.allowance, youtube.hour_s = 10, 5
    feed.configure(youtube={"videos_per_hour": 10, "hour_s": 5})

    feed("run", "@crumb")

    assert (youtube.refused_count, len(youtube.asked("player"))) == (0, 50)
    assert feed.value("select count(*) from transcripts") == 50
    assert feed.status("video_details")[0] == feed.status("lancedb_index")[0] == "complete"


@pytest.mark.parametrize(("stop", "enriches"), [(signal.SIGINT, True), (signal.SIGKILL, False)])
def test_the_first_videos_can_be_searched_during_a_wait_and_stopping_loses_nothing(
    feed, youtube, embeddings, stop, enriches
):
    channel = youtube.add("Crumb", titles(5))
    feed.configure(youtube={"videos_per_hour": 3, "enrich": enriches})
    with feed.start("run", "@crumb") as process:
        try:
            waiting = next(line for line in process.stdout if "are used up" in line)
            assert "h " in waiting
            wait_for(lambda: feed.value("select count(*) from transcripts") == 3)
            found = {hit.video_id for hit in feed.search("today we talk", mode="keyword")}
            assert found == {video.id for video in channel.videos[:3]}
            assert feed.status("lancedb_index")[0] == "partial"
        finally:
            process.send_signal(stop)

    feed.configure(youtube={"videos_per_hour": 5})
    feed("run")

    assert (len(youtube.asked("player")), feed.value("select count(*) from transcripts")) == (5, 5)
    assert feed.status("lancedb_index")[0] == "complete"


def wait_for(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")
