"""yt-dlp, throttled, with its raw replies and warnings kept for inspection."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from yt_dlp import YoutubeDL
from yt_dlp.extractor.youtube import YoutubeIE, YoutubeTabIE
from yt_dlp.networking import Request, Response
from yt_dlp.networking.exceptions import RequestError
from yt_dlp.utils import YoutubeDLError

from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import secret
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.youtube.cookies import read_cookies
from feed_assets.sources.youtube.faults import fault_in, fault_of_request
from feed_assets.sources.youtube.pace import wait_for_turn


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
        # By the address's path.
        self._failed: dict[str, SourceFault] = {}
        options = {
            "logger": log,
            "color": "never",
            "cachedir": False,
            "socket_timeout": 30,
            "extractor_retries": 2,
            "retries": 2,
            "noprogress": True,
            "proxy": secret("YOUTUBE_PROXY") or settings.proxy,
            "cookiefile": settings.cookies and read_cookies(settings.cookies),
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
        wait_for_turn(self._run.workspace)
        if self.on_request:
            self.on_request(req)
        path = urlsplit(req if isinstance(req, str) else req.url).path
        try:
            response = super().urlopen(req)
        except RequestError as error:
            self._failed[path] = fault_of_request(path, error)
            raise
        self._failed.pop(path, None)
        if not self.on_reply:
            return response
        body = response.read()
        self.on_reply(response.url, body)
        return Response(io.BytesIO(body), response.url, response.headers, response.status)

    def failed_request(self) -> SourceFault | None:
        """One that no second try mended, a block first. yt-dlp often goes on, and then blames what follows."""
        faults = [fault for fault in self._failed.values() if fault.kind is not FaultKind.NOT_FOUND]
        return min(faults, key=lambda fault: fault.kind is not FaultKind.BLOCKED, default=None)

    def reset(self) -> None:
        self.on_request = self.on_reply = None
        self.warnings.clear()
        self._failed.clear()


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
            raise fault_in(str(error), downloader.failed_request()) from error
        finally:
            downloader.reset()
            self._idle.put(downloader)
