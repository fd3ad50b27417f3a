"""A stage is no more complete than what it reads, and only trouble is an alarm."""

import pytest

from feed_assets.engine.stage import TROUBLE
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")
LATER_STAGES = ("transcripts", "passages", "lancedb_index", "entities")


def progress(feed, stage):
    return feed.rows(f"select status, reason_code from completeness where stage = '{stage}'")[0]


def alarms(feed):
    return TROUBLE.intersection(feed.column("select reason_code from completeness"))


def test_a_listing_that_failed_half_way_leaves_later_stages_partial(feed, youtube):
    feed.configure(youtube={"enrich": False})
    channel = youtube.add("Crumb", [f"Loaf number {number}" for number in range(48)], faults={1: 500})

    feed("run", "@crumb", "--top-n", 2, status=1)

    assert progress(feed, "catalogue_snapshots") == ("partial", "listing_short")
    for stage in LATER_STAGES:
        assert progress(feed, stage) == ("partial", "input_incomplete")
        assert "30 of about 48" in feed.status(stage)[1]

    channel.faults.clear()
    feed("run")
    assert {progress(feed, stage) for stage in LATER_STAGES} == {("complete", "all_done")}


def test_stages_that_were_not_run_learn_of_an_earlier_ones_trouble(feed, youtube):
    channel = youtube.add("Crumb", BREAD_TITLES)
    feed("run", "@crumb")
    channel.faults[0] = "no_list"

    feed("preflight", "@crumb", status=1)

    assert progress(feed, "lancedb_index") == ("partial", "input_incomplete")


def test_a_video_that_cannot_be_had_is_counted_and_is_no_alarm(feed, youtube):
    youtube.add("Crumb", BREAD_TITLES).videos[0].refusal = "members"

    feed("run", "@crumb")

    assert progress(feed, "transcripts") == ("partial", "unavailable")
    assert progress(feed, "lancedb_index") == ("partial", "input_limited")
    assert not alarms(feed)


def test_a_folder_is_not_the_whole_channel_and_is_no_alarm(feed, archive):
    feed("run", archive / "baking")

    assert progress(feed, "catalogue_snapshots") == ("partial", "not_asked_for")
    assert progress(feed, "lancedb_index") == ("complete", "all_done")
    assert not alarms(feed)


def test_a_failure_is_named_with_its_cause_in_each_stage_that_it_reaches(feed, archive):
    (archive / "baking" / "_oven000002.en.vtt").write_text("WEBVTT\n\n00:00 --> nonsense\n")

    feed("run", archive / "baking", status=1)

    assert progress(feed, "catalogue_snapshots") == ("partial", "failed")
    assert progress(feed, "transcripts") == progress(feed, "lancedb_index") == ("partial", "input_incomplete")
    assert "_oven000002" in feed.status("lancedb_index")[1]
