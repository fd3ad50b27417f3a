"""Every connector, and the questions that are put to all of them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.engine.stage import Item
from feed_assets.sources.connector import SECONDS, Connector, Reference
from feed_assets.sources.files.connector import FilesConnector
from feed_assets.sources.youtube.connector import YouTubeConnector

_FILES = FilesConnector()
_LIVE: tuple[Connector, ...] = (YouTubeConnector(),)
# A path that exists wins over a live source that is spelled the same.
_ALL: tuple[Connector, ...] = (_FILES, *_LIVE)


def connector_of(platform: str) -> Connector:
    return next(connector for connector in _ALL if connector.platform == platform)


def by_connector(items: Iterable[Item]) -> list[tuple[Connector, list[Item]]]:
    """The items' rows must have a `platform`."""
    groups = defaultdict(list)
    for item in items:
        groups[item.row["platform"]].append(item)
    return [(connector_of(platform), group) for platform, group in groups.items()]


def identify(text: str, mode: str | None = None, folder: Path = Path()) -> Reference:
    """The source that a person means. A relative path starts at `folder`."""
    for connector in _ALL:
        if reference := connector.recognise(text, mode, folder):
            return reference
    raise FeedError(f"{text!r} is not {', nor '.join(connector.accepts for connector in _ALL)}")


def live_reference(text: str) -> Reference | None:
    found = (connector.recognise(text, None, Path()) for connector in _LIVE)
    return next(filter(None, found), None)


def bare_ref(text: str, kind: str) -> str:
    """The id or handle in a link to that kind of thing, else the text itself."""
    reference = live_reference(text)
    return reference.ref if reference and reference.kind == kind else text.strip()


def link_at(url: str | None, seconds: float | None, template: str | None = None) -> str | None:
    """A video's link, to the second when there is one. `template` is its `link_template`, if that is at hand."""
    if template and seconds is not None:
        return template.replace(SECONDS, str(int(seconds)))
    if url is None or seconds is None:
        return url
    templates = (connector.link_template(url) for connector in (*_LIVE, _FILES))
    return next(filter(None, templates), url).replace(SECONDS, str(int(seconds)))
