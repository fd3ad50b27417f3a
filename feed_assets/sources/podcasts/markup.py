"""Cutting a feed into its header and its entries, so that one malformed entry spoils no other."""

import re
from typing import NamedTuple

from lxml import etree

from feed_assets.core.errors import FeedError

_LITERAL = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_ROOT = re.compile(rf"{_LITERAL}|<(?P<prefix>\w+:)?(?P<name>rss|feed|rdf|html)(?=[\s>])[^<>]*>", re.I | re.DOTALL)
_STRAY = re.compile(rf"(?P<literal>{_LITERAL})|&(?!#?\w{{1,32}};)", re.DOTALL)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Pieces(NamedTuple):
    """Nothing before the root tag is kept, so no entity is ever declared."""

    header: str
    entries: list[str]
    # What goes around an entry to make a feed of it.
    opening: str
    closing: str
    is_cut_short: bool


def mended(text: str) -> str:
    """Without the two faults that hand-made XML most often has: bare ampersands and control characters."""
    return _STRAY.sub(lambda found: found["literal"] or "&amp;", _CONTROL.sub("", text))


def tree_of(text: str) -> "etree._Element | None":
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, load_dtd=False)
    return etree.fromstring(text.encode(errors="replace"), parser)


def local_name(element: "etree._Element") -> str:
    """Publishers give one namespace several addresses, or none."""
    return re.split("[}:]", element.tag)[-1].lower() if isinstance(element.tag, str) else ""


def cut_up(text: str) -> Pieces:
    root = next((found for found in _ROOT.finditer(text) if found["name"]), None)
    if root is None or root["name"].lower() == "html":
        what = "a web page" if root else "something else" if text.strip() else "empty"
        raise FeedError(f"it is {what}, not an RSS or Atom feed")
    kind, prefix = root["name"].lower(), root["prefix"] or ""
    entry_name = f"{prefix}entry" if kind == "feed" else "item"
    tags = re.compile(rf"{_LITERAL}|<(?P<slash>/?)(?P<name>{entry_name}|{prefix}{kind})(?=[\s>])[^<>]*>", re.I | re.S)
    header: list[str] = []
    entries: list[str] = []
    start, is_in_entry, is_closed = root.start(), False, False
    for tag in tags.finditer(text, root.end()):
        is_entry = (tag["name"] or "").lower() == entry_name.lower()
        if is_entry and not tag["slash"]:
            (entries if is_in_entry else header).append(text[start : tag.start()])
            start, is_in_entry = tag.start(), True
        elif is_entry and is_in_entry:
            entries.append(text[start : tag.end()])
            start, is_in_entry = tag.end(), False
        elif tag["slash"] and not is_entry:
            (entries if is_in_entry else header).append(text[start : tag.end()])
            is_closed = True
            break
    if not is_closed and not is_in_entry:
        header.append(text[start:])
    opening, closing = root[0], f"</{prefix}{root['name']}>"
    if kind == "rss":
        opening, closing = f"{opening}<channel>", f"</channel>{closing}"
    return Pieces("".join(part.strip() for part in header), entries, opening, closing, not is_closed)
