"""Listing live channels through the real yt-dlp. A listing that was cut short never reads `complete`."""

import os

import pytest

from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins.youtube import Video

pytestmark = pytest.mark.usefixtures("without_dagster", "embeddings")


def titles(count):
    return [f"Baking bread, part {number}" for number in range(count)]


def snapshot(feed):
    return feed.rows("select status, ended_by, video_count from catalogue_snapshots order by observed_at desc")[0]


@pytest.mark.parametrize(("is_old_layout", "has_data_script"), [(False, True), (False, False), (True, False)])
def test_every_tab_is_listed_to_its_end(feed, youtube, is_old_layout, has_data_script):
    youtube.has_data_script = has_data_script
    channel = youtube.add("Crumb", titles(70), is_old_layout=is_old_layout)
    channel.videos[0].views = 1234
    for video in channel.videos[65:]:
        video.tab = "shorts"

    feed("preflight", "https://m.youtube.com/@Crumb/featured?si=abc")

    assert snapshot(feed) == ("complete", "end_of_feed", 70)
    assert feed.value("select page_count from catalogue_snapshots") == 4
    assert feed.rows("select tab, count(*) from videos group by all order by all") == [("shorts", 5), ("videos", 65)]
    first = (
        "select view_count, is_view_count_rounded, is_published_at_approximate from videos order by video_id limit 1"
    )
    assert feed.rows(first) == [(1234, False, True) if is_old_layout else (1200, True, True)]


@pytest.mark.parametrize(
    ("faults", "ending"),
    [
        ({1: "incomplete"}, ("partial", "request_failed", 30)),
        ({1: 429}, ("partial", "blocked", 30)),
        ({1: 403}, ("partial", "blocked", 30)),
        ({2: 500}, ("partial", "request_failed", 60)),
        ({1: 404}, ("partial", "request_failed", 30)),
        ({1: "repeated_token"}, ("partial", "repeated_token", 60)),
        ({1: "unknown_first_item"}, ("partial", "parser_failed", 30)),
        ({3: "unknown_first_item"}, ("partial", "parser_failed", 90)),
        ({1: "unknown_layout"}, ("partial", "parser_failed", 70)),
        ({1: "no_token"}, ("partial", "count_mismatch", 60)),
        ({0: "no_list"}, ("blocked", "parser_failed", 0)),
        ({0: "no_channel_id"}, ("blocked", "missing_fields", 0)),
    ],
)
def test_a_listing_that_is_cut_short_says_why_and_mends_later(feed, youtube, faults, ending):
    channel = youtube.add("Crumb", titles(100), faults=faults)

    assert ending[1] in feed("preflight", "@crumb", status=int(ending[1] != "count_mismatch")).err
    assert snapshot(feed) == ending

    channel.faults = {}
    feed("preflight", "@crumb")
    assert snapshot(feed)[::2] == ("complete", 100)


def test_what_yt_dlp_lists_from_a_new_layout_is_kept_but_not_called_complete(feed, youtube, monkeypatch):
    youtube.add("Crumb", titles(70))
    monkeypatch.setattr("feed_assets.sources.youtube.scraped_feed.inspect_page", lambda data: None)

    assert "new layout" in feed("preflight", "@crumb", status=1).err

    assert snapshot(feed) == ("partial", "parser_failed", 70)


def test_blocks_limits_missing_channels_and_empty_ones_are_told_apart(feed, youtube):
    youtube.add("Quiet", [])
    youtube.add("Crumb", titles(40))

    assert feed("preflight", "@quiet", "--json").json[0]["reasons"] == ["it has no videos"]
    assert snapshot(feed) == ("complete", "empty_feed", 0)

    assert feed("preflight", "@nobody", "--json").json[0]["verdict"] == "NO_GO"
    assert feed.column("select ref from sources") == ["@quiet"]

    feed.configure(youtube={"max_videos": 35})
    feed("preflight", "@crumb")
    assert snapshot(feed) == ("partial", "limit_reached", 35)

    youtube.is_blocking = True
    feed("preflight", "@crumb", status=1)
    assert snapshot(feed) == ("partial", "blocked", 35)


def test_a_refresh_stops_among_known_videos(feed, youtube):
    channel = youtube.add("Crumb", titles(200))
    feed("preflight", "@crumb")
    channel.videos.insert(0, Video("fresh000001", "A new loaf", age="1 day ago"))
    youtube.requests.clear()

    feed("preflight", "@crumb")

    assert snapshot(feed) == ("complete", "caught_up", 201)
    assert len(youtube.requests) == 3


def test_an_interrupted_refresh_leaves_no_gap(feed, youtube):
    channel = youtube.add("Crumb", titles(60))
    feed("preflight", "@crumb")
    channel.videos[:0] = [Video(f"fresh{number:06}", "A new loaf", age="1 day ago") for number in range(70)]
    channel.faults = {1: 429}
    feed("preflight", "@crumb", status=1)
    channel.faults = {}

    feed("preflight", "@crumb")

    assert snapshot(feed)[::2] == ("complete", 130)


@pytest.mark.parametrize(("token_era", "most_pages"), [(0, 3), (1, 12)])
def test_an_interrupted_listing_resumes_even_if_its_token_expired(feed, youtube, token_era, most_pages):
    channel = youtube.add("Crumb", titles(240), faults={6: 429})
    feed("preflight", "@crumb", status=1)
    channel.faults, youtube.token_era = {}, token_era
    youtube.requests.clear()

    feed("preflight", "@crumb")

    assert snapshot(feed) == ("complete", "end_of_feed", 240)
    assert len(youtube.asked("browse")) <= most_pages


def test_a_feed_that_is_not_newest_first_is_walked_whole(feed, youtube):
    channel = youtube.add("Crumb", titles(70))
    channel.videos[0].age = "3 years ago"
    feed("preflight", "@crumb")
    channel.videos.append(Video("fresh000001", "A new loaf"))

    feed("preflight", "@crumb")

    assert snapshot(feed) == ("complete", "end_of_feed", 71)


def test_top_n_says_whether_it_is_the_true_top(feed, youtube):
    channel = youtube.add("Crumb", titles(70), faults={2: 500})
    feed("run", "@crumb", "--top-n", 2, status=1)
    assert feed.column("select is_true_top_n from latest_snapshots") == [False]

    channel.faults = {}
    feed("run")
    assert feed.column("select is_true_top_n from latest_snapshots") == [True]
    assert set(feed.column("select video_id from selected_videos")) == {video.id for video in channel.videos[-2:]}
    assert feed.value("select count(*) from transcripts") == 4

    for video, views in zip(channel.videos, (5010, 5020, 5030), strict=False):
        video.views = views
    feed("preflight", "@crumb")
    assert feed.column("select is_true_top_n from latest_snapshots") == [False]


def test_filters_apply_before_fetching(feed, youtube):
    channel = youtube.add(
        "Crumb", ["Rye, kept", "Rye, too short", "Rye, too old", "Wheat", "Rye, a Short", "Rye, near"]
    )
    kept, brief, old, _, short, near = channel.videos
    brief.duration_s, short.tab = 20, "shorts"
    old.age, old.date = "4 years ago", "2022-06-01"
    kept.age = near.age = "1 day ago"
    near.date = "2025-12-31"

    feed("run", "@crumb", "--title", "RYE", "--min-duration", 60, "--since", "2026-01-01", "--tab", "videos")

    assert {request.json["videoId"] for request in youtube.asked("player")} == {kept.id, near.id}
    assert feed.column("select video_id from transcripts") == [kept.id]


def test_each_kind_of_video_gets_its_own_state(feed, youtube):
    channel = youtube.add("Crumb", titles(11))
    plain, british, korean, bare, blank, bot, token, members, premiere, adult, renamed = channel.videos
    plain.captions = {"a.en": ["automatic"], "en": ["written by hand"]}
    british.captions, korean.captions = {"fr": ["bonjour"], "en-GB": ["colour"]}, {"a.ko": ["안녕하세요"]}
    bare.captions, blank.captions = {}, {"a.en": [" "]}
    bot.refusal, token.refusal, members.refusal, premiere.refusal, adult.refusal = (
        "bot po_token members upcoming age".split()
    )
    renamed.listed_title = "Pain, partie dix"

    feed("run", "@crumb", status=1)

    assert dict(feed.rows(f"select video_id, text from transcripts where video_id < '{bare.id}'")) == {
        plain.id: "written by hand",
        british.id: "colour",
        korean.id: "안녕하세요",
    }
    assert feed.column("select state from transcript_coverage order by video_id")[3:] == (
        "captionless blank blocked blocked deferred deferred unavailable done".split()
    )
    assert feed.status("transcripts")[0] == feed.status("lancedb_index")[0] == "partial"
    assert feed.value(f"select title from videos where video_id = '{renamed.id}'") == renamed.title
    assert feed.value("select count(*) from video_observations where title = 'Pain, partie dix'") == 1
    assert feed.value("select count(*) from raw_observations where contains(payload, 'SECRET')") == 0

    bot.refusal = token.refusal = premiere.refusal = None
    youtube.requests.clear()
    feed("run")
    assert {request.json["videoId"] for request in youtube.asked("player")} == {bot.id, token.id}
    feed("run", "--retry")
    assert feed.value(f"select state from transcript_coverage where video_id = '{premiere.id}'") == "done"


def test_another_language_does_not_stand_in_for_captions_that_need_a_token(feed, youtube):
    (video,) = youtube.add("Crumb", titles(1)).videos
    video.captions, video.refusal = {"fr": ["bonjour"], "en": ["hello"]}, "po_token"
    feed("run", "@crumb", status=1)
    assert feed.column("select state from transcript_coverage") == ["blocked"]


def test_blocks_in_a_row_stop_the_fetching(feed, youtube):
    feed.configure(youtube={"concurrency": 1})
    for video in youtube.add("Crumb", titles(20)).videos:
        video.refusal = "bot"

    assert "cookies" in feed("run", "@crumb", status=1).err

    assert len(youtube.asked("/watch")) == 3
    assert feed.status("caption_tracks")[0] == feed.status("transcripts")[0] == "blocked"


def test_playlists_and_videos_resolve_to_their_channels(feed, youtube):
    one, other = youtube.add("Crumb", BREAD_TITLES), youtube.add("Spokes", ["Truing a wheel", "Fixing a flat"])
    youtube.playlists = {
        "PLwhole12345678": ([one.videos[0].id, other.videos[0].id], 2),
        "PLshort12345678": ([one.videos[1].id], 250),
    }

    feed("run", "https://www.youtube.com/playlist?list=PLwhole12345678", f"https://youtu.be/{other.videos[1].id}?t=3")

    assert dict(feed.rows("select channel_id, count(*) from transcripts group by all")) == {one.id: 1, other.id: 2}
    assert set(feed.column("select status from catalogue_snapshots")) == {"complete"}
    feed("preflight", "PLshort12345678")
    assert feed.rows("select status, ended_by from catalogue_snapshots where stated_count = 250") == [
        ("partial", "count_mismatch")
    ]


def test_the_data_api_lists_and_enriches_within_its_quota(feed, youtube):
    os.environ["YOUTUBE_API_KEY"] = "data-api-test-key"
    channel = youtube.add("Crumb", titles(120))
    channel.videos[-1].views, channel.videos[-1].description = 1234, "0:00 Flour\n1:30 Water"
    youtube.api_quota = 3
    feed("preflight", "@crumb", status=1)
    assert snapshot(feed) == ("partial", "blocked", 50)

    youtube.api_quota = 100
    feed.configure(youtube={"daily_quota": 5})
    assert "daily_quota" in feed("preflight", "@crumb", status=1).err
    assert youtube.api_quota == 99

    feed.configure(youtube={"daily_quota": 100})
    feed("run", "@crumb", "--top-n", 1)
    assert snapshot(feed) == ("complete", "end_of_feed", 120)
    top = "select view_count, is_view_count_rounded, chapters->>'$[1].title' from videos where chapters not null"
    assert feed.rows(top) == [(1234, False, "Water")]
    assert not youtube.asked("/@crumb")
    assert b"data-api-test-key" not in (feed.root / "feed.duckdb").read_bytes()


def test_requests_carry_cookies(feed, youtube, tmp_path):
    jar = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tflavour\trye\n"
    (tmp_path / "cookies.txt").write_text(jar)
    feed.configure(youtube={"cookies": "cookies.txt"})
    youtube.add("Crumb", BREAD_TITLES)

    feed("run", "@crumb")

    assert all("flavour=rye" in request.headers["cookie"] for request in youtube.requests)
    assert (tmp_path / "cookies.txt").read_text() == jar
