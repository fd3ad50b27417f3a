import pytest

from feed_assets_tests.faults.matrix import RequestKind, cases
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.spoken import write_recording

TRANSCRIPTS = ("transcripts", "lancedb_index")
LISTING = ("catalogue_snapshots", *TRANSCRIPTS)


def ending(suffix):
    return lambda request: request.path.endswith(suffix)


@pytest.fixture
def show(host, embeddings, matrix):
    return host.add("Crumb", BREAD_TITLES[:3], page_size=2)


FEEDS = cases(
    RequestKind("directory", ending("/lookup"), LISTING),
    RequestKind("feed", ending("feed.xml"), LISTING),
    RequestKind("older_page", lambda request: "page" in request.query, LISTING),
)


@pytest.mark.parametrize("case", FEEDS, ids=str)
def test_listing_a_show(matrix, host, show, case):
    host.directory["123"] = show.url

    matrix.check(case, host, "run", "https://podcasts.apple.com/podcast/id123")


@pytest.mark.parametrize("case", cases(RequestKind("feed", ending("feed.xml"), LISTING)), ids=str)
def test_refreshing_a_show(matrix, feed, host, show, case):
    feed("run", show.url)
    show.publish(BREAD_TITLES[3])

    matrix.check(case, host, "run")


FILES = cases(
    RequestKind("transcript", ending("ep2.vtt"), ("caption_tracks", *TRANSCRIPTS)),
    RequestKind("chapters", ending(".chapters"), ("video_details",)),
)


@pytest.mark.parametrize("case", FILES, ids=str)
def test_fetching_what_the_publisher_offers(matrix, host, show, case):
    show.episodes[0].chapters = [{"startTime": 0, "title": "Hello"}]

    matrix.check(case, host, "run", show.url)

    assert not host.asked_for(".mp3")


@pytest.mark.parametrize("case", cases(RequestKind("audio", ending(".mp3"), ("speech_tracks", *TRANSCRIPTS))), ids=str)
def test_downloading_an_episode(matrix, tmp_path, host, show, transcription, case):
    write_recording(tmp_path / "sound.mp3", "bread")
    show.publish(BREAD_TITLES[3], transcripts={}, audio=(tmp_path / "sound.mp3").read_bytes())
    matrix.billing.append(transcription)

    matrix.check(case, host, "run", show.url, "--expect", "home bread baking")
