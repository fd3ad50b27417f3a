"""An episode's sound, for the speech stage."""

from pathlib import Path

from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts.episode_files import EpisodeFiles
from feed_assets.sources.podcasts.web import Limit

_TIMEOUTS_A_DOWNLOAD = 120
_SNIFFED_BYTES = 64


def download_audio(run: Run, video_id: str, folder: Path) -> Path:
    """The file's name is ours, never the feed's."""
    files, path = run.shared(EpisodeFiles), folder / "audio"
    episode = files.stored([video_id])[video_id]
    limit = Limit(run.settings.feeds.max_audio_mb, "feeds.max_audio_mb", _TIMEOUTS_A_DOWNLOAD)
    try:
        with path.open("w+b") as file:
            files.copy(episode, episode.media_url, lambda entry: entry.audio_url, limit, file)
            file.seek(0)
            start = file.read(_SNIFFED_BYTES).lstrip()
        if not start or start.startswith((b"<", b"{")):
            raise SourceFault(FaultKind.REQUEST_FAILED, "its host sent a page or an empty file in its place")
    except SourceFault as fault:
        kind = FaultKind.UNAVAILABLE if fault.kind is FaultKind.NOT_FOUND else fault.kind
        raise SourceFault(kind, f"the audio of {video_id}: {fault}") from None
    return path
