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
from feed_assets_tests.stand_ins.youtube_replies import with_tabs

# The tab, then the first page and the replies that follow it. A playlist's header was recorded on its own.
RECORDINGS = {
    "Videos tab": ("videos", "channeltab/videos", 3, 4),
    "Shorts tab": ("shorts", "channeltab/shorts", 2, 3),
    "Live tab": ("streams", "channeltab/livestreams", 3, 4),
    "age-restricted channel": ("videos", "channeltab/agerestrictedtabsvideos", 2),
    "long playlist": (None, "playlist/continuationss", 2, 3, 4),
    "short playlist": (None, "playlist/continuationss", 5, 6),
    "course playlist": (None, "playlist/courseplaylist", 2, 3),
    "Shorts playlist": (None, "playlist/shortsui", 2, 3, 4),
}


class Replay(StandIn):
    def __init__(self, pages: list[dict]) -> None:
        super().__init__()
        self.first, *self.rest = pages
        if "contents" not in self.first:
            items = self.rest.pop(0)["onResponseReceivedActions"][0]["reloadContinuationItemsCommand"]
            listed = {"playlistVideoListRenderer": {"contents": items["continuationItems"]}}
            content = {"sectionListRenderer": {"contents": [{"itemSectionRenderer": {"contents": [listed]}}]}}
            self.first |= with_tabs([{"selected": True, "content": content}])

    def answer(self, request: Request) -> object:
        if request.method == "GET":
            return f"<script>var ytInitialData = {json.dumps(self.first)};</script>"
        if "browseId" in request.json:
            return self.first
        return self.rest.pop(0) if self.rest else Reply("The recording ends here", 429)


def prepared(bench: Bench, server: StandIn, **youtube: object) -> tuple[Path, dict[str, str]]:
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
            folder, environment = prepared(bench, youtube, concurrency=concurrency)
            feed(folder, "run", "@crumb", **environment)
            seconds[concurrency] = max(times) - min(times) + youtube.delay_s
    bench.report("live/fetching, times as fast as one at a time", seconds[1] / seconds[8], at_least=4)
    with YouTube() as youtube:
        channel = youtube.add("Crumb", [f"Loaf {number}" for number in range(2000)])
        for number, video in enumerate(channel.videos):
            video.tab = ("videos", "shorts", "streams")[number % 3]
        folder, environment = prepared(bench, youtube)
        bench.report("live/listing 2,000 videos s", feed(folder, "preflight", "@crumb", **environment).seconds)
        youtube.requests.clear()
        feed(folder, "preflight", "@crumb", **environment)
        bench.report("live/requests a tab to refresh them", len(youtube.requests) / 3, at_most=2)
    _replay(bench)
    _replay_players(bench)


def _replay(bench: Bench) -> None:
    for name, (tab, stem, *numbers) in RECORDINGS.items():
        ref = "@recorded" if tab else "PLrecorded00000"
        pages = [json.loads((bench.data / "youtube-replies" / stem / f"{n}_browse.json").read_text()) for n in numbers]
        with Replay(pages) as server:
            folder, environment = prepared(bench, server)
            with suppress(RuntimeError):  # A recording that ends early makes the command fail, as it should.
                feed(folder, "preflight", ref, *(["--tab", tab] if tab else []), **environment)
            listed = "select status, ended_by, page_count, video_count from catalogue_snapshots limit 1"
            bench.report(f"recorded/{name}", Warehouse(folder / "warehouse").sql(listed).row(0))


def _replay_players(bench: Bench) -> None:
    paths = sorted((bench.data / "youtube-replies" / "player").iterdir())
    replies, names = [json.loads(path.read_text()) for path in paths], [path.name.partition(".")[0] for path in paths]
    with YouTube() as youtube:
        recorded = dict(zip((video.id for video in youtube.add("Crumb", names).videos), replies, strict=True))

        def replace(request: Request, _: object) -> dict | None:
            if request.path.endswith("/timedtext"):
                return {"events": [{"tStartMs": 0, "segs": [{"utf8": request.query["lang"]}]}]}
            reply = recorded[request.json["videoId"]] if request.path.endswith("/player") else None
            if reply and "videoDetails" in reply:
                reply["videoDetails"] |= {"videoId": request.json["videoId"], "channelId": youtube.channels[0].id}
            return reply

        youtube.intercept, youtube._timed_text = replace, lambda query: {}
        folder, environment = prepared(bench, youtube, concurrency=1)
        with suppress(RuntimeError):
            feed(folder, "run", "@crumb", **environment)
    states = Warehouse(folder / "warehouse").sql("select state from transcript_coverage order by video_id")["state"]
    bench.report("recorded/players", dict(zip(names, states, strict=True)))
