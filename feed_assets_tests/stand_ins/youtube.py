"""YouTube's pages and internal API, and the Data API."""

import base64
import hashlib
import re
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from feed_assets_tests.stand_ins.server import Reply, StandIn
from feed_assets_tests.stand_ins.youtube_data_api import answer_data_api
from feed_assets_tests.stand_ins.youtube_replies import (
    REFUSALS,
    alert,
    listed_item,
    next_page,
    page,
    playable,
    refused,
    video_renderer,
    with_tabs,
)

PAGE_SIZE = 30
TAB_TITLES = {"videos": "Videos", "shorts": "Shorts", "streams": "Live"}
_TAB_PATH = re.compile(r"/(?:channel/)?([^/]+)/(videos|shorts|streams)")
_NOT_FOUND = Reply({"error": {"code": 404, "message": "Requested entity was not found."}}, 404)


@dataclass
class Video:
    id: str
    title: str
    views: int = 100
    duration_s: int = 300
    tab: str = "videos"
    date: str = "2026-06-01"
    age: str = "7 months ago"
    description: str = "About this video."
    # Lines by language. A code that starts with "a." is speech recognition.
    captions: dict = None
    # A key of REFUSALS, or "po_token" for English captions that need one.
    refusal: str = None
    listed_title: str = None
    # The languages of its automatic dubs, each of which has automatic captions too, and the one that was spoken.
    dubs: tuple = ()
    spoken: str = "en"

    def __post_init__(self):
        if self.captions is None:
            self.captions = {"a.en": [f"today we talk about {self.title.lower()}", f"that was video {self.id}"]}

    @property
    def tracks(self):
        return {f"a.{code}": [f"a dub in {code}"] for code in self.dubs} | self.captions


@dataclass
class Channel:
    id: str
    handle: str
    name: str
    # Newest first.
    videos: list
    biography: str = "We make videos."
    stated_count: int = None
    is_old_layout: bool = False
    # What goes wrong when this page of the Videos tab is asked for.
    faults: dict = field(default_factory=dict)


def make_channel(name, titles, **options):
    """Its ids say nothing of its name, as real ones don't. Those of its videos sort in the order given."""
    handle = re.sub(r"\W", "", name).lower()
    code = base64.b32encode(hashlib.sha256(handle.encode()).digest()).decode().title()
    videos = [Video(f"{code[-10:-4]}{number:05}", title, views=100 + number) for number, title in enumerate(titles)]
    return Channel(f"UC{code[:22]}", f"@{handle}", name, videos, **options)


class YouTube(StandIn):
    def __init__(self):
        super().__init__()
        self.channels = []
        self.playlists = {}
        self.is_blocking = False
        self.token_era = 0
        self.api_quota = 10_000
        self.has_data_script = True
        # So many videos may be played in an hour of so many seconds. `refused_count` counts those past that.
        self.allowance, self.hour_s = None, 3600
        self.refused_count = 0
        self._played_at = []

    def add(self, name, titles, **options):
        self.channels.append(make_channel(name, titles, **options))
        return self.channels[-1]

    def find(self, video_id):
        return next(((c, v) for c in self.channels for v in c.videos if v.id == video_id), (None, None))

    def asked(self, part):
        return [request for request in self.requests if part in request.path]

    def answer(self, request):
        if request.path.startswith("/youtube/v3/"):
            return answer_data_api(self, request.path.rpartition("/")[2], request.query)
        if self.is_blocking:
            return Reply("Too many requests", 429)
        if tab := _TAB_PATH.fullmatch(request.path):
            return self._tab_page(*tab.groups())
        if request.path.startswith("/embed/"):  # yt-dlp tries the embedded player on an age-restricted video.
            return 'ytcfg.set({"INNERTUBE_CONTEXT": {"client": {"clientName": "WEB_EMBEDDED_PLAYER"}}});'
        routes = {
            "/watch": lambda: self._watch_page(request.query["v"]),
            "/playlist": lambda: page(self._playlist(request.query["list"]), self.has_data_script),
            "/youtubei/v1/navigation/resolve_url": lambda: self._resolve(request.json["url"]),
            "/youtubei/v1/browse": lambda: self._browse(request.json),
            "/youtubei/v1/next": lambda: {"contents": {"twoColumnWatchNextResults": {"results": {}}}},
            "/youtubei/v1/player": lambda: self._play(request.json["videoId"]),
            "/api/timedtext": lambda: self._timed_text(request.query),
        }
        return routes.get(request.path, lambda: _NOT_FOUND)()

    def _channel(self, ref):
        return next((channel for channel in self.channels if ref in (channel.id, channel.handle)), None)

    def _tab_page(self, ref, tab):
        if channel := self._channel(ref):
            return page(self._tab(channel, tab), self.has_data_script)
        if ref.startswith("UC"):
            return page(alert("This channel does not exist."), self.has_data_script)
        return Reply("Not found", 404)

    def _resolve(self, url):
        """yt-dlp asks this when a page fails, and then browses by id."""
        address = urlsplit(url)
        if address.path == "/playlist":
            return {"endpoint": {"browseEndpoint": {"browseId": f"VL{address.query.removeprefix('list=')}"}}}
        ref, tab = _TAB_PATH.fullmatch(address.path).groups()
        channel = self._channel(ref)
        return {"endpoint": {"browseEndpoint": {"browseId": channel.id, "params": tab}}} if channel else _NOT_FOUND

    def _tab(self, channel, tab):
        present = {video.tab for video in channel.videos} or {"videos"}
        tabs = [{"title": "Home", "selected": tab not in present, "content": {"sectionListRenderer": {"contents": []}}}]
        if tab in present:
            grid = {"richGridRenderer": {"contents": self._items(channel, tab, 0)}}
            tabs = [{"title": TAB_TITLES[tab], "selected": True, "content": grid}]
            url = {"commandMetadata": {"webCommandMetadata": {"url": f"/{channel.handle}/{tab}"}}}
            tabs[0]["endpoint"] = url
        if channel.faults.get(0) == "no_list":
            tabs[0].pop("content")
        about = {
            "title": channel.name,
            "externalId": None if channel.faults.get(0) == "no_channel_id" else channel.id,
            "description": channel.biography,
            "vanityChannelUrl": f"http://www.youtube.com/{channel.handle}",
        }
        header = {"text": {"content": f"{channel.stated_count or len(channel.videos)} videos"}}
        return with_tabs(tabs, metadata={"channelMetadataRenderer": about}, header=header)

    def _items(self, channel, tab, start):
        videos = [video for video in channel.videos if video.tab == tab]
        shown = videos[start : start + PAGE_SIZE]
        items = [{"richItemRenderer": {"content": listed_item(video, channel.is_old_layout)}} for video in shown]
        fault = channel.faults.get(start // PAGE_SIZE) if tab == "videos" else None
        if fault == "unknown_first_item":
            items.insert(0, {"someNewRenderer": {}})
        if fault == "unknown_layout":
            items = [{"richItemRenderer": {"content": {"someNewViewModel": {}}}} for _ in items]
        if start + PAGE_SIZE < len(videos) and fault != "no_token":
            following = videos[start if fault == "repeated_token" else start + PAGE_SIZE]
            items.append(next_page(f"{self.token_era}|{following.id}"))
        return items

    def _browse(self, body):
        if channel := self._channel(body.get("browseId")):
            return self._tab(channel, body["params"])
        if "browseId" in body:
            return self._playlist(body["browseId"].removeprefix("VL"))
        era, _, video_id = body["continuation"].partition("|")
        if era != str(self.token_era):
            return Reply({"error": {"message": "The token has expired"}}, 400)
        channel, video = self.find(video_id)
        start = [v for v in channel.videos if v.tab == video.tab].index(video)
        fault = channel.faults.get(start // PAGE_SIZE)
        if isinstance(fault, int):
            return Reply({"error": {"message": "No"}}, fault)
        if fault == "incomplete":
            return {"responseContext": {}}
        items = self._items(channel, video.tab, start)
        return {"onResponseReceivedActions": [{"appendContinuationItemsAction": {"continuationItems": items}}]}

    def _playlist(self, playlist_id):
        if playlist_id not in self.playlists:
            return alert("The playlist does not exist.")
        video_ids, stated_count = self.playlists[playlist_id]
        items = []
        for channel, video in map(self.find, video_ids):
            owner = {"text": channel.name, "navigationEndpoint": {"browseEndpoint": {"browseId": channel.id}}}
            items.append({"playlistVideoRenderer": video_renderer(video) | {"shortBylineText": {"runs": [owner]}}})
        section = {"itemSectionRenderer": {"contents": [{"playlistVideoListRenderer": {"contents": items}}]}}
        header = {"playlistHeaderRenderer": {"stats": [{"runs": [{"text": str(stated_count)}, {"text": " videos"}]}]}}
        tabs = [{"selected": True, "content": {"sectionListRenderer": {"contents": [section]}}}]
        return with_tabs(tabs, metadata={"playlistMetadataRenderer": {"title": "A playlist"}}, header=header)

    def _watch_page(self, video_id):
        data = {"contents": {"twoColumnWatchNextResults": {"results": {}}}}
        reply = refused("too_many") if self._is_past_allowance() else self._player(video_id, is_embedded=True)
        return page(data, self.has_data_script, reply)

    def _play(self, video_id):
        if self._is_past_allowance():
            self.refused_count += 1
            return refused("too_many")
        self._played_at.append(time.monotonic())
        return self._player(video_id, is_embedded=False)

    def _is_past_allowance(self):
        since = time.monotonic() - self.hour_s
        return self.allowance is not None and sum(at > since for at in self._played_at) >= self.allowance

    def _player(self, video_id, is_embedded):
        channel, video = self.find(video_id)
        if video is None or video.refusal in REFUSALS:
            return refused(video.refusal if video else "missing")
        return playable(channel, video, is_embedded)

    def _timed_text(self, query):
        lines = ["a machine translation"] if "tlang" in query else self.find(query["v"])[1].tracks[query["track"]]
        return {
            "events": [{"tStartMs": 4000 * n, "dDurationMs": 4000, "segs": [{"utf8": x}]} for n, x in enumerate(lines)]
        }
