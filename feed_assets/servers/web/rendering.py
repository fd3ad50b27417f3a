"""The templates, and the filters with which they show outside text as text."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from feed_assets.core.marks import marked_pieces
from feed_assets.core.values import clock

# Enough of a passage to find it in its transcript.
_SAID_CHARACTERS = 60


def marked(text: str, matches: Sequence[tuple[int, int]], offset: int = 0) -> Markup:
    """`offset` is where the text starts in the one that the matches refer to."""
    pieces = marked_pieces(text, [(start - offset, end - offset) for start, end in matches])
    return Markup().join(Markup("<mark>%s</mark>") % piece if is_match else escape(piece) for piece, is_match in pieces)


def with_citation_links(text: str) -> Markup:
    return Markup(re.sub(r"\[(\d+)\]", r'<a class="cite" href="#cite-\1">[\1]</a>', str(escape(text))))


def web_link(url: str | None) -> str | None:
    """Any other scheme could run a script, or can't be opened from a page."""
    return url if url and url.startswith(("https://", "http://")) else None


def address(*parts: str, **parameters: Any) -> str:
    given = {name: value for name, value in parameters.items() if value not in (None, "", [], False)}
    path = "/" + "/".join(quote(part, safe="") for part in parts)
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def moment_address(video_id: str, seconds: float | None, query: str | None = None, said: str = "") -> str:
    """The transcript page, open at that second or, if there is none, where that is said."""
    if seconds is None:
        return address("video", video_id, said=said[:_SAID_CHARACTERS], q=query) + "#now"
    return address("video", video_id, t=f"{seconds:.1f}".removesuffix(".0"), q=query) + "#now"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("feed_assets.servers.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "marked": marked,
        "with_citation_links": with_citation_links,
        "web_link": web_link,
        "clock": clock,
        "counted": counted,
        "day": lambda day: f"{day.day} {day:%b %Y}",
    }
    environment.globals |= {"address": address, "moment_address": moment_address}
    return environment
