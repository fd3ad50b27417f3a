"""Visits to videos' pages. What YouTube refused or garbled is never stored as a finding."""

import os
from importlib.resources import files

import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets_tests.faults.injection import failing
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins.youtube_data_api import WRONG_KEY

pytestmark = pytest.mark.usefixtures("without_dagster", "embeddings")


def titles(count):
    return [f"Baking bread, part {number}" for number in range(count)]


def is_player(request):
    return request.path.endswith("/player")


def is_about_a_video(request):
    return request.path.endswith(("/watch", "/next", "/player"))


def played(youtube):
    return [request.json["videoId"] for request in youtube.asked("player")]


def test_a_refused_player_is_a_block_though_the_watch_page_loads(feed, youtube):
    channel = youtube.add("Crumb", titles(2))
    channel.videos[1].captions = {}

    with failing(youtube, is_player, "429"):
        assert "429" in feed("run", "@crumb", status=1).err

    assert feed.column("select state from transcript_coverage") == ["blocked", "blocked"]
    assert feed.status("caption_tracks")[0] == "blocked"
    feed("run")
    assert feed.column("select state from transcript_coverage order by video_id") == ["done", "captionless"]


def test_the_upgrade_looks_again_at_what_version_1_called_captionless(feed, youtube):
    (video,) = youtube.add("Crumb", titles(1)).videos
    captions, video.captions = video.captions, {}
    feed("run", "@crumb")
    video.captions = captions
    migration = files("feed_assets.store") / "migrations" / "2_recheck_captionless.sql"
    with running(Workspace(feed.root)) as run, run.store.transaction() as db:
        db.execute(migration.read_text())

    feed("run")

    assert feed.column("select video_id from transcripts") == [video.id]


def test_apify_gets_what_youtube_refused(feed, youtube, apify):
    feed.configure(transcripts={"providers": ["yt-dlp", "apify"]})
    channel = youtube.add("Crumb", BREAD_TITLES)

    with failing(youtube, is_player, "429"):
        feed("run", "@crumb", "--expect", "home bread baking", status=1)

    assert apify.bought == {video.id: 1 for video in channel.videos}
    assert len(youtube.asked("/watch")) == 3


def test_three_blocks_stop_the_run_and_use_up_no_retries(feed, youtube):
    channel = youtube.add("Crumb", titles(4))
    for _ in range(4):
        youtube.requests.clear()
        with failing(youtube, is_about_a_video, "429") as refused:
            assert "cookies" in feed("run", "@crumb", status=1).err
        assert sum(map(is_player, refused)) == 3
    assert set(feed.column("select kind from failures")) == {"blocked"}

    with failing(youtube, is_about_a_video, "500"):
        feed("run", status=1)
    feed("run")

    assert feed.value("select count(*) from transcripts") == len(channel.videos)


def test_an_outage_stops_the_run_before_it_uses_up_the_allowance(feed, youtube):
    youtube.add("Crumb", titles(30))
    with failing(youtube, is_player, "html"):
        assert "10 videos in a row failed" in feed("run", "@crumb", status=1).err
    assert len(youtube.asked("/watch")) == 10


def test_a_block_after_some_videos_leaves_their_transcripts(feed, youtube):
    youtube.add("Crumb", titles(40))
    youtube.allowance = 12

    assert "try again later" in feed("run", "@crumb", status=1).err

    assert feed.value("select count(*) from transcripts") == 12
    assert feed.status("lancedb_index")[0] == "partial"


def test_each_video_is_visited_once_and_its_captions_are_asked_for_as_a_browser(feed, youtube):
    channel = youtube.add("Crumb", titles(3))
    channel.videos[1].captions = {}

    feed("run", "@crumb")

    assert sorted(played(youtube)) == [video.id for video in channel.videos]
    assert [request.headers.get("x-impersonated") for request in youtube.asked("timedtext")] == ["yes", "yes"]


@pytest.mark.parametrize(("options", "order"), [((), [2, 0, 1]), (("--top-n", 3), [1, 2, 0])])
def test_the_newest_or_the_most_viewed_come_first(feed, youtube, options, order):
    feed.configure(youtube={"concurrency": 1})
    videos = youtube.add("Crumb", titles(3)).videos
    for video, age, views in zip(videos, ("1 month ago", "2 years ago", "1 day ago"), (5, 900, 70), strict=True):
        video.age, video.views = age, views

    feed("run", "@crumb", *options)

    assert played(youtube) == [videos[place].id for place in order]


def test_a_dub_is_not_taken_for_the_original(feed, youtube):
    dubbed, subtitled, silent = videos = youtube.add("Crumb", titles(3)).videos
    for video in videos:
        video.dubs, video.spoken = ("ar", "en"), "ko"
    dubbed.captions, silent.captions = {"a.ko": ["안녕하세요"]}, {}
    subtitled.captions = {"a.ko": ["안녕하세요"], "en": ["written in English"]}

    feed("run", "@crumb")

    assert feed.rows("select video_id, language, text from transcripts order by 1") == [
        (dubbed.id, "ko", "안녕하세요"),
        (subtitled.id, "en", "written in English"),
    ]
    assert feed.rows("select language, is_original from caption_tracks order by 1") == [("en", False), ("ko", True)]
    assert feed.value(f"select state from transcript_coverage where video_id = '{silent.id}'") == "captionless"
    assert set(feed.column("select language from videos")) == {"ko"}


def test_tracks_in_a_new_shape_are_not_taken_for_none(feed, youtube):
    def rename(request, reply):
        if is_player(request):
            reply["subtitleTracks"] = reply.pop("captions")

    youtube.add("Crumb", titles(1))
    youtube.intercept = rename

    assert "update yt-dlp" in feed("run", "@crumb", status=1).err
    assert feed.column("select state from work where stage = 'caption_tracks'") == ["failed"]


def test_a_wrong_data_api_key_is_named(feed, youtube):
    os.environ["YOUTUBE_API_KEY"] = WRONG_KEY
    youtube.add("Crumb", titles(1))
    assert "Check YOUTUBE_API_KEY" in feed("run", "@crumb", status=1).err
    assert feed.column("select kind from failures") == ["bad_key"]
