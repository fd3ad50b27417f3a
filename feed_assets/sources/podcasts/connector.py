"""Podcast feeds as a connector. The parser and the HTTP client are loaded when a request is due."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.log import log
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome
from feed_assets.sources.connector import Connector, Reference
from feed_assets.sources.podcasts.address_book import remember
from feed_assets.sources.podcasts.references import PLATFORM, apple_id, apple_link, feed_address, kind_of_file
from feed_assets.sources.registry import Source


class PodcastConnector(Connector):
    platform = PLATFORM
    accepts = "a podcast's feed address or Apple Podcasts link"

    def recognise(self, text: str, mode: str | None, folder: Path) -> Reference | None:
        if not (ref := _ref_of(text, folder)):
            return None
        if mode not in (None, "channel"):
            raise FeedError(f"{ref} is a podcast, which is a channel, but its mode says {mode}")
        return Reference(PLATFORM, "channel", ref)

    def list_items(self, run: Run, source: Source, is_full: bool) -> None:
        from feed_assets.sources.podcasts.listing import Listing

        Listing(run, source, is_full).update()

    def fetch_details(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome]:
        from feed_assets.sources.podcasts.chapters import fetch_chapters

        return fetch_chapters(run, items)

    def fetch_tracks(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome]:
        from feed_assets.sources.podcasts.transcripts import fetch_transcripts

        return fetch_transcripts(run, items)

    def fetch_audio(self, run: Run, item: Item, folder: Path) -> Path:
        from feed_assets.sources.podcasts.audio import download_audio

        return download_audio(run, item.item_id, folder)


def subscriptions(text: str, folder: Path) -> list[str]:
    """The feeds' addresses, if the text names an OPML file."""
    path = folder / Path(text).expanduser()
    if kind_of_file(path) != "opml":
        return []
    from feed_assets.sources.podcasts.opml import feeds_in

    return feeds_in(path)


def _ref_of(text: str, folder: Path) -> str | None:
    if show_id := apple_id(text):
        if "?i=" in text or "&i=" in text:
            log.warning("That link is to one episode, but its whole show is taken. --title or --newest narrows it")
        return apple_link(show_id)
    if address := feed_address(text):
        return remember(address)
    path = folder / Path(text).expanduser()
    return str(path.resolve()) if kind_of_file(path) == "feed" else None
