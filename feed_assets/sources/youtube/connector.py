"""YouTube as a connector. yt-dlp is slow to import, so what uses it is loaded when a request is due."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.settings import Settings
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Wait
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.connector import Reference, Wanted
from feed_assets.sources.registry import Source
from feed_assets.sources.youtube.backlog import YouTubeBacklog
from feed_assets.sources.youtube.bought import forecast_purchases
from feed_assets.sources.youtube.references import PLATFORM, parse_reference, watch_template


class YouTubeConnector:
    platform = PLATFORM
    accepts = "a YouTube @handle, id or link to a channel, playlist or video"

    def recognise(self, text: str, mode: str | None, folder: Path) -> Reference | None:
        reference = parse_reference(text, mode)
        if reference is None and mode == "channel":
            reference = parse_reference(f"@{text.strip()}")
        if reference and mode not in (None, reference.kind):
            raise FeedError(f"{text!r} is a {reference.kind}, but its mode says {mode}")
        return reference

    def list_items(self, run: Run, source: Source, is_full: bool) -> None:
        from feed_assets.sources.youtube.listing import Listing

        Listing(run, source, is_full).update()

    def fetch_details(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome | Wait]:
        from feed_assets.sources.youtube.details import fetch_details

        return fetch_details(run, items)

    def fetch_tracks(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome | Wait]:
        from feed_assets.sources.youtube.tracks import fetch_tracks

        return fetch_tracks(run, items)

    def fetch_audio(self, run: Run, item: Item, folder: Path) -> Path:
        from feed_assets.sources.youtube.audio import AudioDownloads

        return run.shared(AudioDownloads).download(item.item_id, folder)

    def forecast_tracks(self, settings: Settings, jobs: Sequence[Job]) -> Cost | None:
        return forecast_purchases(settings, jobs)

    def wanted(self, settings: Settings) -> Wanted:
        # Downloading from YouTube is something to opt into.
        return Wanted(details=settings.youtube.enrich, audio="speech" in settings.transcripts.providers)

    def backlog(self, workspace: Workspace) -> YouTubeBacklog:
        return YouTubeBacklog(workspace)

    def link_template(self, url: str) -> str | None:
        return watch_template(url)
