"""HTML transcripts, as podcast hosts publish them: the page's blocks become the lines of a written transcript."""

import re
from dataclasses import replace

from lxml import etree

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.sources.captions.prose import read_prose
from feed_assets.sources.captions.segment import Captions

_UNSPOKEN = frozenset("aside button footer head iframe nav noscript script select style svg template".split())
_BLOCKS = frozenset("article blockquote br dd details div dt header li main p pre section summary tr".split())
_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_META_KEYS = {"og:title": "title", "og:url": "url", "article:published_time": "date"}
_TURN = re.compile(r"([^\n:]{1,60}):?\s+(\d{1,3}:\d\d(?::\d\d)?)")


def is_web_page(text: str) -> bool:
    return bool(
        re.match(r"\s*+(?:<!--[^>]*+>\s*+)?<(?:!doctype html|html|body|cite|div|p)\b", text[:1000], re.IGNORECASE)
    )


class _Lines:
    """Receives the parser's events, so that no depth of nesting matters."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.stated: Row = {}
        self._unspoken_depth = self._preformatted_depth = 0
        self._cite_start: int | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._unspoken_depth += tag in _UNSPOKEN
        self._preformatted_depth += tag == "pre"
        if tag == "cite":
            self._cite_start = len(self.pieces)
        if tag == "meta" and (key := _META_KEYS.get(attributes.get("property", ""))):
            self.stated[key] = attributes.get("content")
        elif tag in _HEADINGS and not self._unspoken_depth:
            self.pieces.append(f"\n{_HEADINGS[tag]} ")
        elif tag in _BLOCKS or tag == "cite":
            self.pieces.append("\n")
        elif tag in ("td", "time"):
            self.pieces.append(" ")

    def end(self, tag: str) -> None:
        self._unspoken_depth -= tag in _UNSPOKEN
        self._preformatted_depth -= tag == "pre"
        if tag == "time":
            self._join_speaker_and_time()
        if tag in _BLOCKS or tag in _HEADINGS or tag in ("cite", "time"):
            self.pieces.append("\n")

    def _join_speaker_and_time(self) -> None:
        """A <cite> and then a <time> open a turn, which in plain text only several of them would show."""
        start, self._cite_start = self._cite_start, None
        if start is not None and (turn := _TURN.fullmatch("".join(self.pieces[start:]).strip())):
            self.pieces[start:] = [f"\n{turn[1].strip()} ({turn[2]}):"]

    def data(self, text: str) -> None:
        if not self._unspoken_depth:
            self.pieces.append(text if self._preformatted_depth else text.replace("\n", " "))

    def close(self) -> str:
        return re.sub(r"[ \t]+", " ", "".join(self.pieces))


def read_web_page(text: str) -> Captions:
    if not text.strip():
        raise FeedError("the file is empty")
    lines = _Lines()
    try:
        written = etree.fromstring(text.encode(), etree.HTMLParser(target=lines, encoding="utf-8", huge_tree=True))
    except etree.LxmlError as error:
        raise FeedError(f"not valid HTML: {error}") from error
    captions = read_prose(written)
    return replace(captions, stated=captions.stated | lines.stated)
