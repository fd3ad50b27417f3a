"""yt-dlp, throttled, with its raw replies and warnings kept for inspection."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any

from yt_dlp import YoutubeDL
from yt_dlp.extractor.youtube import YoutubeIE, YoutubeTabIE
from yt_dlp.networking import Request, Response
from yt_dlp.utils import YoutubeDLError

from feed_assets.core.files import read_text
from feed_assets.core.secrets import secret
from feed_assets.core.values import parse_seconds
from feed_assets.engine.run import Run
from feed_assets.sources.youtube.faults import fault_in


class _Log:
    """Keeps yt-dlp's warnings, and everything off the terminal."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.warning = self.warnings.append

    def debug(self, message: str) -> None:
        pass

    error = debug


class Downloader(YoutubeDL):
    """For one thread at a time."""

    def __init__(self, run: Run) -> None:
        settings = run.settings.youtube
        self._run = run
        log = _Log()
        self.warnings = log.warnings
        self.on_request: Callable[[Request], None] | None = None
        self.on_reply: Callable[[str, bytes], None] | None = None
        options = {
            "logger": log,
            "color": "never",
            "cachedir": False,
            "socket_timeout": 30,
            "extractor_retries": 2,
            "proxy": secret("YOUTUBE_PROXY") or settings.proxy,
            # A copy, as yt-dlp writes cookies back.
            "cookiefile": settings.cookies and io.StringIO(read_text(settings.cookies)),
            # Without this, tracks that need a PO token vanish with no warning.
            "writesubtitles": True,
            "extractor_args": {
                "youtube": {"raise_incomplete_data": [""], "skip": ["translated_subs", "hls", "dash"]},
                "youtubetab": {"approximate_date": [""]},
            },
        }
        super().__init__(options, auto_init=False)
        self.add_info_extractor(YoutubeTabIE())
        self.add_info_extractor(YoutubeIE())

    def urlopen(self, req: Any) -> Response:
        self._wait_for_turn()
        if self.on_request:
            self.on_request(req)
        response = super().urlopen(req)
        if not self.on_reply:
            return response
        body = response.read()
        self.on_reply(response.url, body)
        return Response(io.BytesIO(body), response.url, response.headers, response.status)

    def _wait_for_turn(self) -> None:
        """The next free moment is kept in a file, so that overlapping runs share one throttle."""
        if not (rate := self._run.settings.youtube.requests_per_second):
            return
        slot = self._run.store.private / "next-youtube-request"
        with self._run.store.lock("throttle"):
            booked = (parse_seconds(slot.read_text()) if slot.exists() else None) or 0
            # A turn far ahead means that the clock was set back.
            turn = booked if time.time() < booked < time.time() + 500 / rate else time.time()
            slot.write_text(str(turn + 1 / rate))
        time.sleep(max(0, turn - time.time()))


class Downloaders:
    """A run's pool, since each takes a while to build."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._idle: SimpleQueue[Downloader] = SimpleQueue()

    @contextmanager
    def borrow(self) -> Iterator[Downloader]:
        try:
            downloader = self._idle.get_nowait()
        except Empty:
            with self._run.store.lock("yt-dlp-setup"):  # Its plug-in loading isn't thread-safe.
                downloader = Downloader(self._run)
        try:
            yield downloader
        except YoutubeDLError as error:
            raise fault_in(str(error)) from error
        finally:
            downloader.on_request = downloader.on_reply = None
            downloader.warnings.clear()
            self._idle.put(downloader)
