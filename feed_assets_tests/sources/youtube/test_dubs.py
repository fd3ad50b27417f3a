"""Format version 1 took the captions of automatic dubs for the original's."""

from importlib.resources import files

import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets_tests.faults.injection import failing
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")


def upgrade(feed, youtube, *statements):
    migration = files("feed_assets.store") / "migrations" / "2_recheck_dubs.sql"
    with running(Workspace(feed.root)) as run, run.store.transaction() as db:
        db.execute(";".join([*statements, migration.read_text()]))
    youtube.requests.clear()


def texts(feed):
    return dict(feed.rows("select video_id, text from transcripts"))


@pytest.fixture
def videos(feed, youtube):
    videos = youtube.add("Crumb", BREAD_TITLES[:4]).videos
    for video in videos:
        video.captions = {"a.en": ["as first fetched"]}
    feed("run", "@crumb", "--expect", "home bread baking")
    for video in videos:
        video.dubs, video.spoken, video.captions = ("ar", "en"), "ko", {"a.ko": ["안녕하세요"]}
    return videos


def test_only_a_dub_is_replaced_and_only_once(feed, youtube, videos):
    dubbed, silent, original, plain = videos
    silent.captions = {}
    original.dubs, original.spoken, original.captions = ("ar",), "en", {"a.en": ["recognised anew"]}
    listed = f"update video_observations set caption_languages = ['ar', 'en'] where video_id <> '{plain.id}'"
    upgrade(feed, youtube, listed)

    feed("run")

    assert len(youtube.asked("/watch")) == 3
    assert texts(feed) == {dubbed.id: "안녕하세요", original.id: "as first fetched", plain.id: "as first fetched"}
    assert feed.value(f"select state from transcript_coverage where video_id = '{silent.id}'") == "captionless"
    youtube.requests.clear()
    feed("run")
    assert not youtube.asked("/watch")


def test_a_refused_check_keeps_the_transcript_and_buys_nothing(feed, youtube, videos, apify):
    feed.configure(transcripts={"providers": ["apify", "yt-dlp"]})
    upgrade(feed, youtube, "update video_observations set caption_languages = null")

    with failing(youtube, lambda request: "timedtext" in request.path, "429"):
        feed("run", status=1)
    assert set(texts(feed).values()) == {"as first fetched"}
    feed("run", "--retry")

    assert set(texts(feed).values()) == {"안녕하세요"}
    assert feed.value("select count(*) from purchases") == 0
