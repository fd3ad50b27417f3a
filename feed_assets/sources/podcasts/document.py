"""One page of a feed, in plain terms. feedparser reads RSS and Atom; it keeps only one of each podcast tag, so lxml
reads those."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser
from lxml import etree

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MEGABYTE
from feed_assets.core.values import Row, parse_count, parse_seconds, parse_time
from feed_assets.sources.files.media_files import MEDIA_FORMATS
from feed_assets.sources.podcasts.markup import Pieces, cut_up, local_name, mended, tree_of
from feed_assets.sources.podcasts.references import web_address

MAX_ENTRIES = 50_000
_MAX_PIECE_CHARACTERS = 2 * MEGABYTE
_MAX_ROOT_CHARACTERS = 16_000
_NOT_MEDIA = re.compile(r"image/|application/(?:pdf|epub|zip|x-bittorrent)")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|</?([A-Za-z][\w:]*)(?:\s[^<>]*)?/?>", re.I | re.DOTALL)
_BLOCKS = frozenset("p br div li tr h1 h2 h3 h4 h5 h6 hr blockquote".split())
_DURATION_UNITS = {"h": 3600, "m": 60, "s": 1}


class Offer(NamedTuple):
    """A transcript that the publisher links to."""

    url: str
    type: str | None
    language: str | None


@dataclass
class Episode:
    markup: str
    guid: str | None
    title: str | None
    description: str | None
    published_at: datetime | None
    duration_s: float | None
    audio_url: str
    page_url: str | None
    season: int | None
    number: int | None
    offers: list[Offer]
    chapters_url: str | None
    chapters: list[Row]
    people: list[Row]


@dataclass
class Header:
    markup: str
    title: str | None
    description: str | None
    language: str | None
    guid: str | None
    people: list[Row]
    self_url: str | None
    new_url: str | None
    next_url: str | None
    is_blocked: bool
    says_it_is_whole: bool


@dataclass
class Page:
    header: Header
    episodes: list[Episode]
    without_audio_count: int
    # Why it may hold more than was read.
    damage: str | None


def read_page(text: str, address: str) -> Page:
    """Raises FeedError if it is no feed. Relative links start at `address`."""
    pieces = cut_up(mended(text))
    if len(pieces.entries) > MAX_ENTRIES:
        raise FeedError(f"it has more than {MAX_ENTRIES:,} entries, which is the limit")
    if len(pieces.header) > _MAX_PIECE_CHARACTERS or len(pieces.opening) > _MAX_ROOT_CHARACTERS:
        raise FeedError("its header is far larger than a feed's")
    episodes, unread_count = [], 0
    for markup in pieces.entries:
        try:
            if episode := _episode(markup, pieces, address):
                episodes.append(episode)
        except FeedError:
            unread_count += 1
    damage = f"{unread_count} of its entries can't be read" if unread_count else None
    return Page(
        _header(pieces.header, address),
        episodes,
        len(pieces.entries) - len(episodes) - unread_count,
        "it breaks off before its end" if pieces.is_cut_short else damage,
    )


def _parsed(text: str) -> tuple[Any, list["etree._Element"]]:
    """Given a string, feedparser would open it as a file or an address."""
    content = BytesIO(text.encode(errors="replace"))
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = feedparser.parse(content, sanitize_html=False, resolve_relative_uris=False)
        tree = tree_of(text)
    except Exception as error:
        raise FeedError("its markup can't be read") from error
    return parsed, [] if tree is None else list(tree.iter())


def _named(elements: list["etree._Element"], name: str) -> Iterator["etree._Element"]:
    return (element for element in elements if local_name(element) == name)


def _text(elements: list["etree._Element"], name: str) -> str | None:
    return next((element.text.strip() for element in _named(elements, name) if element.text), None)


def _header(markup: str, address: str) -> Header:
    parsed, elements = _parsed(markup)
    # A live item describes a stream, and its guid and people aren't the show's.
    live = {inner for item in _named(elements, "liveitem") for inner in item.iter()}
    own = [element for element in elements if element not in live]
    if live:
        parsed, _ = _parsed(re.sub(r"(?is)<(\w+:liveItem)\b.*?(?:</\1>|\Z)", "", markup))
    links = {link.get("rel"): _link(link.get("href"), address) for link in _named(own, "link")}
    return Header(
        markup=markup,
        title=_line(parsed.feed.get("title")),
        description=_prose(parsed.feed.get("summary") or parsed.feed.get("subtitle")),
        language=_language(parsed.feed.get("language")),
        guid=_text(own, "guid"),
        people=_people(own),
        self_url=links.get("self"),
        new_url=_link(_text(own, "new-feed-url"), address),
        next_url=links.get("next") or links.get("prev-archive"),
        is_blocked=any(_is_yes(block.text) and not block.get("id") for block in _named(own, "block")),
        says_it_is_whole=any("syndication/history" in str(element.tag) for element in _named(own, "complete")),
    )


def _episode(markup: str, pieces: Pieces, address: str) -> Episode | None:
    """None for an entry with no audio or video."""
    if len(markup) > _MAX_PIECE_CHARACTERS:
        raise FeedError("it is too large")
    parsed, elements = _parsed(pieces.opening + markup + pieces.closing)
    if not parsed.entries:
        raise FeedError("it is no entry")
    entry = parsed.entries[0]
    files = [*entry.get("enclosures", ()), *entry.get("media_content", ())]
    if not (media := min(filter(_is_media, files), key=lambda f: "audio" not in f.get("type", ""), default=None)):
        if not files and re.search(r"<enclosure\b[^>]*url=\W?\w", markup, re.IGNORECASE):
            raise FeedError("its enclosure is malformed")
        return None
    texts = [entry.get("summary") or "", *(content.value for content in entry.get("content", ()))]
    chapter_files = (
        _link(element.get("url") or element.get("href"), address) for element in _named(elements, "chapters")
    )
    return Episode(
        markup=markup,
        guid=(entry.get("id") or "").strip() or None,
        title=_line(entry.get("title") or entry.get("itunes_title")),
        description=_prose(max(texts, key=len)),
        published_at=_published_at(entry),
        duration_s=_duration_s(entry.get("itunes_duration") or media.get("duration")),
        audio_url=_link(_address_of(media), address) or "",
        page_url=None if entry.get("guidislink") else web_address(_link(entry.get("link"), address) or ""),
        season=parse_count(_text(elements, "season")),
        number=parse_count(_text(elements, "episode")),
        offers=[
            Offer(url, element.get("type"), _language(element.get("language")))
            for element in _named(elements, "transcript")
            if (url := _link(element.get("url"), address))
        ],
        chapters_url=next(filter(None, chapter_files), None),
        chapters=[{"startTime": e.get("start"), "title": e.get("title")} for e in _named(elements, "chapter")],
        people=_people(elements),
    )


def _address_of(file: Row) -> str:
    return (file.get("href") or file.get("url") or "").strip()


def _is_media(file: Row) -> bool:
    """Types are often wrong or missing, so a file counts unless it is plainly something else."""
    address, stated = _address_of(file), (file.get("type") or file.get("medium") or "").lower()
    suffix = re.search(r"\.(\w{2,4})\Z", address.partition("?")[0].lower())
    if not address or "shockwave" in stated:
        return False
    if stated.startswith(("audio", "video")) or (suffix and suffix[1] in MEDIA_FORMATS):
        return True
    return "href" in file and not _NOT_MEDIA.match(stated) and (not suffix or suffix[1] in ("php", "aspx"))


def _link(given: str | None, base: str) -> str | None:
    """An address of another kind than http is kept as it is, to be refused when it is needed."""
    if not given or not given.strip():
        return None
    try:
        joined = urljoin(base, given.strip())
    except ValueError:
        joined = given
    return web_address(joined) or joined


def _people(elements: list["etree._Element"]) -> list[Row]:
    people = _named(elements, "person")
    return [{"name": name, "role": e.get("role", "host").lower()} for e in people if (name := _line(e.text))]


def _published_at(entry: Any) -> datetime | None:
    """Where the time of day is broken, the day still counts."""
    given = entry.get("published") or dict.get(entry, "updated") or ""
    parts = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    has_year_and_month = re.search(r"[A-Za-z]{3}\w*,? \d{2,4}|\A\s*\d{4}-\d\d-\d\d", given)
    if parts and has_year_and_month and 1900 < parts.tm_year < 2200:
        return datetime(*parts[:5], min(parts.tm_sec, 59), tzinfo=UTC)  # type: ignore[misc]
    with warnings.catch_warnings(action="ignore"):
        return parse_time(given) or parse_time(re.sub(r"\A\s*[A-Za-z]+,|\s\d+:\d.*", "", given[:100]))


def _duration_s(given: str | None) -> float | None:
    spelled = re.findall(r"(\d{1,6})\s*([hms])", (given or "")[:40].lower())
    return parse_seconds(given) or sum(int(count) * _DURATION_UNITS[unit] for count, unit in spelled) or None


def _language(given: str | None) -> str | None:
    found = re.fullmatch(r"([a-z]{2,3})(?:[-_](\w{2,8}))?", (given or "").strip().lower())
    return found and (f"{found[1]}-{found[2].upper()}" if found[2] else found[1])


def _is_yes(given: str | None) -> bool:
    return (given or "").strip().lower() in ("yes", "true")


def _prose(html: str | None) -> str | None:
    text = unescape(_MARKUP.sub(lambda tag: "\n" if (tag[2] or "").lower() in _BLOCKS else "", html or ""))
    return "\n".join(filter(None, map(_tidy, text.splitlines()))) or None


def _line(text: str | None) -> str | None:
    return _tidy(unescape(text or "")) or None


def _tidy(line: str) -> str:
    return " ".join(unicodedata.normalize("NFC", line).split())
