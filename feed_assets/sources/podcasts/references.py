"""The addresses and files by which people name a show."""

import re
from pathlib import Path
from urllib.parse import urlsplit, urlunsplit

from feed_assets.core.files import decode_text

PLATFORM = "podcast"
# What subscribe buttons put in front of a feed's address.
_APP_SCHEME = re.compile(r"\A(?:feed|pcast|podcast|itpc|rss):(?://)?(?P<inner>https?://)?", re.IGNORECASE)
_APPLE_LINK = re.compile(r"(?:https?://)?(?:podcasts|itunes)\.apple\.com/(?:[^?#]*/)?id(\d{1,15})(?![^/?#])", re.I)
_YOUTUBE_HOST = re.compile(r"(?:.+\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)")
_ROOT_TAG = re.compile(r"<(?:\w+:)?([A-Za-z]\w*)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_KINDS = {"rss": "feed", "atom": "feed", "feed": "feed", "rdf": "feed", "opml": "opml"}
_SNIFFED_BYTES = 16 * 1024


def web_address(text: str) -> str | None:
    """The text as an http or https address in one spelling, if it is one."""
    try:
        url = urlsplit(text.strip())
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            return None
    except ValueError:
        return None
    credentials, at, host = url.netloc.rpartition("@")
    path, query = (part.replace(" ", "%20") for part in (url.path or "/", url.query))
    return urlunsplit((url.scheme, f"{credentials}{at}{host.lower()}", path, query, ""))


def feed_address(text: str) -> str | None:
    """An address as people paste it. YouTube's are never podcast feeds."""
    text = _APP_SCHEME.sub(lambda found: found["inner"] or "http://", text.strip().strip("<>\"'"))
    address = web_address(text)
    return address if address and not _YOUTUBE_HOST.fullmatch(urlsplit(address).hostname or "") else None


def apple_id(text: str) -> str | None:
    found = _APPLE_LINK.match(text.strip().strip("<>\"'"))
    return found[1] if found else None


def apple_link(show_id: str) -> str:
    return f"https://podcasts.apple.com/podcast/id{show_id}"


def is_file(ref: str) -> bool:
    return Path(ref).is_absolute()


def place_of(address: str) -> str:
    """What stays of an address when only its scheme or a last slash changes."""
    return re.sub(r"\A\w+://(?:[^/?#]*@)?", "", address).rstrip("/")


def kind_of_file(path: Path) -> str | None:
    """feed or opml, by its first tag, or else by its suffix."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
    except (OSError, ValueError):
        return None
    text = _COMMENT.sub("", decode_text(start, errors="replace")).lstrip()
    root = _ROOT_TAG.search(text) if text.startswith("<") else None
    return _KINDS.get(root[1].lower() if root else "") or _KINDS.get(path.suffix.lower().lstrip("."))
