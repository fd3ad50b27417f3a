"""A transcript, a recording or a `.description` file as an observation."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from feed_assets.core.errors import FeedError
from feed_assets.core.files import read_text
from feed_assets.core.sanitize import sanitized
from feed_assets.sources.captions.parsed import ParsedCaptions
from feed_assets.sources.captions.recognition import DATA_SUFFIXES, SUFFIXES, NotTranscript, recognize
from feed_assets.sources.files.file_names import format_of, split_name
from feed_assets.sources.files.media_files import MEDIA_FORMATS, MEDIA_SOURCE, media_observation
from feed_assets.sources.files.outcomes import PassedOver
from feed_assets.sources.files.scan import DESCRIPTION_FORMAT
from feed_assets.sources.files.stated import stated_language, stated_observation
from feed_assets.sources.files.words import words_hash
from feed_assets.sources.records import Detail, Observation, Track, VideoFacts

# The values of `source` for an observation that is a whole file, as against a row of a listing or an export.
WHOLE_FILE_SOURCES = ("captions", "markdown", DESCRIPTION_FORMAT, MEDIA_SOURCE)
# Every page that we write has this in its front matter, even after a person has edited it.
_OWN_PAGE = re.compile(r"^checksum: [\"']?sha256-[0-9a-f]{16}\b", re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    """The observation has only the ids that the content states. A description has no `words_hash`."""

    path: Path
    seen: Observation
    words_hash: str | None


def is_own_page(text: str) -> bool:
    return bool(_OWN_PAGE.search(text[:2000]))


def read_file(path: Path, below_root: PurePath, parsed: ParsedCaptions) -> Reading | PassedOver | NotTranscript:
    """Raises `FeedError` if it is meant as a transcript and can't be read."""
    format_name = format_of(path.name)
    if format_name in MEDIA_FORMATS:
        seen = media_observation(path)
        return Reading(path, seen, seen.payload["fingerprint"])
    if format_name not in SUFFIXES | {DESCRIPTION_FORMAT}:
        return NotTranscript.OTHER_DATA
    text = sanitized(read_text(path))
    if format_name == DESCRIPTION_FORMAT:
        facts = VideoFacts(Detail.LISTING, description=text.strip() or None)
        return Reading(path, Observation("video", DESCRIPTION_FORMAT, str(path), text, video=facts), None)
    if is_own_page(text):
        return PassedOver.OWN_OUTPUT
    try:
        return _read_transcript(path, below_root, text, parsed)
    except FeedError as error:
        raise FeedError(f"{path}: {error}") from error


def _read_transcript(path: Path, below_root: PurePath, text: str, parsed: ParsedCaptions) -> Reading | NotTranscript:
    captions = recognize(below_root, text)
    if isinstance(captions, NotTranscript):
        return captions
    format_name, name = format_of(path.name), split_name(path)
    if format_name not in DATA_SUFFIXES:
        parsed.keep(format_name, text, captions)
    seen = stated_observation(captions, str(path), has_front_matter=text.lstrip().startswith(("---", "+++")))
    seen.kind, seen.source, seen.payload = "captions", "markdown" if format_name == "md" else "captions", text
    assert seen.video
    if format_name != "md":
        seen.video.language = None  # It is the track's, which may be a translation.
    seen.tracks = [Track(format_name, name.language or stated_language(captions.stated), is_original=name.is_original)]
    return Reading(path, seen, words_hash(captions.segments))
