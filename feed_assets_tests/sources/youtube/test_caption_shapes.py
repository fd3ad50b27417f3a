"""A caption track in a shape that isn't known is a failure, and never a blank or mistimed transcript."""

import pytest

pytestmark = pytest.mark.usefixtures("without_dagster", "embeddings")

WINDOW = {"tStartMs": 0, "dDurationMs": 9000, "id": 1, "wpWinPosId": 1, "wsWinStyleId": 1}
TRACKS = [
    ("blank", []),
    ("blank", [WINDOW, {"tStartMs": 10, "aAppend": 1, "segs": [{"utf8": "\n"}]}]),
    ("done", [WINDOW, {"segs": [{"utf8": "it starts at once"}]}, {"tStartMs": 4000, "segs": [{"utf8": "and on"}]}]),
    ("fetch_failed", [WINDOW, {"tStartMs": 0, "segments": [{"utf8": "the list was renamed"}]}]),
    ("fetch_failed", [{"tStartMs": 0, "segs": [{"text": "the words were renamed"}]}]),
    ("fetch_failed", [{"startMs": 4000 * n, "segs": [{"utf8": f"time {n} was renamed"}]} for n in range(2)]),
]


def test_a_changed_track_fails_and_is_fetched_again(feed, youtube):
    channel = youtube.add("Crumb", [f"Baking bread, part {number}" for number in range(len(TRACKS))])
    replies = {video.id: {"events": events} for video, (_, events) in zip(channel.videos, TRACKS, strict=True)}
    youtube.intercept = lambda request, reply: replies[request.query["v"]] if "timedtext" in request.path else None
    states = "select state from transcript_coverage order by video_id"

    assert "shape" in feed("run", "@crumb", status=1).err
    assert feed.column(states) == [state for state, _ in TRACKS]

    youtube.intercept = lambda request, reply: None
    feed("run", "--retry")

    assert feed.column(states) == ["blank", "blank", "done", "done", "done", "done"]
