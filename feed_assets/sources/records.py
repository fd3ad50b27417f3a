"""What any source hands over: a raw payload, and the facts read from it in common terms."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple

LOCAL_PREFIX = "local-"


def is_made_up(some_id: str) -> bool:
    """Made-up ids are longer than YouTube's 11 characters, so a real id is never mistaken for one."""
    return some_id.startswith(LOCAL_PREFIX) and len(some_id) > 11


def watch_url(video_id: str) -> str:
    return f"https://www.youtube.com/watch?v={video_id}"


class Detail(IntEnum):
    """How close to the video a record was taken. Closer wins."""

    FILE_NAME = 0
    LISTING = 1
    OWN_RECORD = 2


@dataclass(slots=True)
class VideoFacts:
    """The columns of `video_observations`. Unknown is None."""

    detail: Detail
    is_channel_assumed: bool = False
    title: str | None = None
    description: str | None = None
    url: str | None = None
    published_at: datetime | None = None
    is_published_at_approximate: bool | None = None
    duration_s: float | None = None
    view_count: int | None = None
    is_view_count_rounded: bool | None = None
    like_count: int | None = None
    tab: str | None = None
    live_status: str | None = None
    availability: str | None = None
    language: str | None = None
    chapters: list[dict[str, Any]] | None = None
    has_subtitles: bool | None = None
    caption_languages: list[str] | None = None


class Profile(NamedTuple):
    name: str | None
    handle: str | None = None
    description: str | None = None
    representation: str = "topLevel"


class Track(NamedTuple):
    """Captions somewhere in a payload. They are parsed later, so a better parser needs no new fetch."""

    format: str
    language: str | None = None
    is_generated: bool | None = None
    is_original: bool = False
    payload_path: tuple[str, ...] = ()


@dataclass(slots=True)
class Observation:
    """`scraped_at` is the time that the source states. A live fetch sets it to the time of the fetch."""

    kind: str
    source: str
    origin: str
    payload: Any
    channel_id: str | None = None
    video_id: str | None = None
    scraped_at: datetime | None = None
    video: VideoFacts | None = None
    profiles: list[Profile] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
