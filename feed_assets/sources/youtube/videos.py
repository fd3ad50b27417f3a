"""One visit to a video's page, through yt-dlp: its own record, and its captions."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from yt_dlp.utils import traverse_obj

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import FaultKind
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.captions.languages import base_language
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.records import Observation
from feed_assets.sources.youtube.offers import Offer, best_offer, offers_in, spoken_language
from feed_assets.sources.youtube.references import watch_url
from feed_assets.sources.youtube.rows import read_row
from feed_assets.sources.youtube.session import Downloaders

NOT_OVER = ("is_upcoming", "is_live", "post_live")
# Nothing but signed links, hundreds of them.
_LINK_LISTS = ("formats", "subtitles", "automatic_captions", "thumbnails")
_CAPTION_LINK = re.compile(rb'/api/timedtext\?[^"]{0,2000}?\bv=')


@dataclass
class VideoPage:
    info: Row
    record: Observation
    # Why the record, or the list of caption tracks, can't be taken as whole.
    record_fault: SourceFault | None
    captions_fault: SourceFault | None


class _Replies:
    """What YouTube itself said. When a player request fails, yt-dlp only warns, and finds no tracks."""

    def __init__(self, video_id: str) -> None:
        self._video_id = video_id
        self.is_playable = self.links_to_captions = False

    def read(self, url: str, body: bytes) -> None:
        is_player = "/youtubei/v1/player" in url
        if is_player or "/watch?" in url:
            self.links_to_captions |= bool(_CAPTION_LINK.search(body))
        if is_player:
            reply = _json_or_none(body)
            is_ok = traverse_obj(reply, ("playabilityStatus", "status")) == "OK"
            self.is_playable |= is_ok and traverse_obj(reply, ("videoDetails", "videoId")) == self._video_id


def open_page(run: Run, video_id: str) -> VideoPage:
    """The caller counts the visit against the `Allowance`."""
    replies = _Replies(video_id)
    with run.shared(Downloaders).borrow() as downloader:
        downloader.on_reply = replies.read
        info = downloader.extract_info(watch_url(video_id), download=False, process=False, ie_key="Youtube")
        needs_token = any("PO token was not provided" in warning for warning in downloader.warnings)
        failed_request = downloader.failed_request()
    if info.get("live_status") in NOT_OVER:
        not_over = SourceFault(FaultKind.DEFERRED, "it is live or yet to start")
        return VideoPage(info, _record(video_id, info, is_list_whole=False), not_over, not_over)
    if not replies.is_playable and not offers_in(info):
        raise failed_request or SourceFault(FaultKind.PARSER_FAILED, "YouTube's player gave no reply that is known")
    captions_fault = _why_tracks_are_missing(info, replies, needs_token, run.settings.transcripts.language)
    record, record_fault = _record(video_id, info, is_list_whole=not captions_fault), None
    if record.video and not record.video.published_at:
        record_fault = failed_request or SourceFault(FaultKind.MISSING_FIELDS, "the video's page gives no date")
    return VideoPage(info, record, record_fault, captions_fault)


def fetch_captions(run: Run, page: VideoPage) -> Observation | None:
    """None if the video has no captions. Blank captions give an observation with no track."""
    if page.captions_fault:
        raise page.captions_fault
    if not (offer := best_offer(page.info, run.settings.transcripts.language)):
        return None
    text = _download(run, offer)
    if not isinstance(events := traverse_obj(_json_or_none(text), "events"), list):
        raise SourceFault(FaultKind.PARSER_FAILED, "what came back is not a caption track")
    if _is_unknown_shape(events):
        raise SourceFault(FaultKind.PARSER_FAILED, "the caption track has a shape that isn't known; update feed-assets")
    try:
        tracks = [offer.track] if read_captions(offer.track.format, text).segments else []
    except FeedError as error:
        raise SourceFault(FaultKind.PARSER_FAILED, f"the captions are {error}") from error
    seen = page.record
    return Observation("captions", "yt-dlp", seen.origin, text, seen.channel_id, seen.video_id, now(), tracks=tracks)


def _is_unknown_shape(events: list[Row]) -> bool:
    """With its keys renamed, a track would read as blank, or as all said in the first second."""
    spoken = [event for event in events if _holds_words(traverse_obj(event, ("segs", ..., "utf8")))]
    if not spoken:
        return _holds_words(events)
    return len(spoken) > 1 and not any("tStartMs" in event for event in spoken)


def _holds_words(value: object) -> bool:
    if isinstance(value, dict):
        return _holds_words(list(value.values()))
    if isinstance(value, list):
        return any(map(_holds_words, value))
    return isinstance(value, str) and bool(value.strip())


def _why_tracks_are_missing(info: Row, replies: _Replies, needs_token: bool, wanted: str) -> SourceFault | None:
    languages = {base_language(offer.track.language) for offer in offers_in(info)}
    # yt-dlp drops the tracks that need a token, and the right one may be among them.
    if needs_token and base_language(wanted) not in languages:
        return SourceFault(FaultKind.BLOCKED, "its captions need a PO token")
    if replies.links_to_captions and not info.get("subtitles") and not info.get("automatic_captions"):
        return SourceFault(FaultKind.PARSER_FAILED, "YouTube links to captions, but yt-dlp found none; update yt-dlp")
    return None


def _record(video_id: str, info: Row, is_list_whole: bool) -> Observation:
    kept = {key: value for key, value in info.items() if key not in _LINK_LISTS and not key.startswith("_")}
    seen = read_row(sanitized(kept), watch_url(video_id))
    if not seen.video or not seen.channel_id:
        raise SourceFault(FaultKind.MISSING_FIELDS, f"the page of {video_id} names no title or channel")
    seen.scraped_at = now()
    seen.video.language = spoken_language(info)
    seen.video.caption_languages = sorted({offer.track.language or "" for offer in offers_in(info)})
    seen.video.has_subtitles = bool(seen.video.caption_languages) or (False if is_list_whole else None)
    return seen


def _download(run: Run, offer: Offer) -> str:
    """As yt-dlp does it, which passes for a browser where the track asks for that."""
    with run.shared(Downloaders).borrow() as downloader, TemporaryDirectory() as folder:
        downloader.on_reply = _refuse_empty
        path = Path(folder, "captions.json")
        downloader.dl(str(path), offer.download, subtitle=True)
        return str(sanitized(path.read_text(encoding="utf-8", errors="replace")))


def _refuse_empty(url: str, body: bytes) -> None:
    if not body.strip():
        raise SourceFault(FaultKind.BLOCKED, "the captions came back empty, as they do without a PO token")


def _json_or_none(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None
