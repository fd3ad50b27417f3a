"""One row from yt-dlp, an Apify actor or front matter, as an observation.

Producers name the same facts differently, so each fact is looked up under all of its known names.
"""

import re
import unicodedata

from feed_assets.core.values import Row, parse_count, parse_seconds, parse_time
from feed_assets.sources.captions.embedded import tracks_in
from feed_assets.sources.fields import Fields
from feed_assets.sources.records import Detail, Observation, Profile, VideoFacts, named_channel_id
from feed_assets.sources.youtube.ids_in_names import looks_like_id
from feed_assets.sources.youtube.references import CHANNEL_ID, id_in, is_video_id, link_to_youtube

LINK_KEYS = ("webpageurl", "url", "videourl", "youtubeurl", "link", "videolink", "youtubelink", "watchurl")
DATE_KEYS = """uploaddate publishedat publishdate published date pubdate datepublished publisheddate publishedon
    uploadedat releasedate airdate""".split()
_TAB_IN_URL = re.compile(r"youtube\.com/(?:.+/(videos|shorts|streams)/?(?:\?|$)|(shorts)/)")
_NESTED_FACTS = ("videodetails", "snippet", "statistics", "metadata", "videoinfo")
_TITLE_KEYS = ("title", "fulltitle", "videotitle")
_APIFY_TABS = {"video": "videos", "shorts": "shorts", "stream": "streams"}
_APIFY_KEYS = frozenset({"videoId", "channelId", "inputUrl", "viewCount", "errorCode", "error", "scrapedAt"})


def is_playlist(row: Row) -> bool:
    return row.get("_type") in ("playlist", "multi_video") or isinstance(row.get("entries"), list)


def tab_in(url: str | None) -> str | None:
    found = _TAB_IN_URL.search(url or "")
    return found and (found[1] or found[2])


def read_row(row: Row, origin: str, listing: Row | None = None, video_id: str | None = None) -> Observation:
    """`listing` is the playlist or tab that the row is an entry of, and `video_id` overrules the row's own.

    The channel is None if nothing says.
    """
    fields, parent = _flattened(row), Fields(listing)
    source = "yt-dlp" if _APIFY_KEYS.isdisjoint(row) else "apify"
    scraped_at = parse_time(fields.get("scrapedat", "epoch", "fetchedat") or parent.get("epoch"))
    seen = Observation("status", source, origin, row, scraped_at=scraped_at)
    url = fields.text(*LINK_KEYS, "inputurl")
    if not video_id and (fields.get("error") or fields.get("errorcode")):
        seen.kind = "error"
        seen.video_id, seen.channel_id = fields.id("videoid") or id_in(url, "video"), fields.id("channelid")
        return seen
    is_collection = is_playlist(row) or row.get("ie_key") == "YoutubeTab"
    seen.video_id = video_id or (None if is_collection else _video_id(row, fields, url))
    seen.channel_id, is_assumed, seen.profiles = _channel(fields, parent, is_collection)
    if seen.video_id:
        seen.kind = "video"
        seen.video = video_facts(fields, seen.video_id, parent)
        seen.video.is_channel_assumed = is_assumed
        seen.tracks = tracks_in(row)
    elif seen.channel_id and is_playlist(row):
        seen.kind = "channel"
    else:
        seen.profiles = []
    return seen


def _flattened(row: Row) -> Fields:
    """Some producers keep the video's facts, or the channel's, in an object of their own."""
    own = Fields(row)
    about = Fields(own.get("channel"), own.get("author"))
    channel = {
        "channel_name": about.text("channelname", "name", "title"),
        "channel_id": about.get("channelid")
        or (about.get("id") if re.fullmatch(CHANNEL_ID, about.text("id") or "") else None),
        "channel_url": about.get("channelurl", "url"),
    }
    return Fields(row, *(own.get(key) for key in _NESTED_FACTS), channel)


def _video_id(row: Row, fields: Fields, url: str | None) -> str | None:
    # An id with nothing to describe it, as in a file of questions, is only a mention.
    is_described = url or fields.get("title", "description", "channelid", "transcript") is not None
    if (is_described or tracks_in(row)) and (found := fields.id("videoid", "youtubeid") or id_in(url, "video")):
        return found
    found = fields.id("id")
    is_video = fields.get(*_TITLE_KEYS) is not None or fields.get("iekey") == "Youtube"
    is_video = is_video or (looks_like_id(found or "") and bool(tracks_in(row)))
    return found if found and is_video and not re.fullmatch(CHANNEL_ID, found) else None


def _channel(fields: Fields, parent: Fields, is_collection: bool) -> tuple[str | None, bool, list[Profile]]:
    """The row's channel id, whether that is only its playlist's, and the profiles that the row carries."""
    name = fields.text("channelname", "channel", "ownerchannelname", "channeltitle", "uploader", "author", "podcast")
    if not name and fields.text("extractorkey") == "Generic":
        name = fields.text("series", "playlisttitle")  # yt-dlp takes a podcast's feed as a playlist.
    handle = fields.text("channelusername", "uploaderid")
    linked_id = id_in(fields.get("channelurl"), "channel") or ""
    channel_id = fields.id("channelid") or (linked_id if re.fullmatch(CHANNEL_ID, linked_id) else None)
    is_assumed = False
    if not channel_id and (owner := fields.id("playlistchannelid") or parent.id("channelid")):
        owner_name = fields.text("playlistchannel") or parent.text("channel", "uploader")
        if name in (None, owner_name):
            channel_id, name = owner, owner_name
            handle = fields.text("playlistuploaderid") or parent.text("uploaderid")
            is_assumed = (fields.text("playlistid") or parent.text("id") or "").startswith(("PL", "OL", "FL"))
    if not channel_id and name:
        channel_id, is_assumed = named_channel_id(unicodedata.normalize("NFC", name)), True
    is_channel_page = is_collection and not (fields.text("id") or "").startswith(("PL", "UU", "OL", "FL"))
    biography = fields.text("description" if is_channel_page else "channeldescription")
    profiles = [Profile(name, _handle(handle), biography)]
    for key in ("aboutChannelInfo", "channelMetadata"):
        if nested := fields.get(key.lower()):
            about = Fields(nested)
            profiles.append(
                Profile(
                    about.text("channelname", "title"),
                    _handle(about.text("channelusername", "handle")),
                    about.text("channeldescription", "description"),
                    key,
                )
            )
    return channel_id, is_assumed, [profile for profile in profiles if any(profile[:3])]


def _handle(text: str | None) -> str | None:
    return f"@{text.lstrip('@')}" if text and not re.fullmatch(CHANNEL_ID, text) else None


def video_facts(fields: Fields, video_id: str | None, parent: Fields) -> VideoFacts:
    is_flat = fields.get("type") in ("url", "url_transparent")
    published_at = parse_time(fields.get("timestamp", "releasetimestamp")) or parse_time(fields.get(*DATE_KEYS))
    views = parse_count(fields.get("viewcount", "views"))
    description = fields.get("description", "shortdescription", "text" if fields.get("channelid") else "")
    languages, subtitles = fields.get("captionlanguages"), fields.get("subtitles")
    chapters = fields.get("chapters")
    facts = VideoFacts(
        detail=Detail.LISTING if is_flat or fields.get("type") == "nfo" else Detail.OWN_RECORD,
        title=" ".join(unicodedata.normalize("NFC", fields.text(*_TITLE_KEYS) or "").split()) or None,
        description=description if isinstance(description, str) else None,
        published_at=published_at,
        is_published_at_approximate=is_flat if published_at else None,
        duration_s=parse_seconds(fields.get("durationseconds", "duration", "lengthseconds", "length")),
        view_count=views,
        is_view_count_rounded=None if views is None else is_flat and _may_be_rounded(views),
        like_count=parse_count(fields.get("likecount", "likes")),
        tab=tab_in(parent.text("webpageurl") or fields.text("playlistwebpageurl"))
        or tab_in(fields.text("url"))
        or _APIFY_TABS.get(fields.text("type") or ""),
        live_status=fields.text("livestatus"),
        availability="subscriber_only" if fields.get("ismembersonly") is True else fields.text("availability"),
        language=fields.text("language") if fields.get("transcript") is None else None,
        chapters=chapters if isinstance(chapters, list) else None,
        has_subtitles=None if subtitles is None else bool(subtitles),
        caption_languages=sorted(map(str, languages)) if isinstance(languages, list) else None,
    )
    _add_link(facts, fields, video_id)
    return facts


def _may_be_rounded(views: int) -> bool:
    """Listings show at most three significant digits, as in 1.2K or 345K."""
    return views >= 1000 and len(str(views).rstrip("0")) <= 3


def _add_link(facts: VideoFacts, fields: Fields, video_id: str | None) -> None:
    stated = fields.text(*LINK_KEYS) or ""
    if stated.startswith(("https://", "http://")) and not id_in(stated, "video") and "youtu" not in stated:
        facts.url = None if re.search(r"\s", stated) else stated
    elif video_id and (is_video_id(video_id) or video_id in stated):
        link_to_youtube(facts, video_id)
