"""Every connector, and the questions that are put to all of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.settings import Settings
from feed_assets.engine.stage import Item
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.connector import SECONDS, Connector, Reference, Wanted
from feed_assets.sources.files.connector import FilesConnector
from feed_assets.sources.podcasts.connector import PodcastConnector, subscriptions
from feed_assets.sources.podcasts.references import feed_address
from feed_assets.sources.podcasts.tokens import tokens_in, without_tokens
from feed_assets.sources.youtube.connector import YouTubeConnector

_FILES = FilesConnector()
_PODCASTS, _YOUTUBE = PodcastConnector(), YouTubeConnector()
_LIVE: tuple[Connector, ...] = (_PODCASTS, _YOUTUBE)
# A saved feed is a show, and any other path that exists wins over a video or handle that is spelled the same.
_ALL: tuple[Connector, ...] = (_PODCASTS, _FILES, _YOUTUBE)


def connector_of(platform: str) -> Connector:
    return next(connector for connector in _ALL if connector.platform == platform)


def by_connector(items: Iterable[Item]) -> list[tuple[Connector, list[Item]]]:
    """The items' rows must have a `platform`."""
    groups = defaultdict(list)
    for item in items:
        groups[item.row["platform"]].append(item)
    return [(connector_of(platform), group) for platform, group in groups.items()]


def platforms_wanted(settings: Settings, is_wanted: Callable[[Wanted], bool]) -> list[str]:
    return [connector.platform for connector in _ALL if is_wanted(connector.wanted(settings))]


def visits_left(workspace: Workspace, channel_ids: Collection[str]) -> dict[str, int]:
    """By platform, for those that limit the pace."""
    backlogs = {connector.platform: connector.backlog(workspace) for connector in _ALL}
    return {platform: backlog.visits_left(channel_ids) for platform, backlog in backlogs.items() if backlog}


def seconds_for(workspace: Workspace, visits: Mapping[str, int]) -> float:
    backlogs = ((connector_of(platform).backlog(workspace), count) for platform, count in visits.items())
    return sum(backlog.seconds_for(count) for backlog, count in backlogs if backlog)


def identify(text: str, mode: str | None = None, folder: Path = Path()) -> Reference:
    """The source that a person means. A relative path starts at `folder`."""
    for connector in _ALL:
        if reference := connector.recognise(text, mode, folder):
            return reference
    accepted = (connector.accepts for connector in (_FILES, _YOUTUBE, _PODCASTS))
    raise FeedError(f"{text!r} is not {', nor '.join(accepted)}")


def identify_all(text: str, mode: str | None = None, folder: Path = Path()) -> list[Reference]:
    """Likewise, but an OPML file stands for all its shows."""
    return subscribed_to(text, folder) or [identify(text, mode, folder)]


def subscribed_to(text: str, folder: Path = Path()) -> list[Reference]:
    """The shows in an OPML file. Any other text gives none."""
    return [identify(address) for address in subscriptions(text, folder)]


def live_reference(text: str) -> Reference | None:
    found = (connector.recognise(text, None, Path()) for connector in _LIVE)
    return next(filter(None, found), None)


def bare_ref(text: str, kind: str) -> str:
    """The id or handle in a link to that kind of thing, else the text itself."""
    reference = live_reference(text)
    return reference.ref if reference and reference.kind == kind else text.strip()


def shown_ref(text: str) -> str:
    """What a person typed, without the token if it is a private feed's address."""
    address = feed_address(text)
    return without_tokens(address) if address and tokens_in(address) else text.strip()


def link_at(url: str | None, seconds: float | None, template: str | None = None) -> str | None:
    """A video's link, to the second when there is one. `template` is its `link_template`, if that is at hand."""
    if template and seconds is not None:
        return template.replace(SECONDS, str(int(seconds)))
    if url is None or seconds is None:
        return url
    templates = (connector.link_template(url) for connector in (*_LIVE, _FILES))
    return next(filter(None, templates), url).replace(SECONDS, str(int(seconds)))
