"""The feeds in a podcast app's export."""

import re
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_SETTINGS_BYTES, read_text
from feed_assets.core.log import log
from feed_assets.sources.podcasts.markup import local_name, mended, tree_of
from feed_assets.sources.podcasts.references import feed_address

MAX_FEEDS = 5000
# Some apps list every episode too.
_MAX_BYTES = 8 * MAX_SETTINGS_BYTES


def feeds_in(path: Path) -> list[str]:
    """Their addresses, each once, from folders at any depth."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", mended(read_text(path, _MAX_BYTES)))
    root = re.search(r"<opml\b", text, re.IGNORECASE)
    tree = tree_of(text[root.start() :]) if root else None
    if tree is None:
        raise FeedError(f"{path} is not OPML: it has no <opml> tag")
    outlines = [{k.lower(): v for k, v in e.attrib.items()} for e in tree.iter() if local_name(e) == "outline"]
    feeds = [outline for outline in outlines if "xmlurl" in outline]
    stated_count = len(re.findall(r"\bxmlurl\s*=", text, re.IGNORECASE))
    if len(feeds) < stated_count or not re.search(r"</opml\s*>", text, re.IGNORECASE):
        raise FeedError(f"{path} is cut short or malformed after {len(feeds)} feeds. Export it again")
    addresses = []
    for outline in feeds:
        if address := feed_address(outline["xmlurl"]):
            addresses.append(address)
        else:
            name = (outline.get("title") or outline.get("text") or "")[:80]
            log.warning("%s: %r is left out, as it has no http address of a podcast feed", path.name, name)
    if not 0 < len(addresses) <= MAX_FEEDS:
        raise FeedError(f"{path} names {len(addresses)} podcast feeds; it needs from 1 to {MAX_FEEDS:,}")
    return list(dict.fromkeys(addresses))
