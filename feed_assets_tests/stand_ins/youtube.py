"""YouTube's pages and internal API, as far as yt-dlp reads them, and the Data API."""

import json
import re
from dataclasses import dataclass, field

from feed_assets_tests.stand_ins.server import Reply, StandIn

PAGE_SIZE = 30
TAB_TITLES = {"videos": "Videos", "shorts": "Shorts", "streams": "Live"}
REFUSALS = {
    "bot": "Sign in to confirm you’re not a bot",
    "private": "Private video. Sign in if you've been granted access to this video",
    "age": "Sign in to confirm your age. This video may be inappropriate for some users.",
    "members": "Join this channel to get access to members-only content like this video, and other exclusive perks.",
    "upcoming": "Premieres in 2 days",
}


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

    def __post_init__(self):
        if self.captions is None:
            self.captions = {"a.en": [f"today we talk about {self.title.lower()}", f"that was video {self.id}"]}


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
    handle = re.sub(r"\W", "", name).lower()
    videos = [Video(f"{handle[:6]:_<6}{number:05}", title, views=100 + number) for number, title in enumerate(titles)]
    return Channel(f"UC{handle:_<22}"[:24], f"@{handle}", name, videos, **options)


def _rounded(views):
    return f"{views // 100 / 10:g}K" if 1000 <= views < 10_000 else f"{views // 1000}K" if views >= 10_000 else views


def _item(video, is_old_layout):
    title, length = video.listed_title or video.title, f"{video.duration_s // 60}:{video.duration_s % 60:02}"
    if video.tab == "shorts":
        overlay = {"primaryText": {"content": title}, "secondaryText": {"content": f"{_rounded(video.views)} views"}}
        tap = {"innertubeCommand": {"reelWatchEndpoint": {"videoId": video.id}}}
        return {"shortsLockupViewModel": {"entityId": video.id, "onTap": tap, "overlayMetadata": overlay}}
    if is_old_layout:
        return {"videoRenderer": _renderer(video) | {"descriptionSnippet": {"runs": [{"text": "About…"}]}}}
    parts = [
        {"text": {"content": f"{_rounded(video.views)} views"}},
        {"text": {"content": video.age}, "accessibilityLabel": video.age},
    ]
    rows = [{"metadataParts": parts}]
    if video.refusal == "members":
        rows.append({"badges": [{"badgeViewModel": {"badgeStyle": "BADGE_MEMBERS_ONLY"}}]})
    badge = {"thumbnailBadgeViewModel": {"text": "Upcoming" if video.refusal == "upcoming" else length}}
    about = {"title": {"content": title}, "metadata": {"contentMetadataViewModel": {"metadataRows": rows}}}
    return {
        "lockupViewModel": {
            "contentId": video.id,
            "contentType": "LOCKUP_CONTENT_TYPE_VIDEO",
            "contentImage": {
                "thumbnailViewModel": {"overlays": [{"thumbnailBottomOverlayViewModel": {"badges": [badge]}}]}
            },
            "metadata": {"lockupMetadataViewModel": about},
        }
    }


def _renderer(video):
    return {
        "videoId": video.id,
        "title": {"runs": [{"text": video.listed_title or video.title}]},
        "lengthSeconds": str(video.duration_s),
        "viewCountText": {"simpleText": f"{video.views:,} views"},
        "publishedTimeText": {"simpleText": video.age},
    }


def next_page(token):
    return {"continuationItemRenderer": {"continuationEndpoint": {"continuationCommand": {"token": token}}}}


def _html(data):
    return f"<html><script>var ytInitialData = {json.dumps(data)};</script></html>"


def with_tabs(tabs, **rest):
    return {"contents": {"twoColumnBrowseResultsRenderer": {"tabs": [{"tabRenderer": tab} for tab in tabs]}}, **rest}


class YouTube(StandIn):
    def __init__(self):
        super().__init__()
        self.channels = []
        self.playlists = {}
        self.is_blocking = False
        self.token_era = 0
        self.api_quota = 10_000

    def add(self, name, titles, **options):
        self.channels.append(make_channel(name, titles, **options))
        return self.channels[-1]

    def find(self, video_id):
        return next(((c, v) for c in self.channels for v in c.videos if v.id == video_id), (None, None))

    def asked(self, part):
        return [request for request in self.requests if part in request.path]

    def answer(self, request):
        if request.path.startswith("/youtube/v3/"):
            return self._data_api(request.path.rpartition("/")[2], request.query)
        if self.is_blocking:
            return Reply("Too many requests", 429)
        if tab := re.fullmatch(r"/(?:channel/)?([^/]+)/(videos|shorts|streams)", request.path):
            return self._tab_page(*tab.groups())
        if request.path.startswith("/embed/"):  # yt-dlp tries the embedded player on an age-restricted video.
            return 'ytcfg.set({"INNERTUBE_CONTEXT": {"client": {"clientName": "WEB_EMBEDDED_PLAYER"}}});'
        routes = {
            "/watch": lambda: _html({"contents": {"twoColumnWatchNextResults": {"results": {}}}}),
            "/playlist": lambda: _html(self._playlist(request.query["list"])),
            "/youtubei/v1/browse": lambda: self._browse(request.json),
            "/youtubei/v1/player": lambda: self._player(request.json["videoId"]),
            "/api/timedtext": lambda: self._timed_text(request.query),
        }
        return routes.get(request.path, lambda: Reply({"error": {"message": "Not found"}}, 404))()

    def _tab_page(self, ref, tab):
        channel = next((c for c in self.channels if ref in (c.id, c.handle)), None)
        if channel is None:
            return Reply("Not found", 404)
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
        return _html(with_tabs(tabs, metadata={"channelMetadataRenderer": about}, header=header))

    def _items(self, channel, tab, start):
        videos = [video for video in channel.videos if video.tab == tab]
        items = [{"richItemRenderer": {"content": _item(v, channel.is_old_layout)}} for v in videos[start:][:PAGE_SIZE]]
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
        video_ids, stated_count = self.playlists[playlist_id]
        items = []
        for channel, video in map(self.find, video_ids):
            owner = {"text": channel.name, "navigationEndpoint": {"browseEndpoint": {"browseId": channel.id}}}
            items.append({"playlistVideoRenderer": _renderer(video) | {"shortBylineText": {"runs": [owner]}}})
        section = {"itemSectionRenderer": {"contents": [{"playlistVideoListRenderer": {"contents": items}}]}}
        header = {"playlistHeaderRenderer": {"stats": [{"runs": [{"text": str(stated_count)}, {"text": " videos"}]}]}}
        tabs = [{"selected": True, "content": {"sectionListRenderer": {"contents": [section]}}}]
        return with_tabs(tabs, metadata={"playlistMetadataRenderer": {"title": "A playlist"}}, header=header)

    def _player(self, video_id):
        channel, video = self.find(video_id)
        if video is None or video.refusal in REFUSALS:
            reason = REFUSALS[video.refusal] if video else "Video unavailable"
            return {"playabilityStatus": {"status": "LOGIN_REQUIRED", "reason": reason}}
        tracks = [
            {
                "baseUrl": f"https://www.youtube.com/api/timedtext?v={video.id}&track={code}&signature=SECRET"
                f"&lang={code.removeprefix('a.')}{'&exp=xpe' * (video.refusal == 'po_token' and code.endswith('en'))}",
                "vssId": code if code.startswith("a.") else f".{code}",
                "languageCode": code.removeprefix("a."),
                "name": {"simpleText": code},
                "isTranslatable": True,
            }
            | ({"kind": "asr"} if code.startswith("a.") else {})
            for code in video.captions
        ]
        translations = [{"languageCode": code, "languageName": {"simpleText": code}} for code in ("en", "ko")]
        media = {"itag": 18, "url": "https://r1.googlevideo.com/videoplayback?sig=SECRET", "mimeType": "video/mp4"}
        return {
            "playabilityStatus": {"status": "OK"},
            "streamingData": {"formats": [media]},
            "videoDetails": {
                "videoId": video.id,
                "title": video.title,
                "lengthSeconds": str(video.duration_s),
                "channelId": channel.id,
                "author": channel.name,
                "viewCount": str(video.views),
                "shortDescription": video.description,
                "isLiveContent": False,
            },
            "microformat": {"playerMicroformatRenderer": {"uploadDate": f"{video.date}T12:00:00+00:00"}},
            "captions": {
                "playerCaptionsTracklistRenderer": {"captionTracks": tracks, "translationLanguages": translations}
            },
        }

    def _timed_text(self, query):
        lines = ["a machine translation"] if "tlang" in query else self.find(query["v"])[1].captions[query["track"]]
        return {
            "events": [{"tStartMs": 4000 * n, "dDurationMs": 4000, "segs": [{"utf8": x}]} for n, x in enumerate(lines)]
        }

    def _data_api(self, resource, query):
        self.api_quota -= 1
        if self.api_quota < 0:
            return Reply({"error": {"errors": [{"reason": "quotaExceeded"}]}}, 403)
        if resource == "videos":
            return {"items": [_api_video(c, v) for c, v in map(self.find, query["id"].split(",")) if v]}
        if resource == "channels":
            found = [c for c in self.channels if query.get("forHandle") == c.handle or query.get("id") == c.id]
            return {"items": list(map(_api_channel, found))} if found else {}
        videos = next(c.videos for c in self.channels if c.id[2:] == query["playlistId"][2:])
        start = int(query.get("pageToken", 0))
        end = start + int(query["maxResults"])
        items = [{"contentDetails": {"videoId": video.id}} for video in videos[start:end]]
        return {"items": items, "pageInfo": {"totalResults": len(videos)}} | (
            {"nextPageToken": str(end)} if end < len(videos) else {}
        )


def _api_channel(channel):
    return {
        "id": channel.id,
        "snippet": {"title": channel.name, "customUrl": channel.handle, "description": channel.biography},
        "contentDetails": {"relatedPlaylists": {"uploads": f"UU{channel.id[2:]}"}},
        "statistics": {"videoCount": str(channel.stated_count or len(channel.videos))},
    }


def _api_video(channel, video):
    about = {"title": video.title, "description": video.description, "publishedAt": f"{video.date}T12:00:00Z"}
    return {
        "id": video.id,
        "snippet": about | {"channelId": channel.id, "channelTitle": channel.name, "liveBroadcastContent": "none"},
        "contentDetails": {"duration": f"PT{video.duration_s // 60}M{video.duration_s % 60}S"},
        "statistics": {"viewCount": str(video.views)},
    }
