"""A tab or playlist listed by yt-dlp."""

import json
from collections.abc import Generator, Iterator
from typing import Any

from yt_dlp.networking import Request

from feed_assets.core.faults import FaultKind
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.records import Observation
from feed_assets.sources.youtube.feed import Page
from feed_assets.sources.youtube.raw_pages import inspect_page, stated_video_count
from feed_assets.sources.youtube.rows import read_row
from feed_assets.sources.youtube.session import Downloader, Downloaders

_MAX_REDIRECTS = 3
# A feed that only ever points onwards would never hand control back.
_MAX_PAGES_WITHOUT_VIDEOS = 5
_PLACEHOLDER_TITLES = ("[Private video]", "[Deleted video]")


class ScrapedFeed:
    def __init__(self, run: Run, url: str) -> None:
        self._run, self._url = run, url
        self.header: Observation | None = None
        self.stated_count: int | None = None
        self._received: list[Page] = []
        self._jump_token: str | None = None

    def jump_to(self, token: str) -> None:
        self._jump_token = token

    def pages(self) -> Generator[Page]:
        with self._run.shared(Downloaders).borrow() as downloader:
            downloader.on_request = self._redirect
            downloader.on_reply = lambda _, body: self._inspect(_data_in(body, downloader))
            listing = self._open(downloader)
            entries = listing.pop("entries", None) or ()
            listing = sanitized(listing) | {"epoch": int(now().timestamp())}
            self.header = read_row(listing, self._url)
            if "/playlist" in self._url:
                self.stated_count = listing.get("playlist_count")
            # A playlist is requested twice, and only the last reply is read.
            del self._received[:-1]
            yield from self._paged(entries, listing)

    def _open(self, downloader: Downloader) -> Row:
        url = self._url
        for _ in range(_MAX_REDIRECTS):
            result: Row = downloader.extract_info(url, download=False, process=False, ie_key="YoutubeTab")
            if result.get("_type") != "url":
                return result
            url = result["url"]
        raise SourceFault(FaultKind.PARSER_FAILED, "YouTube keeps redirecting")

    def _paged(self, entries: Any, listing: Row) -> Iterator[Page]:
        handed_over = 0
        uncounted = Page(0, None, is_counted=False)
        for entry in entries:
            seen = self._video(entry, listing)
            if handed_over == len(self._received):
                if seen.video:
                    uncounted.videos.append(seen)
                continue
            page = self._received[-1]
            yield from self._received[handed_over:-1]
            handed_over = max(handed_over, len(self._received) - 1)
            if seen.video:
                page.videos.append(seen)
            if len(page.videos) == page.item_count:
                handed_over += 1
                yield page
        yield from self._received[handed_over:]
        if uncounted.videos:
            yield uncounted
        elif not self._received:
            raise SourceFault(FaultKind.PARSER_FAILED, "the reply has no list of videos, not even an empty one")

    def _video(self, entry: Row, listing: Row) -> Observation:
        seen = read_row(sanitized(entry), self._url, listing)
        seen.scraped_at = now()
        if seen.video and seen.video.title in _PLACEHOLDER_TITLES:
            seen.video.title, seen.video.availability = None, "private"
        return seen

    def _redirect(self, request: Request) -> None:
        if self._jump_token and isinstance(request.data, bytes):
            request.data = json.dumps(json.loads(request.data) | {"continuation": self._jump_token}).encode()

    def _inspect(self, data: Any) -> None:
        if "channelAgeGateRenderer" in json.dumps(data):
            raise SourceFault(FaultKind.BLOCKED, "the channel is age-restricted; set youtube.cookies")
        if page := inspect_page(data):
            self._jump_token = None
            self._received.append(page)
            self.stated_count = self.stated_count or stated_video_count(data)
        recent = self._received[-_MAX_PAGES_WITHOUT_VIDEOS - 1 : -1]
        if len(recent) == _MAX_PAGES_WITHOUT_VIDEOS and not any(earlier.videos for earlier in recent):
            raise SourceFault(FaultKind.PARSER_FAILED, f"{len(recent)} pages in a row had no video that could be read")


def _data_in(body: bytes, downloader: Downloader) -> Any:
    """An API reply is JSON. Where a page keeps its data is for yt-dlp to know."""
    try:
        return json.loads(body)
    except ValueError:
        extractor = downloader.get_info_extractor("YoutubeTab")
        return extractor.extract_yt_initial_data("page", body.decode(errors="replace"), fatal=False)
