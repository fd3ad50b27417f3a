"""How fast YouTube is asked: a gap between requests, and so many videos an hour.

Both are kept in files of the warehouse, so that all of its runs share them, and a restart forgets neither.
"""

import json
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from feed_assets.core.files import write_whole
from feed_assets.core.log import log
from feed_assets.core.progress import duration
from feed_assets.core.values import parse_seconds
from feed_assets.engine.stage import Wait
from feed_assets.engine.workspace import Workspace

# More requests than all runs together can have waiting.
_MOST_QUEUED = 500


def wait_for_turn(workspace: Workspace) -> None:
    if not (rate := workspace.settings.youtube.requests_per_second):
        return
    slot = workspace.store.private / "next-youtube-request"
    with workspace.store.lock("throttle"):
        booked = (parse_seconds(slot.read_text()) if slot.exists() else None) or 0
        # A turn far ahead means that the clock was set back.
        turn = booked if time.time() < booked < time.time() + _MOST_QUEUED / rate else time.time()
        slot.write_text(str(turn + 1 / rate))
    time.sleep(max(0, turn - time.time()))


class Allowance:
    """A sliding hour. A visit to a video counts for an hour from its end, which is never before YouTube saw it."""

    def __init__(self, workspace: Workspace) -> None:
        self._store, self._settings = workspace.store, workspace.settings.youtube
        self._limit, self._hour_s = self._settings.allowance, self._settings.hour_s
        self._path = self._store.private / "youtube-visits.json"

    def take(self) -> str | Wait:
        """A ticket to use with `visiting`, or how long to wait before asking again."""
        ticket = uuid4().hex
        if not self._limit:
            return ticket
        with self._store.lock("allowance"):
            visits = self._recent()
            if len(visits) < self._limit:
                # Until its end is known. That also covers a process that dies during the visit.
                self._save(visits | {ticket: time.time() + self._hour_s})
                return ticket
        frees_at = sorted(visits.values())[-self._limit] + self._hour_s
        reason = f"this hour's {self._limit} videos are used up (youtube.videos_per_hour)"
        return Wait(min(frees_at - time.time(), self._hour_s), reason)

    @contextmanager
    def visiting(self, ticket: str) -> Iterator[None]:
        try:
            yield
        finally:
            if self._limit:
                with self._store.lock("allowance"):
                    self._save(self._recent() | {ticket: time.time()})

    def take_when_free(self) -> str:
        """For a lone visit. A stage yields the `Wait` instead, so that the engine can use the time."""
        while isinstance(ticket := self.take(), Wait):
            log.warning("Waiting %s: %s", duration(ticket.seconds), ticket.reason)
            time.sleep(max(0, ticket.seconds))
        return ticket

    def used(self) -> int:
        return len(self._recent())

    def expected_seconds(self, video_count: int, requests_each: int) -> float:
        """The time that the throttle and the allowance impose, if no other run takes a share."""
        rate = self._settings.requests_per_second
        each_s = requests_each / rate if rate else 0
        if not self._limit:
            return video_count * each_s
        start = clock = time.time()
        ends = deque(sorted(min(end, start) for end in self._recent().values()), maxlen=self._limit)
        for _ in range(video_count):
            if len(ends) == self._limit:
                clock = max(clock, ends[0] + self._hour_s)
            clock += each_s
            ends.append(clock)
        return clock - start

    def _recent(self) -> dict[str, float]:
        """When each visit that still counts ended, by its ticket."""
        try:
            visits: dict[str, float] = json.loads(self._path.read_text())
        except (FileNotFoundError, ValueError):
            return {}
        now = time.time()
        # A time further ahead means that the clock was set back.
        return {ticket: end for ticket, end in visits.items() if now - self._hour_s < end < now + 2 * self._hour_s}

    def _save(self, visits: dict[str, float]) -> None:
        write_whole(self._path, json.dumps(visits))
