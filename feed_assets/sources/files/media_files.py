"""An audio or video file as an observation. Its words come later, from the speech stage."""

import os
from hashlib import sha256
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.sources.records import Detail, Observation, VideoFacts

MEDIA_SOURCE = "media"
MEDIA_FORMATS = frozenset(
    "3gp aac aif aiff amr avi caf flac flv m4a m4b m4v mka mkv mov mp3 mp4 mpeg mpg "
    "oga ogg ogv opus wav weba webm wma wmv".split()
)
_SAMPLE_COUNT, _SAMPLE_BYTES = 32, 64 * 1024


def media_observation(path: Path) -> Observation:
    """Without ids or a title. A file that can't be played is a failure only if its words are needed."""
    from feed_assets.services.speech.audio import BrokenRecording, stated_length_s

    try:
        stat = path.stat()
        payload = {"fingerprint": _fingerprint(path), "bytes": stat.st_size, "modified_ns": stat.st_mtime_ns}
    except OSError as error:
        raise FeedError(f"{path} can't be read: {error.strerror}") from error
    try:
        length_s = stated_length_s(path)
    except BrokenRecording:
        length_s = None
    facts = VideoFacts(Detail.FILE_NAME, duration_s=length_s, media_url=path.as_uri())
    return Observation("media", MEDIA_SOURCE, str(path), payload, video=facts)


def _fingerprint(path: Path) -> str:
    """From samples, as an archive of videos is too large to read whole."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        content = sha256(str(size).encode())
        for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLE_COUNT)):
            file.seek(offset)
            content.update(file.read(_SAMPLE_BYTES))
    return content.hexdigest()
