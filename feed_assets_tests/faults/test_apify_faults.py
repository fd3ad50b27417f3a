import pytest

from feed_assets_tests.faults.matrix import RequestKind, cases
from feed_assets_tests.samples import BREAD_TITLES

RUN = ("run", "@crumb", "--expect", "home bread baking")
CAPTIONS = ("caption_tracks", "transcripts", "lancedb_index")


def is_start(request):
    return request.method == "POST"


def is_wait(request):
    return "waitForFinish" in request.query


def is_dataset(request):
    return "/datasets/" in request.path


def is_final_charge(request):
    return "/actor-runs/" in request.path and not is_wait(request)


@pytest.fixture
def channel(feed, youtube, embeddings):
    feed.configure(youtube={"enrich": False}, apify={"adoption_wait_s": 0})
    return youtube.add("Crumb", BREAD_TITLES[:3])


@pytest.mark.parametrize(
    "case",
    cases(
        RequestKind("start", is_start, CAPTIONS),
        RequestKind("wait", is_wait, CAPTIONS),
        RequestKind("dataset", is_dataset, CAPTIONS),
        RequestKind("final charge", is_final_charge),
    ),
    ids=str,
)
def test_buying_transcripts(matrix, apify, channel, case):
    def assert_bought_once():
        assert apify.bought == {video.id: 1 for video in channel.videos}

    matrix.after_recovery = assert_bought_once
    matrix.check(case, apify, *RUN)
