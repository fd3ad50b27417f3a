"""An episode's sound, for the speech stage."""

from pathlib import Path

from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.services.speech.audio import RATE, BrokenRecording, read_samples
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts.episode_files import EpisodeFiles, Stored
from feed_assets.sources.podcasts.transcript_checks import believed_s
from feed_assets.sources.podcasts.web import Limit, Reply

_TIMEOUTS_A_DOWNLOAD = 120
_SNIFFED_BYTES = 64
# Of the duration that the feed states. Between the two, a second download decides.
_SURELY_WHOLE_SHARE = 0.99
_SURELY_SHORT_SHARE = 0.8


def download_audio(run: Run, video_id: str, folder: Path) -> Path:
    """The file's name is ours, never the feed's."""
    episode, path = run.shared(EpisodeFiles).stored([video_id])[video_id], folder / "audio"
    try:
        if "content-length" not in _download(run, episode, path).headers:
            _check_whole(run, episode, path)
    except SourceFault as fault:
        kind = FaultKind.UNAVAILABLE if fault.kind is FaultKind.NOT_FOUND else fault.kind
        raise SourceFault(kind, f"the audio of {video_id}: {fault}") from None
    return path


def _download(run: Run, episode: Stored, path: Path) -> Reply:
    limit = Limit(run.settings.feeds.max_audio_mb, "feeds.max_audio_mb", _TIMEOUTS_A_DOWNLOAD)
    with path.open("w+b") as file:
        reply = run.shared(EpisodeFiles).copy(episode, episode.media_url, lambda entry: entry.audio_url, limit, file)
        file.seek(0)
        start = file.read(_SNIFFED_BYTES).lstrip()
    if not start or start.startswith((b"<", b"{")):
        raise SourceFault(FaultKind.REQUEST_FAILED, "its host sent a page or an empty file in its place")
    return reply


def _check_whole(run: Run, episode: Stored, path: Path) -> None:
    """A download of no stated size may break off unnoticed, and an MP3 file plays wherever it ends."""
    if stated_s := believed_s(episode.duration_s):
        length_s = _length_s(path)
        if length_s >= _SURELY_WHOLE_SHARE * stated_s:
            return
        if length_s < _SURELY_SHORT_SHARE * stated_s:
            why = f"it is cut short: it ends after {length_s:.0f} of the {stated_s:.0f} seconds that its feed states"
            raise SourceFault(FaultKind.REQUEST_FAILED, why)
    first_size = path.stat().st_size
    _download(run, episode, path)
    if path.stat().st_size != first_size:
        raise SourceFault(FaultKind.REQUEST_FAILED, "it may be cut short: two downloads of it differ in size")


def _length_s(path: Path) -> float:
    """By decoding it, as a bare stream's header gives only a guess."""
    try:
        return sum(map(len, read_samples(path))) / RATE
    except BrokenRecording as error:
        raise SourceFault(FaultKind.UNREADABLE_FILE, f"it {error}") from error
