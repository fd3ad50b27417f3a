"""What a transcript says of its own recording, in front matter, a header or a link."""

import re
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.sources.captions.segment import Captions
from feed_assets.sources.fields import Fields
from feed_assets.sources.records import Detail, Observation
from feed_assets.sources.youtube.ids_in_names import looks_like_id
from feed_assets.sources.youtube.references import id_in, is_video_id, watch_url
from feed_assets.sources.youtube.rows import DATE_KEYS, LINK_KEYS, read_row

_ID_KEYS = ("videoid", "youtubeid", "youtubevideoid", "ytid")
# These may hold a link, a bare id, or something else altogether.
_LOOSE_KEYS = (
    "source sourceurl sourcelink media medialink mediaurl video youtube yt embed episodeurl original id".split()
)
_ADDRESS = re.compile(r"https?://[^\s<>\"')\]]+")
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
_CHANNEL_KEYS = ("channelname", "channel", "uploader", "author", "podcast", "show", "creator")


def stated_observation(captions: Captions, origin: str, has_front_matter: bool) -> Observation:
    """Its ids are None, and its facts unknown, wherever the transcript is silent."""
    fields = Fields(captions.stated)
    video_id = _video_id(fields, captions.link)
    row = captions.stated | {"channel_name": _channel_name(fields), "url": _link(fields, video_id)}
    seen = read_row(row, origin, video_id=video_id or "unknown")
    assert seen.video
    seen.video_id = video_id
    seen.video.detail = Detail.OWN_RECORD if seen.video.title and has_front_matter else Detail.FILE_NAME
    seen.video.is_channel_assumed = not fields.id("channelid")
    written_date = fields.get(*DATE_KEYS)
    if has_front_matter and written_date and not seen.video.published_at:
        raise FeedError(f"the date {written_date!r} is ambiguous or incomplete; write it as YYYY-MM-DD")
    return seen


def stated_language(stated: Row) -> str | None:
    code = Fields(stated).text("transcriptlanguage", "languagecode", "language", "lang")
    return code if code and re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,12}){0,2}", code) else None


def _video_id(fields: Fields, link_in_body: str | None) -> str | None:
    if video_id := fields.id(*_ID_KEYS):
        return video_id
    for value in [*(fields.get(key) for key in (*_ID_KEYS, *LINK_KEYS, *_LOOSE_KEYS)), link_in_body]:
        if not (text := _first_text(value)):
            continue
        address = _ADDRESS.search(text)
        found = id_in(address[0] if address else text, "video")
        if found and (found != text or looks_like_id(text)):
            return found
    return None


def _link(fields: Fields, video_id: str | None) -> str | None:
    if video_id and is_video_id(video_id):
        return watch_url(video_id)
    addresses = (_ADDRESS.search(_first_text(fields.get(key))) for key in (*LINK_KEYS, *_LOOSE_KEYS))
    return next((address[0] for address in addresses if address), None)


def _channel_name(fields: Fields) -> str | None:
    for key in _CHANNEL_KEYS:
        if name := _first_text(fields.get(key)):
            return _MARKDOWN_LINK.sub(r"\1", _WIKILINK.sub(r"\1", name))
    return None


def _first_text(value: Any) -> str:
    """Obsidian keeps a property as a list, and YAML reads an unquoted [[link]] as a list in a list."""
    while isinstance(value, list) and value:
        value = value[0]
    return value.strip()[:2000] if isinstance(value, str) else ""
