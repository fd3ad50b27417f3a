"""Sources that don't exist, or that YouTube refuses to list, and listings that are stopped."""

import os
import threading

import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.sources import list_unlisted
from feed_assets.sources.registry import registered
from feed_assets.stages.catalogue.refresh import refresh
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "embeddings")


@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize(
    ("ref", "kind"),
    [("hello_world", "video"), ("@nobody", "channel"), (f"UC{'x' * 22}", "channel"), ("PLnothing123456", "playlist")],
)
def test_what_does_not_exist_is_not_left_registered(feed, youtube, ref, kind, has_key):
    if has_key:
        os.environ["YOUTUBE_API_KEY"] = "data-api-test-key"

    assert f"YouTube has no such {kind}: {ref}" in feed("run", ref, status=1).err

    assert feed.rows("from sources") == feed.rows("from failures") == feed.rows("from catalogue_snapshots") == []


def test_an_empty_folder_is_not_left_registered(feed, tmp_path):
    (tmp_path / "empty").mkdir()
    assert feed("run", "empty", status=None).status != 0
    assert feed.rows("from sources") == feed.rows("from failures") == []


def test_a_private_video_is_not_taken_for_one_that_does_not_exist(feed, youtube):
    (video,) = youtube.add("Crumb", BREAD_TITLES[:1]).videos
    video.refusal = "private"

    assert "Private video" in feed("run", video.id, status=None).err

    video.refusal = None
    feed("run")
    assert feed.column("select video_id from transcripts") == [video.id]


def test_a_handle_added_during_a_block_is_shown_and_listed_later(feed, youtube):
    channel = youtube.add("Crumb", BREAD_TITLES)
    youtube.is_blocking = True
    feed("run", "@crumb", status=1)
    assert feed.rows("select ref, fault, contains(reason, '429') from unlisted_sources") == [
        ("@crumb", "blocked", True)
    ]
    youtube.is_blocking = False

    with running(Workspace.locate(feed.root)) as run:
        assert list_unlisted(run) == []
        with run.store.transaction() as db:
            db.execute("update catalogue_snapshots set observed_at = observed_at - interval 11 minutes")
        assert list_unlisted(run) == [channel.id]

    assert feed.rows("from unlisted_sources") == feed.rows("from failures") == []


def test_a_backfill_lists_a_playlist_once_but_again_after_a_refusal(feed, youtube):
    channel = youtube.add("Crumb", BREAD_TITLES)
    youtube.playlists["PLbread12345678"] = ([video.id for video in channel.videos], len(channel.videos))
    feed("run", "PLbread12345678")

    def requests_of_a_run():
        youtube.requests.clear()
        with running(Workspace.locate(feed.root), budget_id="one backfill") as run:
            with run.store.transaction() as db:
                sources = registered(db)
            refresh(run, sources)
        return len(youtube.requests)

    youtube.is_blocking = True
    assert requests_of_a_run() > 0
    youtube.is_blocking = False
    assert requests_of_a_run() > 0
    assert requests_of_a_run() == 0
    assert feed.rows("from failures") == []


def test_a_listing_that_is_killed_is_not_complete_and_resumes_where_it_was(feed, youtube):
    youtube.add("Crumb", [f"Baking bread, part {number}" for number in range(200)])
    reached, killed = threading.Event(), threading.Event()

    def stall(request, reply):
        if len(youtube.asked("browse")) == 4:
            reached.set()
            killed.wait(60)

    youtube.intercept = stall
    with feed.start("preflight", "@crumb") as process:
        try:
            assert reached.wait(120)
        finally:
            process.kill()
            killed.set()
    with running(Workspace.locate(feed.root)) as run, run.store.transaction() as db:
        assert db.rows("select status, ended_by from catalogue_snapshots") == [
            {"status": "partial", "ended_by": "interrupted"}
        ]
        assert db.value("select count(*) from videos") == 120
    youtube.intercept = lambda request, reply: None
    youtube.requests.clear()

    feed("preflight", "@crumb")

    assert feed.rows("select status, video_count from latest_snapshots") == [("complete", 200)]
    assert len(youtube.asked("browse")) == 3
