"""What turns sound into words, here or on a server."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from feed_assets.services.speech.utterances import Utterance
from feed_assets.services.speech.windows import Window

# What one worker hears at once, and the unit in which work is stored.
Piece = Sequence[Window]
# Stores a reply, which can be written as JSON, and the seconds that it took.
Keep = Callable[[Any, float], None]


class Listener(Protocol):
    # How many pieces to give it at a time.
    concurrency: int

    def pieces(self, samples: Iterable[np.ndarray]) -> Iterator[Piece]:
        """The same sound must always give the same pieces, so that stored ones are found again."""

    def hear(self, piece: Piece, channel_id: str, keep: Keep) -> None:
        """Called from several threads."""

    def read(self, piece: Piece, reply: Any) -> list[Utterance]: ...
