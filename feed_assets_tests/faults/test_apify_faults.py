import pytest

from feed_assets_tests.faults.matrix import RequestKind, cases
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins.server import DROP

RUN = ("run", "@crumb", "--expect", "home bread baking")
CAPTIONS = ("caption_tracks", "transcripts", "lancedb_index")
SHORTS = ("shorts_metadata", "video_documents", "lancedb_index")


def is_start(request):
    return request.method == "POST"


def is_wait(request):
    return "waitForFinish" in request.query


def is_dataset(request):
    return "/datasets/" in request.path


def is_final_charge(request):
    return "/actor-runs/" in request.path and not is_wait(request)


def assert_bought_once(apify, channel):
    assert apify.bought == {video.id: 1 for video in channel.videos}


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
    matrix.after_recovery = lambda: assert_bought_once(apify, channel)
    matrix.check(case, apify, *RUN)


@pytest.mark.parametrize(
    "case",
    cases(
        RequestKind("list of runs", lambda request: request.path.endswith("/runs") and not is_start(request), CAPTIONS),
        RequestKind("input", lambda request: "/key-value-stores/" in request.path, CAPTIONS),
    ),
    ids=str,
)
def test_looking_for_a_lost_run(matrix, apify, channel, case):
    apify.intercept = lambda request, reply: DROP if is_start(request) and len(apify.runs) == 1 else None
    matrix.after_recovery = lambda: assert_bought_once(apify, channel)
    matrix.check(case, apify, *RUN)


@pytest.mark.parametrize(
    "case",
    cases(
        RequestKind("start", is_start, SHORTS),
        RequestKind("wait", is_wait, SHORTS),
        RequestKind("dataset", is_dataset, SHORTS),
        RequestKind("final charge", is_final_charge),
    ),
    ids=str,
)
def test_buying_shorts(feed, matrix, apify, channel, case):
    def assert_one_run():
        assert len(apify.runs) == 1

    feed.configure(transcripts={"providers": ["yt-dlp"]})
    for video in channel.videos:
        video.tab = "shorts"
    matrix.after_recovery = assert_one_run
    matrix.check(case, apify, *RUN, "--shorts", 2)
