import os

import pytest

from feed_assets_tests.faults.matrix import RequestKind, cases
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins import youtube as stand_in

CAPTIONS = ("caption_tracks", "transcripts", "lancedb_index")
LISTING = ("catalogue_snapshots", *CAPTIONS)


def asks(*endings):
    return lambda request: request.path.endswith(endings)


def is_next_page(request):
    return request.path.endswith("/browse") and "continuation" in request.json


@pytest.fixture
def channel(youtube, embeddings, matrix, monkeypatch):
    """Two pages, with a Short and a video that has no captions."""
    monkeypatch.setattr(stand_in, "PAGE_SIZE", 2)
    channel = youtube.add("Crumb", BREAD_TITLES[:4])
    channel.videos[2].captions, channel.videos[3].tab = {}, "shorts"
    youtube.playlists["PLbread12345678"] = ([video.id for video in channel.videos], 4)
    return channel


@pytest.mark.parametrize(
    "case",
    cases(
        # When a page fails, yt-dlp asks the internal API for the same.
        RequestKind("tab page", asks("/videos"), LISTING),
        RequestKind("tab page and its fallback", asks("/videos", "/resolve_url"), LISTING),
        RequestKind("later tab and its fallback", asks("/shorts", "/resolve_url"), LISTING),
        RequestKind("next page", is_next_page, LISTING),
    ),
    ids=str,
)
def test_listing_a_channel(matrix, youtube, channel, case):
    matrix.check(case, youtube, "run", "@crumb")


@pytest.mark.parametrize(
    "case",
    cases(
        RequestKind("watch page", asks("/watch"), ("video_details",)),
        RequestKind("player", asks("/player"), CAPTIONS),
        RequestKind("watch page and player", asks("/watch", "/next", "/player"), ("video_details", *CAPTIONS)),
        RequestKind("captions", asks("/timedtext"), CAPTIONS),
    ),
    ids=str,
)
def test_visiting_videos(matrix, youtube, channel, case):
    matrix.check(case, youtube, "run", "@crumb")


@pytest.mark.parametrize(
    "case", cases(RequestKind("playlist", asks("/playlist", "/resolve_url", "/browse"), LISTING)), ids=str
)
def test_listing_a_playlist(matrix, youtube, channel, case):
    matrix.check(case, youtube, "run", "PLbread12345678")


@pytest.mark.parametrize("case", cases(RequestKind("one video", asks("/watch", "/player"), LISTING)), ids=str)
def test_looking_up_a_video(matrix, youtube, channel, case):
    matrix.check(case, youtube, "run", channel.videos[0].id)


@pytest.mark.parametrize(
    "case",
    cases(
        RequestKind("channels", asks("/v3/channels"), LISTING),
        RequestKind("playlist items", asks("/v3/playlistItems"), LISTING),
        RequestKind("videos", asks("/v3/videos"), LISTING),
    ),
    ids=str,
)
def test_the_data_api(matrix, youtube, channel, case):
    os.environ["YOUTUBE_API_KEY"] = "data-api-test-key"
    matrix.check(case, youtube, "run", "@crumb")
