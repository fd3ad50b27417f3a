"""From an Apple Podcasts link to the show's feed."""

import json

from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts.references import web_address
from feed_assets.sources.podcasts.web import Limit, Request, Web

_LIMIT = Limit(1, "for Apple's directory")


def look_up(run: Run, show_id: str) -> tuple[str, bool]:
    """The feed's address, and whether that may be a private one."""
    address = f"{run.settings.feeds.apple_lookup_url}?id={show_id}"
    body, reply = run.shared(Web).read(Request(address, _LIMIT, may_be_local=True))
    try:
        feeds = [result.get("feedUrl") for result in json.loads(body)["results"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise SourceFault(FaultKind.PARSER_FAILED, "Apple's directory gave a reply that can't be read") from None
    if not feeds:
        raise SourceFault(FaultKind.NOT_FOUND, "Apple's directory has no such show")
    if not (feed := web_address(str(feeds[0]))):
        raise SourceFault(FaultKind.NOT_FOUND, "Apple's directory gives no feed for it. Ask the publisher for one")
    return feed, reply.is_local
