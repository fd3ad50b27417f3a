"""What any source hands over: a raw payload, and the facts read from it in common terms."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple

from feed_assets.core.values import digest

LOCAL_PREFIX = "local-"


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
    platform: str | None = None
    media_url: str | None = None
    link_template: str | None = None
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


def named_channel_id(name: str) -> str:
    """A stable, readable id for a channel known only by name."""
    slug = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40]
    return f"{LOCAL_PREFIX}{slug}{'-' if slug else ''}{digest(name.casefold())[:8]}"
