"""The official YouTube Data API: listing and enrichment, within the day's quota."""

import re
from collections.abc import Generator, Sequence
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter, ValidationError

from feed_assets.core.faults import FaultKind
from feed_assets.core.sanitize import sanitized
from feed_assets.core.secrets import secret
from feed_assets.core.values import Row, now, parse_count, parse_seconds, parse_time
from feed_assets.engine.run import Run
from feed_assets.sources.connector import Reference
from feed_assets.sources.faults import SourceFault, kind_of_status
from feed_assets.sources.records import Detail, Observation, Profile, VideoFacts
from feed_assets.sources.youtube.feed import Page
from feed_assets.sources.youtube.references import link_to_youtube, watch_url
from feed_assets.store.tables.live import API_QUOTA

SOURCE = "youtube-data-api"
IDS_A_CALL = 50
_DURATION = TypeAdapter(timedelta)
_CHAPTER = re.compile(r"^\W{0,2}((?:\d+:)?\d{1,2}:\d\d)\W+(.+)$", re.MULTILINE)
_PARTS_READ = {"channels": {"id", "contentDetails"}, "playlistItems": {"contentDetails"}, "videos": {"id", "snippet"}}
_LIVE_STATUS = {"upcoming": "is_upcoming", "live": "is_live", "none": "not_live"}


def has_key() -> bool:
    return secret("YOUTUBE_API_KEY") is not None


class DataApi:
    def __init__(self, run: Run) -> None:
        import httpx

        self._run = run
        self._http = httpx.Client(base_url=run.settings.youtube.data_api_url, timeout=30)

    def get(self, resource: str, **parameters: str | int | None) -> Row:
        import httpx

        self._use_quota()
        given = {name: value for name, value in parameters.items() if value is not None}
        try:
            reply = self._http.get(resource, params=given | {"key": secret("YOUTUBE_API_KEY")})
        except httpx.HTTPError as error:
            raise SourceFault(FaultKind.REQUEST_FAILED, f"the Data API gave no answer: {error}") from error
        try:
            body = sanitized(reply.json())
        except ValueError:
            body = None
        if not reply.is_success:
            raise _refusal(reply.status_code, body)
        if not _is_list_of(resource, body):
            raise SourceFault(FaultKind.PARSER_FAILED, f"the Data API's reply is not a list of {resource}")
        return {"items": []} | dict(body)

    def videos(self, video_ids: Sequence[str]) -> list[Observation]:
        """Unavailable videos are left out."""
        reply = self.get("videos", part="snippet,contentDetails,statistics", id=",".join(video_ids))
        return [_video(item) for item in reply["items"]]

    def _use_quota(self) -> None:
        day = now().astimezone(ZoneInfo("America/Los_Angeles")).date()
        limit = self._run.settings.youtube.daily_quota
        with self._run.store.transaction() as db:
            used = db.value("select units from api_quota where day = $day", day=day) or 0
            if used < limit:
                db.upsert(API_QUOTA, [{"day": day, "units": used + 1}])
                return
        raise SourceFault(FaultKind.BLOCKED, f"youtube.daily_quota ({limit}) is used up until midnight Pacific time")


class ApiFeed:
    """A channel's uploads, or a playlist."""

    def __init__(self, run: Run, reference: Reference) -> None:
        self._api, self._reference = run.shared(DataApi), reference
        self.header: Observation | None = None
        self.stated_count: int | None = None
        self._token: str | None = None

    def jump_to(self, token: str) -> None:
        self._token = token

    def pages(self) -> Generator[Page]:
        playlist_id = self._reference.ref if self._reference.kind == "playlist" else self._uploads()
        while True:
            try:
                reply = self._api.get(
                    "playlistItems",
                    part="contentDetails",
                    playlistId=playlist_id,
                    maxResults=IDS_A_CALL,
                    pageToken=self._token,
                )
            except SourceFault as fault:
                if fault.kind != FaultKind.NOT_FOUND or self.stated_count != 0:
                    raise
                reply = {}  # A channel with no uploads has no such playlist.
            total = parse_count(reply.get("pageInfo", {}).get("totalResults"))
            self.stated_count = max(self.stated_count or 0, total or 0)
            self._token = reply.get("nextPageToken")
            yield self._page(reply.get("items", []))
            if not self._token:
                return

    def _page(self, items: list[Row]) -> Page:
        video_ids = [item["contentDetails"]["videoId"] for item in items]
        found = {seen.video_id: seen for seen in (self._api.videos(video_ids) if video_ids else ())}
        videos = [
            found.get(video_id)
            or Observation(
                "video",
                SOURCE,
                watch_url(video_id),
                item,
                video_id=video_id,
                scraped_at=now(),
                video=link_to_youtube(VideoFacts(Detail.LISTING, availability="private"), video_id),
            )
            for video_id, item in zip(video_ids, items, strict=True)
        ]
        return Page(len(items), self._token, videos)

    def _uploads(self) -> str:
        ref = self._reference.ref
        by = {"forHandle" if ref.startswith("@") else "id": ref}
        items = self._api.get("channels", part="snippet,contentDetails,statistics", **by).get("items")
        if not items:
            raise SourceFault(FaultKind.NOT_FOUND, f"the Data API knows no channel {ref}")
        channel, about = items[0], items[0].get("snippet", {})
        profile = Profile(about.get("title"), about.get("customUrl"), about.get("description") or None)
        self.header = Observation("channel", SOURCE, ref, channel, channel["id"], None, now(), profiles=[profile])
        self.stated_count = parse_count(channel.get("statistics", {}).get("videoCount"))
        return str(channel["contentDetails"]["relatedPlaylists"]["uploads"])


def _refusal(status: int, body: Any) -> SourceFault:
    error = body.get("error") if isinstance(body, dict) else None
    stated = error if isinstance(error, dict) else {}
    reasons = ", ".join(str(fault.get("reason")) for fault in stated.get("errors", ()))
    detail = f"the Data API answered {status} {reasons}".strip()
    # A wrong key has the same status and reason as any other bad request.
    if "API key" in str(stated.get("message")):
        return SourceFault(FaultKind.BAD_KEY, f"{detail}: {stated['message']} Check YOUTUBE_API_KEY")
    if status == HTTPStatus.NOT_FOUND and not reasons:
        return SourceFault(FaultKind.REQUEST_FAILED, f"{detail}; check youtube.data_api_url")
    return SourceFault(kind_of_status(status), detail)


def _is_list_of(resource: str, body: Any) -> bool:
    """So that a reply of another shape is never read as "no such channel" or "no videos"."""
    if not isinstance(body, dict):
        return False
    if "items" not in body:
        return resource == "channels" and body.keys() <= {"kind", "etag", "pageInfo"}
    needed = _PARTS_READ[resource]
    items = body["items"]
    return isinstance(items, list) and all(isinstance(item, dict) and needed <= item.keys() for item in items)


def _video(item: Row) -> Observation:
    about, counts = item.get("snippet", {}), item.get("statistics", {})
    facts = VideoFacts(
        Detail.OWN_RECORD,
        title=about.get("title"),
        description=about.get("description"),
        published_at=parse_time(about.get("publishedAt")),
        is_published_at_approximate=False,
        duration_s=_duration_s(item.get("contentDetails", {}).get("duration")),
        view_count=parse_count(counts.get("viewCount")),
        is_view_count_rounded=False,
        like_count=parse_count(counts.get("likeCount")),
        live_status=_LIVE_STATUS.get(about.get("liveBroadcastContent", "")),
        availability="public",
        language=about.get("defaultAudioLanguage"),
        chapters=_chapters(about.get("description") or ""),
    )
    link_to_youtube(facts, item["id"])
    profiles = [Profile(about["channelTitle"])] if about.get("channelTitle") else []
    return Observation(
        "video", SOURCE, watch_url(item["id"]), item, about.get("channelId"), item["id"], now(), facts, profiles
    )


def _duration_s(iso_8601: object) -> float | None:
    try:
        return _DURATION.validate_python(iso_8601).total_seconds() or None
    except ValidationError:
        return None


def _chapters(description: str) -> list[Row] | None:
    """YouTube makes chapters of a description's timed lines when there are several and the first is at 0:00."""
    marks = [(parse_seconds(time), title.strip()) for time, title in _CHAPTER.findall(description)]
    if len(marks) < 2 or marks[0][0]:
        return None
    ends = [start for start, _ in marks[1:]] + [None]
    return [{"start_time": s, "end_time": e, "title": t} for (s, t), e in zip(marks, ends, strict=True)]
