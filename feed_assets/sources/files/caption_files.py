"""A caption or Markdown file as an observation."""

import re
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.files import read_text
from feed_assets.core.sanitize import sanitized
from feed_assets.sources.captions.markdown import read_markdown, split_front_matter
from feed_assets.sources.fields import Fields
from feed_assets.sources.files.file_names import split_name
from feed_assets.sources.files.folders import Folder
from feed_assets.sources.files.media_files import MEDIA_FORMATS, media_observation
from feed_assets.sources.records import Detail, Observation, Track, VideoFacts
from feed_assets.sources.youtube.references import is_video_id, link_to_youtube
from feed_assets.sources.youtube.rows import read_row, video_facts

_VTT_LANGUAGE = re.compile(r"^Language: *([A-Za-z-]{2,20})\s*$", re.MULTILINE)


def read_caption_file(path: Path, folder: Folder) -> Observation | None:
    """None for Markdown that is no transcript, such as a README."""
    format_name = path.suffix.lower().lstrip(".")
    if format_name in MEDIA_FORMATS:
        return _identified(media_observation(path), path, folder)
    text = sanitized(read_text(path))
    name = split_name(path)
    seen = Observation("captions", "captions", str(path), text, video=VideoFacts(Detail.FILE_NAME))
    stated_language = (found := _VTT_LANGUAGE.search(text[:200])) and found[1]
    if format_name == "md":
        try:
            front_matter, _ = split_front_matter(text)
            if front_matter is None and all(segment.start_s is None for segment in read_markdown(text)):
                return None
            stated_language = _take_front_matter(seen, sanitized(front_matter or {}))
        except FeedError as error:
            raise FeedError(f"{path}: {error}") from error
    seen.tracks = [Track(format_name, name.language or stated_language, is_original=name.is_original)]
    return _identified(seen, path, folder)


def _identified(seen: Observation, path: Path, folder: Folder) -> Observation:
    identity = folder.identify(path, seen.video_id, seen.channel_id)
    assert seen.video
    seen.video.is_channel_assumed |= seen.channel_id is None
    seen.video.title = seen.video.title or identity.title
    if not seen.video.url and is_video_id(identity.video_id):
        link_to_youtube(seen.video, identity.video_id)
    seen.video.url = seen.video.url or seen.video.media_url
    seen.video_id, seen.channel_id = identity.video_id, identity.channel_id
    seen.profiles = [identity.profile] if identity.profile else seen.profiles
    return seen


def _take_front_matter(seen: Observation, front_matter: dict[str, object]) -> str | None:
    """Fill in what the front matter states, and return the transcript's language."""
    fields = Fields(front_matter)
    stated = read_row(front_matter, seen.origin)
    # Notes often have an `id` of their own, which is no video's.
    has_video_id = stated.video_id and (stated.video_id != fields.id("id") or is_video_id(stated.video_id))
    seen.video_id = fields.id("videoid") or (stated.video_id if has_video_id else None)
    with_placeholder = read_row(front_matter | {"videoId": "unknown", "title": ""}, seen.origin)
    seen.channel_id, seen.profiles = with_placeholder.channel_id, with_placeholder.profiles
    seen.source, seen.scraped_at = "markdown", stated.scraped_at
    seen.video = video_facts(fields, seen.video_id, Fields())
    seen.video.is_channel_assumed = not fields.id("channelid")
    written_date = fields.get("publishdate", "publishedat", "published", "uploaddate", "date")
    if written_date and not seen.video.published_at:
        raise FeedError(f"the date {written_date!r} is ambiguous or incomplete; write it as YYYY-MM-DD")
    return fields.text("transcriptlanguage", "language", "lang")
