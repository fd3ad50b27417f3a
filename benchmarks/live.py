"""Fetching and refreshing against the YouTube stand-in, and listing from YouTube's recorded replies."""

import json
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import Bench, feed
from feed_assets import Warehouse
from feed_assets_tests import stand_ins
from feed_assets_tests.stand_ins.server import Reply, Request, StandIn
from feed_assets_tests.stand_ins.youtube import YouTube

# The first page, and the replies that follow it.
RECORDINGS = {
    "videos tab": ("@recorded", "videos", "channeltab/videos/3", "channeltab/videos/4"),
    "shorts tab": ("@recorded", "shorts", "channeltab/shorts/2", "channeltab/shorts/3"),
    "live tab": ("@recorded", "streams", "channeltab/livestreams/3", "channeltab/livestreams/4"),
    "whole playlist": (
        "PLrecorded00000",
        None,
        "playlist/continuationss/3",
        "playlist/continuationss/4",
        "playlist/continuationss/6",
    ),
    "Shorts playlist": ("PLrecorded00000", None, "playlist/shortsui/3", "playlist/shortsui/4"),
    "uploads playlist": (
        "PLrecorded00000",
        None,
        "channeltab/agerestrictedtabsvideos/4",
        "channeltab/agerestrictedtabsvideos/5",
    ),
}


class Replay(StandIn):
    def __init__(self, pages: list[dict]) -> None:
        super().__init__()
        self.first, *self.rest = pages
        # Some were recorded with a field mask, which left out that the only tab is the selected one.
        tabs = self.first["contents"]["twoColumnBrowseResultsRenderer"]["tabs"]
        if len(tabs) == 1:
            tabs[0]["tabRenderer"]["selected"] = True

    def answer(self, request: Request) -> object:
        if request.method == "GET":
            return f"<script>var ytInitialData = {json.dumps(self.first)};</script>"
        if "browseId" in request.json:
            return self.first
        return self.rest.pop(0) if self.rest else Reply("The recording ends here", 429)


def _prepared(bench: Bench, server: StandIn, **youtube: object) -> tuple[Path, dict[str, str]]:
    folder = bench.folder("live")
    (folder / "feed.yaml").write_text(json.dumps({"youtube": {"requests_per_second": 0, **youtube}}))
    plugins = Path(stand_ins.__file__).with_name("plugins")
    return folder, {"YOUTUBE_STAND_IN": server.url, "PYTHONPATH": str(plugins), "YOUTUBE_API_KEY": ""}


def run(bench: Bench) -> None:
    seconds = {}
    for concurrency in (1, 8):
        with YouTube() as youtube:
            youtube.add("Crumb", [f"Loaf {number}" for number in range(48)])
            youtube.delay_s, times = 0.2, []
            youtube.intercept = lambda request, _, times=times: (
                times.append(time.time()) if "v" in request.query else None
            )
            folder, environment = _prepared(bench, youtube, concurrency=concurrency)
            feed(folder, "run", "@crumb", **environment)
            seconds[concurrency] = max(times) - min(times) + youtube.delay_s
    bench.report("live/fetching, times as fast as one at a time", seconds[1] / seconds[8])
    with YouTube() as youtube:
        channel = youtube.add("Crumb", [f"Loaf {number}" for number in range(2000)])
        for number, video in enumerate(channel.videos):
            video.tab = ("videos", "shorts", "streams")[number % 3]
        folder, environment = _prepared(bench, youtube)
        bench.report("live/listing 2,000 videos s", feed(folder, "preflight", "@crumb", **environment).seconds)
        youtube.requests.clear()
        feed(folder, "preflight", "@crumb", **environment)
        bench.report("live/requests a tab to refresh them", len(youtube.requests) / 3)
    _replay(bench)


def _replay(bench: Bench) -> None:
    for name, (ref, tab, *files) in RECORDINGS.items():
        pages = [json.loads((bench.data / "youtube-replies" / f"{file}_browse.json").read_text()) for file in files]
        with Replay(pages) as server:
            folder, environment = _prepared(bench, server)
            with suppress(RuntimeError):  # A recording that ends early makes the command fail, as it should.
                feed(folder, "preflight", ref, *(["--tab", tab] if tab else []), **environment)
            listed = "select status, ended_by, page_count, video_count from catalogue_snapshots limit 1"
            bench.report(f"recorded/{name}", Warehouse(folder / "warehouse").sql(listed).row(0))
