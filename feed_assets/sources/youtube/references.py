"""YouTube's ids and addresses: reading those that people paste, and making our own."""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from feed_assets.sources.connector import SECONDS, Reference
from feed_assets.sources.records import VideoFacts

PLATFORM = "youtube"
VIDEO_ID = r"[A-Za-z0-9_-]{11}"
CHANNEL_ID = r"UC[A-Za-z0-9_-]{22}"
_PLAYLIST_ID = r"(?:PL|UU|OL|FL)[A-Za-z0-9_-]{10,}"
_HANDLE = r"@[^\s/?#@]{1,100}"
_SITE = "https://www.youtube.com"
_HOST = re.compile(r"(?:(?:www|m|music)\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)")


def parse_reference(text: str, mode: str | None = None) -> Reference | None:
    """None if it isn't YouTube's. `mode` picks between a watch link's video and its playlist."""
    text = text.strip().strip("<>\"'")
    bare = {"channel": f"{_HANDLE}|{CHANNEL_ID}", "video": VIDEO_ID, "playlist": _PLAYLIST_ID}
    for kind, pattern in bare.items():
        if re.fullmatch(pattern, text):
            return Reference(PLATFORM, kind, text.lower() if text.startswith("@") else text)
    try:
        url = urlsplit(text if "://" in text else f"https://{text}")
    except ValueError:
        return None
    if not _HOST.fullmatch(url.hostname or ""):
        return None
    path, query = unquote(url.path), parse_qs(url.query)
    if channel := re.match(rf"/({_HANDLE})|/channel/({CHANNEL_ID})(?:/|$)|/((?:c|user)/[^/\s?#]+)", path):
        return Reference(PLATFORM, "channel", channel[2] or (channel[1] or channel[3]).lower())
    prefix = "" if url.hostname == "youtu.be" else "/(?:shorts|live|embed|v)"
    in_path = re.fullmatch(rf"{prefix}/({VIDEO_ID})/?", path)
    video_id = in_path[1] if in_path and in_path[1] != "videoseries" else query.get("v", [""])[0]
    playlist_id = query.get("list", [""])[0]
    has_video = bool(re.fullmatch(VIDEO_ID, video_id))
    if re.fullmatch(_PLAYLIST_ID, playlist_id) and (mode == "playlist" or not has_video):
        return Reference(PLATFORM, "playlist", playlist_id)
    return Reference(PLATFORM, "video", video_id) if has_video else None


def id_in(url: object, kind: str) -> str | None:
    """The id of that kind in a link, if it has one."""
    found = parse_reference(url) if isinstance(url, str) else None
    return found.ref if found and found.kind == kind else None


def is_video_id(text: str) -> bool:
    return bool(re.fullmatch(VIDEO_ID, text))


def is_uploads_playlist(playlist_id: str) -> bool:
    """UULF and its like are filtered views of the uploads, and don't count."""
    return bool(re.fullmatch(r"UU[\w-]{22}", playlist_id))


def watch_url(video_id: str) -> str:
    return f"{_SITE}/watch?v={video_id}"


def playlist_url(playlist_id: str) -> str:
    return f"{_SITE}/playlist?list={playlist_id}"


def channel_url(ref: str) -> str:
    """`ref` is an id, an @handle or a custom address such as c/name."""
    return f"{_SITE}/channel/{ref}" if ref.startswith("UC") else f"{_SITE}/{ref}"


def watch_template(url: str) -> str | None:
    return f"{url}&t={SECONDS}s" if url.startswith(watch_url("")) else None


def link_to_youtube(facts: VideoFacts, video_id: str) -> VideoFacts:
    facts.platform, facts.url = PLATFORM, watch_url(video_id)
    facts.link_template = watch_template(facts.url)
    return facts
