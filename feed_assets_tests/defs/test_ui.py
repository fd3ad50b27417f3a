"""An operator who never uses the CLI, in real Chromium. Screenshots go to FEED_SCREENSHOTS, else the test's folder."""

import os
import re
import shutil
import signal
import socket
import time
from pathlib import Path

import dagster as dg
import duckdb
import pytest
from playwright.sync_api import expect, sync_playwright

from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES, write_video

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SCREENSHOTS = os.environ.get("FEED_SCREENSHOTS", ".")
JOBS = "/locations/feed_assets.definitions/jobs"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium isn't installed")


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.fixture
def page(feed, archive, youtube, tmp_path):
    feed("run", archive)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (tmp_path / "ui.log").open("w") as log:
        server = feed.start("ui", "--port", port, stdout=log, start_new_session=True)
    try:
        until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            page = browser.new_page(base_url=f"http://127.0.0.1:{port}", viewport={"width": 1500, "height": 850})
            page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
            page.set_default_timeout(120_000)
            expect.set_options(timeout=120_000)
            yield page
            photograph(page, "last")
    finally:
        server.send_signal(signal.SIGINT)
        server.wait(120)


def photograph(page, name):
    page.wait_for_timeout(1500)
    page.screenshot(path=Path(SCREENSHOTS, f"{name}.png"))


def launch_job(page, job, op, config):
    page.goto(f"{JOBS}/{job}/playground")
    editor = page.locator(".CodeMirror").first
    editor.wait_for()
    editor.evaluate("(node, text) => node.CodeMirror.setValue(text)", f"ops: {{{op}: {{config: {config}}}}}")
    page.get_by_role("button", name="Launch Run").click()
    expect(page.get_by_text("RUN_SUCCESS")).to_be_visible()


def test_an_operator_adds_overrides_materializes_and_backfills(feed, archive, youtube, page):
    shop = youtube.add("Nature", PAN_TITLES)
    youtube.add("Crumb", BREAD_TITLES)
    instance = dg.DagsterInstance.from_config(str(feed.root / "dagster"))

    def transcript_count():
        return feed.value("select count(*) from transcripts")

    def is_idle():
        return all(run.is_finished for run in instance.get_runs())

    launch_job(page, "add_source", "register_source", {"ref": "@nature", "expect": "cell biology research"})
    until(lambda: feed.column("select verdict from current_verdicts") == ["NO_GO"] and is_idle())
    page.goto(f"/assets/preflight_verdicts?view=partitions&partition={shop.id}")
    expect(page.get_by_text("don't fit the expectation").first).to_be_visible()
    photograph(page, "verdict")
    page.goto("/assets/transcripts?view=partitions")
    expect(page.get_by_text("Failed (1)")).to_be_visible()

    launch_job(
        page, "override_verdict", "record_verdict", {"channel": "@nature", "verdict": "GO", "reason": "We want pans"}
    )
    page.goto(f"{JOBS}/update_channel")
    page.get_by_role("button", name=re.compile("Materialize all")).click()
    page.get_by_text(re.compile("^Select a partition")).click()
    page.locator("label").filter(has_text=shop.id).click()
    page.get_by_text(re.compile("Launch runs to materialize")).click()
    page.get_by_role("button", name="Launch 1 run").click()
    until(lambda: transcript_count() == 7 and is_idle())

    for folder, channel_id in (("baking", "UCbaking" + "_" * 16), ("cycling", "UCcycling" + "_" * 15)):
        write_video(
            archive / folder, f"{folder[:6]}00009", "More", [f"More on {folder}, {n}." for n in range(3000)], channel_id
        )
    with duckdb.connect(feed.root / "feed.duckdb", read_only=True) as analyst:
        page.goto(f"{JOBS}/update_channel")
        page.get_by_role("button", name=re.compile("Materialize all")).click()
        page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
        page.get_by_role("button", name="Launch backfill").click()
        until(lambda: [b.status.name for b in instance.get_backfills()] == ["COMPLETED_SUCCESS"])
        assert analyst.execute("select count(*) from transcripts").fetchall() == [(7,)]

    runs = [
        r
        for r in instance.get_run_records()
        if "dagster/backfill" in r.dagster_run.tags and "dagster/partition" in r.dagster_run.tags
    ]
    assert len(runs) == 3
    assert sorted(run.start_time for run in runs)[1] < min(run.end_time for run in runs)
    assert transcript_count() == 9
    assert feed.search("more on cycling")[0].video_id == "cyclin00009"
    page.goto("/assets/lancedb_index?view=lineage&lineageScope=upstream&lineageDepth=1")
    page.get_by_text("Hide navigation").click()
    expect(page.get_by_text("100% filled")).to_have_count(4)
    photograph(page, "assets")
