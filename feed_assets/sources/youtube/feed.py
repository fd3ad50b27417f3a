"""A tab or playlist, page by page, whichever service lists it."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Protocol

from feed_assets.sources.records import Observation


@dataclass
class Page:
    # How many videos the reply held, whether or not they could be read.
    item_count: int
    next_token: str | None
    videos: list[Observation] = field(default_factory=list)
    # False if yt-dlp read these from replies in which nothing could be counted.
    is_counted: bool = True


class Feed(Protocol):
    """`header` and `stated_count` are known once the first page has been yielded."""

    header: Observation | None
    stated_count: int | None

    def pages(self) -> Generator[Page]:
        """Each is requested only when asked for. Raises `SourceFault`."""

    def jump_to(self, token: str) -> None:
        """Have the next page be the one that an earlier walk didn't get to."""
