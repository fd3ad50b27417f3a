"""An operator in real Chromium. A server is slow to start, so one story goes through it all, with one restart."""

import re
import threading
import time
from pathlib import Path

import dagster as dg
import duckdb
from playwright.sync_api import expect

from feed_assets_tests.browser import needs_chromium, open_page, photograph
from feed_assets_tests.defs.scenes import four_channels, write_manuals_example
from feed_assets_tests.defs.ui_server import serving, until
from feed_assets_tests.stand_ins.youtube import Video

JOBS = "/locations/feed_assets.definitions/jobs"


def launch_backfill(page, history):
    count = len(history.instance.get_backfills())
    page.get_by_role("button", name=re.compile("Materialize all")).click()
    page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
    page.get_by_role("button", name="Launch backfill").click()
    until(lambda: len(history.instance.get_backfills()) > count)
    return history.instance.get_backfills()[0].backfill_id


def runs(history, tag, value):
    return history.instance.get_runs(dg.RunsFilter(tags={f"dagster/{tag}": value}))


def statuses(history, tag, value):
    return sorted(run.status.value for run in runs(history, tag, value))


@needs_chromium
def test_an_operators_day(feed, youtube, embeddings, without_dagster, without_waits, history, port):
    scene = four_channels(youtube)
    feed("run", scene.healthy.handle, scene.failing.handle, status=1)
    feed("run", scene.refused.handle, "--expect", "cell biology research", status=1)
    feed("run", scene.cut_short.handle, "--top-n", 2, status=1)

    with open_page(1500, base_url=f"http://127.0.0.1:{port}") as page:
        with serving(feed, port, "--definitions", write_manuals_example()):
            assert "running already" in feed("ui", "--port", port + 1, status=2).err
            backfills_four_channels_in_one_run(page, history, scene)
            reads_the_verdict_and_overrides_it(page, feed, history, scene)
            executes_a_check_alone(page, history, scene)
            page.goto("/assets/words_by_channel?view=lineage&lineageScope=upstream&lineageDepth=2")
            expect(page.get_by_text("raw_observations").first).to_be_visible()
            page.goto("/locations/feed_assets.definitions/schedules/new_uploads")
            page.get_by_role("checkbox").first.dispatch_event("click")
            until(lambda: _schedule_state(history))
            backfill_id = starts_a_backfill_that_hangs(page, youtube, history)

        assert statuses(history, "backfill", backfill_id) == ["STARTED"]
        scene.cut_short.faults.clear()
        scene.healthy.videos.insert(0, Video("newupload01", "Shaping a baguette"))
        _pretend_it_was_switched_on_days_ago(history)
        with serving(feed, port) as server, duckdb.connect(feed.root / "feed.duckdb", read_only=True):
            page.goto(f"/runs/{runs(history, 'backfill', backfill_id)[0].run_id}")
            expect(page.get_by_text("Its process died")).to_be_visible()
            until(lambda: statuses(history, "schedule_name", "new_uploads") == ["FAILURE", *["SUCCESS"] * 3])
            assert feed.search("shaping a baguette")[0].video_id == "newupload01"
            assert history.instance.get_backfill(backfill_id).status.value == "COMPLETED_FAILED"
            page.goto("/runs")
            expect(page.get_by_text(f"partition: {history.keys[scene.cut_short.id]}").first).to_be_visible()
            photograph(page, "runs")
            server.terminate()
            assert server.wait(120) == 0
    assert "DEBUG" not in Path("ui.log").read_text()


def backfills_four_channels_in_one_run(page, history, scene):
    page.goto("/asset-groups")
    backfill_id = launch_backfill(page, history)
    until(lambda: history.instance.get_backfill(backfill_id).status.value == "COMPLETED_FAILED")
    (run,) = runs(history, "backfill", backfill_id)
    assert history.shown("related_videos")["dagster/row_count"] > 0

    page.goto(f"/runs/b/{backfill_id}")
    expect(page.get_by_text("lancedb_index").first).to_be_visible()
    photograph(page, "backfill")
    page.goto(f"/runs/{run.run_id}")
    expect(page.get_by_text(re.compile("Rye Society .* 500 .* retry_failures")).last).to_be_visible()
    page.goto("/assets/transcripts?view=partitions")
    for count in ("Failed (3)", "Materialized (1)"):
        expect(page.get_by_text(count)).to_be_visible()
    page.get_by_placeholder("Filter by name").fill("crumb")
    expect(page.get_by_text("Materialized (1)")).to_be_visible()
    photograph(page, "partitions")
    assert [history.colour("transcripts", channel.id) for channel in scene] == ["green", "red", "red", "red"]
    page.goto("/assets/relevance?view=partitions")
    expect(page.get_by_text("Missing (4)")).to_be_visible()


def reads_the_verdict_and_overrides_it(page, feed, history, scene):
    page.goto(f"/assets/preflight_verdicts?view=partitions&partition={history.keys[scene.refused.id]}")
    expect(page.get_by_text("don't fit the expectation").first).to_be_visible()

    page.goto(f"{JOBS}/override_verdict/playground")
    editor = page.locator(".CodeMirror").first
    config = "ops: {record_verdict: {config: {channel: Nature, verdict: GO, reason: We want pans}}}"
    editor.evaluate("(node, text) => node.CodeMirror.setValue(text)", config)
    page.get_by_role("button", name="Launch Run").click()
    expect(page.get_by_text("RUN_SUCCESS")).to_be_visible()
    photograph(page, "override")
    until(lambda: statuses(history, "sensor_name", "new_channels") == ["SUCCESS"])
    assert history.colour("lancedb_index", scene.refused.id) == "green"
    assert feed.value(f"select count(*) from transcripts where channel_id = '{scene.refused.id}'") == 4


def executes_a_check_alone(page, history, scene):
    count = history.instance.get_runs_count()
    page.goto("/assets/caption_tracks?view=checks")
    page.get_by_role("button", name=re.compile("Execute all")).click()
    until(lambda: history.instance.get_runs_count() > count and history.instance.get_runs(limit=1)[0].is_finished)
    assert history.instance.get_runs(limit=1)[0].is_success
    page.reload()
    expect(page.get_by_text(scene.failing.videos[0].title).first).to_be_visible()
    photograph(page, "check")


def starts_a_backfill_that_hangs(page, youtube, history):
    earlier, is_stalled = youtube.intercept, threading.Event()

    def stall(*_):
        youtube.intercept = earlier
        is_stalled.set()
        threading.Event().wait(60)

    youtube.intercept = stall
    page.goto(f"{JOBS}/update_channel")
    backfill_id = launch_backfill(page, history)
    until(is_stalled.is_set)
    return backfill_id


def _schedule_state(history):
    states = history.instance.all_instigator_state()
    return next((state for state in states if state.instigator_name == "new_uploads" and state.is_running), None)


def _pretend_it_was_switched_on_days_ago(history):
    """The daemon then fires the tick that it missed."""
    state = _schedule_state(history)
    data = state.instigator_data._replace(start_timestamp=time.time() - 2 * 86400, last_iteration_timestamp=None)
    history.instance.update_instigator_state(state.with_data(data))
