"""YouTube's pages and the Data API, read by the code that runs use."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from feed_assets.core.faults import FaultKind
from feed_assets.core.progress import duration
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Wait
from feed_assets.operations.canary.probe import Differs, Result, finding, held, probe
from feed_assets.sources.connector import Reference
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.youtube.data_api import ApiFeed
from feed_assets.sources.youtube.feed import Feed, Page
from feed_assets.sources.youtube.pace import Allowance
from feed_assets.sources.youtube.references import PLATFORM, channel_url
from feed_assets.sources.youtube.scraped_feed import ScrapedFeed
from feed_assets.sources.youtube.videos import fetch_captions, open_page

# YouTube's own channel, which has many pages of captioned videos.
_CHANNEL = "@youtube"
_MOST_VISITS = 3
_UPDATE = "YouTube may have changed: pip install -U yt-dlp. If that doesn't help, report it with this line"
_ADVICE = {
    FaultKind.BLOCKED: "Wait an hour, or set youtube.cookies or youtube.proxy, or add apify to transcripts.providers",
    FaultKind.REQUEST_FAILED: "Check the network and youtube.proxy. If they work: pip install -U yt-dlp",
}
_API_ADVICE = {
    FaultKind.BAD_KEY: "Or remove it, and pages are read instead",
    FaultKind.BLOCKED: "Enable the YouTube Data API for the key's project, or wait for the next day's quota",
}


def probe_pages(run: Run) -> Iterator[Row]:
    feed, video_ids = ScrapedFeed(run, f"{channel_url(_CHANNEL)}/videos"), list[str]()
    with closing(feed.pages()) as pages:
        first_page = partial(_first_page, feed, pages, video_ids)
        yield (listed := probe("YouTube: a channel's page lists its videos", first_page, _UPDATE, _ADVICE))
        if held(listed):
            yield probe("YouTube: a listing goes on to the next page", partial(_next_page, pages), _UPDATE, _ADVICE)
    visit = partial(_visit, run, video_ids)
    yield probe("YouTube: a video's page gives its date and captions", visit, _UPDATE, _ADVICE)
    if limit := run.settings.youtube.allowance:
        used = Allowance(run.workspace).used()
        detail = f"trying it would cause a block. {used} are used now; if runs are blocked, lower videos_per_hour"
        yield finding(f"YouTube: {limit} videos an hour are allowed", Result.UNTESTED, detail)


def probe_data_api(run: Run) -> Iterator[Row]:
    feed = ApiFeed(run, Reference(PLATFORM, "channel", _CHANNEL))
    with closing(feed.pages()) as pages:
        advice = "Check youtube.data_api_url, or remove YOUTUBE_API_KEY"
        yield probe("Data API: the key lists a channel", partial(_first_page, feed, pages, []), advice, _API_ADVICE)


def _first_page(feed: Feed, pages: Iterator[Page], video_ids: list[str]) -> str:
    page = _whole(next(pages))
    video_ids += [seen.video_id for seen in page.videos if seen.video_id]
    if not feed.header or not feed.header.channel_id:
        raise SourceFault(FaultKind.MISSING_FIELDS, "the page names no channel id")
    if feed.stated_count is None:
        raise Differs("it states no number of videos, so a listing that ends early may go unnoticed", Result.WARNING)
    return f"{len(page.videos)} of {_CHANNEL}'s {feed.stated_count} videos"


def _next_page(pages: Iterator[Page]) -> str:
    if (page := next(pages, None)) is None:
        raise SourceFault(FaultKind.CUT_SHORT, "the first page leads to no other")
    return f"{len(_whole(page).videos)} more"


def _whole(page: Page) -> Page:
    if not page.videos or len(page.videos) < page.item_count:
        raise SourceFault(FaultKind.PARSER_FAILED, f"{len(page.videos)} of a page's {page.item_count} items were read")
    return page


def _visit(run: Run, video_ids: list[str]) -> str:
    if not video_ids:
        raise Differs("no video was listed", Result.UNTESTED)
    allowance = Allowance(run.workspace)
    for video_id in video_ids[:_MOST_VISITS]:
        if isinstance(ticket := allowance.take(), Wait):
            raise Differs(f"{ticket.reason}; try again in {duration(ticket.seconds)}", Result.UNTESTED)
        try:
            with allowance.visiting(ticket):
                if language := _captions_language(run, video_id):
                    return f"{video_id} has captions in {language}"
        except SourceFault as fault:
            if fault.kind not in (FaultKind.DEFERRED, FaultKind.UNAVAILABLE):
                raise
    raise SourceFault(FaultKind.PARSER_FAILED, f"none of {_CHANNEL}'s newest videos seems to have captions")


def _captions_language(run: Run, video_id: str) -> str | None:
    page = open_page(run, video_id)
    if page.record_fault:
        raise page.record_fault
    seen = fetch_captions(run, page)
    return seen.tracks[0].language if seen and seen.tracks else None
