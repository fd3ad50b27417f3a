"""A video's sound, through yt-dlp."""

from pathlib import Path

from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Wait
from feed_assets.sources.faults import NotYet, SourceFault
from feed_assets.sources.youtube.pace import Allowance
from feed_assets.sources.youtube.references import watch_url
from feed_assets.sources.youtube.session import Downloaders
from feed_assets.sources.youtube.streak import Streak

_MOST_BYTES = 2 * 1024**3
# Enough for speech. YouTube's lowest rates blur it.
_WANTED_KBPS = 48


class AudioDownloads:
    """One for a run, so that it stops asking once YouTube blocks it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._faults = Streak()

    def download(self, video_id: str, folder: Path) -> Path:
        self._faults.halt_if_too_long()
        try:
            path = self._download(video_id, folder / "audio")
        except SourceFault as fault:
            self._faults.note(fault)
            raise
        self._faults.note(None)
        return path

    def _download(self, video_id: str, path: Path) -> Path:
        allowance = Allowance(self._run.workspace)
        if isinstance(ticket := allowance.take(), Wait):
            raise NotYet(ticket)
        with allowance.visiting(ticket), self._run.shared(Downloaders).borrow() as downloader:
            info = downloader.extract_info(watch_url(video_id), download=False, process=False, ie_key="Youtube")
            offered = [form for form in info.get("formats") or () if _is_plain_sound(form)]
            if not offered:
                no_audio = SourceFault(FaultKind.BLOCKED, "YouTube offered no audio, as happens without a PO token")
                raise downloader.failed_request() or no_audio
            downloader.params["max_filesize"] = _MOST_BYTES
            downloader.dl(str(path), {"id": video_id, "http_headers": {}} | min(offered, key=_rank))
        if not path.is_file():
            raise SourceFault(FaultKind.UNAVAILABLE, f"its audio is over the limit of {_MOST_BYTES // 1024**3} GB")
        return path


def _is_plain_sound(form: Row) -> bool:
    """One file with sound in it, which needs no other program to fetch."""
    is_one_file = form.get("protocol") in (None, "http", "https") and bool(form.get("url"))
    return is_one_file and form.get("acodec") != "none" and not form.get("has_drm")


def _rank(form: Row) -> tuple[float, bool, float]:
    """The original language before any dub, then sound alone before video, then the nearest rate."""
    distance = abs((form.get("tbr") or 0) - _WANTED_KBPS)
    return -(form.get("language_preference") or 0), form.get("vcodec") != "none", distance
