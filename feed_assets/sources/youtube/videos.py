"""One video's own record and captions, through yt-dlp."""

import time
from typing import NamedTuple

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import FaultKind
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.captions.languages import base_language, preference
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.records import Observation, Track
from feed_assets.sources.youtube.references import watch_url
from feed_assets.sources.youtube.rows import read_row
from feed_assets.sources.youtube.session import Downloaders

BLOCKS_IN_A_ROW = 3
STOPPED_BY_BLOCKS = "YouTube blocked several requests in a row; wait, or set youtube.cookies or youtube.proxy"
# Caption links are signed for about six hours.
_OFFER_LIFE_S = 4 * 3600
# Nothing but signed links, hundreds of them.
_LINK_LISTS = ("formats", "subtitles", "automatic_captions", "thumbnails")


class _Offer(NamedTuple):
    """The track to fetch for a video, or why there is none."""

    made_at: float
    track: Track | None = None
    url: str = ""
    fault: SourceFault | None = None


class VideoPages:
    """One for a run, so that enrichment and captions share each visit to a video's page."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._offers: dict[str, _Offer] = {}
        self._blocked_pages = self._blocked_captions = 0

    def can_visit(self) -> bool:
        return self._blocked_pages < BLOCKS_IN_A_ROW

    def can_fetch_captions(self, video_id: str) -> bool:
        return self._blocked_captions < BLOCKS_IN_A_ROW and (self.can_visit() or video_id in self._offers)

    def record(self, video_id: str) -> Observation:
        try:
            with self._run.shared(Downloaders).borrow() as downloader:
                info = downloader.extract_info(watch_url(video_id), download=False, process=False, ie_key="Youtube")
                needs_token = any("PO token was not provided" in warning for warning in downloader.warnings)
        except SourceFault as fault:
            self._blocked_pages = self._blocked_pages + 1 if fault.kind == FaultKind.BLOCKED else 0
            self._offers[video_id] = _Offer(time.monotonic(), fault=fault)
            raise
        self._blocked_pages = 0
        self._offers[video_id] = self._offer(info, needs_token)
        kept = {key: value for key, value in info.items() if key not in _LINK_LISTS and not key.startswith("_")}
        seen = read_row(sanitized(kept), watch_url(video_id))
        if not seen.video or not seen.channel_id:
            raise SourceFault(FaultKind.MISSING_FIELDS, f"the page of {video_id} names no title or channel")
        seen.scraped_at = now()
        seen.video.caption_languages = sorted({track.language or "" for track, _ in _tracks(info)})
        seen.video.has_subtitles = bool(seen.video.caption_languages) or (None if needs_token else False)
        return seen

    def captions(self, video_id: str, channel_id: str) -> Observation | None:
        """None if the video has no captions. Blank captions give an observation with no track."""
        if video_id not in self._offers or time.monotonic() - self._offers[video_id].made_at > _OFFER_LIFE_S:
            self.record(video_id)
        offer = self._offers.pop(video_id)
        try:
            if offer.fault:
                raise offer.fault
            text = self._download(offer.url) if offer.track else None
        except SourceFault as fault:
            self._blocked_captions = self._blocked_captions + 1 if fault.kind == FaultKind.BLOCKED else 0
            raise
        self._blocked_captions = 0
        if text is None or offer.track is None:
            return None
        try:
            tracks = [offer.track] if read_captions(offer.track.format, text).segments else []
        except FeedError as error:
            raise SourceFault(FaultKind.PARSER_FAILED, f"the captions are {error}") from error
        return Observation("captions", "yt-dlp", watch_url(video_id), text, channel_id, video_id, now(), tracks=tracks)

    def _download(self, url: str) -> str:
        with self._run.shared(Downloaders).borrow() as downloader:
            body = downloader.urlopen(url).read()
        if not body.strip():
            raise SourceFault(FaultKind.BLOCKED, "the captions came back empty, as they do without a PO token")
        return str(sanitized(body.decode(errors="replace")))

    def _offer(self, info: Row, needs_token: bool) -> _Offer:
        if info.get("live_status") in ("is_upcoming", "is_live", "post_live"):
            return _Offer(time.monotonic(), fault=SourceFault(FaultKind.DEFERRED, "it is live or yet to start"))
        tracks, wanted = _tracks(info), self._run.settings.transcripts.language
        # yt-dlp drops the tracks that need a token, and the right one may be among them.
        if needs_token and base_language(wanted) not in {base_language(track.language) for track, _ in tracks}:
            return _Offer(time.monotonic(), fault=SourceFault(FaultKind.BLOCKED, "its captions need a PO token"))
        if not tracks:
            return _Offer(time.monotonic())
        spoken = next((track.language for track, _ in tracks if track.is_generated), info.get("language"))
        # All of these are in a language that someone spoke or wrote, so none ranks as a translation.
        best = min(tracks, key=lambda t: preference(t[0].language, bool(t[0].is_generated), wanted, spoken)[1:])
        return _Offer(time.monotonic(), *best)


def _tracks(info: Row) -> list[tuple[Track, str]]:
    """Every track but machine translations."""
    return [
        (Track("json3", language.removesuffix("-orig"), is_generated, is_generated), form["url"])
        for key, is_generated in (("subtitles", False), ("automatic_captions", True))
        for language, forms in (info.get(key) or {}).items()
        for form in forms
        if form.get("ext") == "json3" and "tlang=" not in form["url"]
    ]
