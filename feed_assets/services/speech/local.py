"""Whisper on this machine's threads, or through the same function on Dask's workers."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any

import numpy as np

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.settings.speech import Speech
from feed_assets.services.speech.listener import Keep, Piece
from feed_assets.services.speech.pace import thread_count
from feed_assets.services.speech.utterances import Utterance
from feed_assets.services.speech.windows import Window, speech_windows

if TYPE_CHECKING:
    from distributed import Client

# Eight windows decode in under half of the time that they take one by one. More gain nothing.
_PIECE_WINDOWS = 8
_FEWEST_WINDOWS = 2


class LocalListener:
    def __init__(self, settings: Speech, cluster: "Client | None" = None) -> None:
        self._settings, self._cluster = settings, cluster
        self.concurrency = sum(cluster.nthreads().values()) + 1 if cluster else thread_count(settings)

    def pieces(self, samples: Iterable[np.ndarray]) -> Iterator[Piece]:
        """The end of a recording is shared between two pieces, so that no core is left with it alone."""
        waiting: list[Window] = []
        for window in speech_windows(samples):
            waiting.append(window)
            if len(waiting) > _PIECE_WINDOWS * 1.5:
                yield waiting[:_PIECE_WINDOWS]
                waiting = waiting[_PIECE_WINDOWS:]
        half = (len(waiting) + 1) // 2 if len(waiting) >= 2 * _FEWEST_WINDOWS else len(waiting)
        yield from filter(None, (waiting[:half], waiting[half:]))

    def hear(self, piece: Piece, channel_id: str, keep: Keep) -> None:
        if self._cluster is None:
            keep(*_hear_here(self._settings, piece))
            return
        try:
            heard = self._cluster.submit(_hear_here, self._settings, piece, pure=False).result()
        except (CancelledError, OSError) as error:
            raise Halt(FaultKind.OUTAGE, f"the Dask cluster at {self._settings.dask_scheduler} was lost") from error
        keep(*heard)

    def read(self, piece: Piece, reply: Any) -> list[Utterance]:
        return [Utterance(*said) for said in reply]


def _hear_here(settings: Speech, piece: Piece) -> tuple[list[Utterance], float]:
    from feed_assets.services.speech.whisper.hearing import hear
    from feed_assets.services.speech.whisper.model import load_whisper

    whisper = load_whisper(settings.model, thread_count(settings))
    started = time.monotonic()
    return hear(whisper, piece, settings.language), time.monotonic() - started
