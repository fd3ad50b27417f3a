"""Counts the items in the data that yt-dlp parsed, since it can drop a page or stop early without a word."""

import json
import re
from collections.abc import Iterator
from typing import Any

from yt_dlp.utils import parse_count, traverse_obj

from feed_assets.sources.youtube.feed import Page

_CONTAINERS = frozenset(
    {"richGridRenderer", "sectionListRenderer", "itemSectionRenderer", "playlistVideoListRenderer", "gridRenderer"}
)
_NOT_VIDEOS = frozenset({"messageRenderer", "channelOwnerEmptyStateRenderer", "richSectionRenderer"})


def inspect_page(data: Any) -> Page | None:
    """None unless the reply has a list of videos, even an empty one."""
    tabs = ("contents", "twoColumnBrowseResultsRenderer", "tabs", ..., "tabRenderer", "content", {dict})
    actions = ("onResponseReceivedActions", "onResponseReceivedEndpoints")
    more = (actions, ..., "appendContinuationItemsAction", "continuationItems", {list})
    lists = [[content] for content in traverse_obj(data, tabs)] or traverse_obj(data, more)
    if not lists:
        return None
    page = Page(0, None)
    for name, item in _leaves(lists[0]):
        if name.startswith("continuationItem"):
            token = re.search(r'"token": "([^"]+)"', json.dumps(item))
            page.next_token = page.next_token or (token[1] if token else "unreadable")
        elif name not in _NOT_VIDEOS:
            page.item_count += 1
    return page


def stated_video_count(data: Any) -> int | None:
    """The least that the channel's header allows: "1.2K videos" may be 1,150."""
    found = re.search(r'"(\d[\d,.]*)([KM]?) videos?"', json.dumps(traverse_obj(data, "header")))
    if not found:
        return None
    count = parse_count(found[1] + found[2])
    step = {"": 0, "K": 10**3, "M": 10**6}[found[2]] // (10 if count / 1000 < 10 or "." in found[1] else 1)
    return count - step // 2


def _leaves(items: list[Any]) -> Iterator[tuple[str, Any]]:
    for item in items:
        named = [(k, v) for k, v in item.items() if isinstance(v, dict)] if isinstance(item, dict) else []
        name, content = named[0] if named else ("unknown", {})
        if name in _CONTAINERS:
            yield from _leaves(content.get("contents") or content.get("items") or [])
        else:
            yield name, content
