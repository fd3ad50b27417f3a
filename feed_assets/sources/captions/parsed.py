"""Captions that a command has parsed once, to know a file by its words, and needs again for its transcript."""

import hashlib
import pickle
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from tempfile import TemporaryFile
from typing import IO, Any

from feed_assets.engine.run import Run
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.captions.segment import Captions, Segment


class ParsedCaptions:
    """One for a command: `run.outermost.shared(ParsedCaptions)`.

    They wait in a file with no name, so memory doesn't grow with them, and even a crash leaves nothing to erase.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._offsets: dict[tuple[str, bytes], int] = {}
        self._one_at_a_time = threading.Lock()
        # Called for each that is kept, with a function that loads it.
        self.on_kept: Callable[[Callable[[], Captions]], None] = lambda _: None

    def keep(self, format_name: str, content: str, captions: Captions) -> None:
        """`captions` must be what `read_captions` gives for this format and content."""
        with self._one_at_a_time:
            offset = self._file.seek(0, 2)
            # Plain tuples are pickled several times as fast as named ones.
            pickle.dump((replace(captions, segments=[]), list(map(tuple, captions.segments))), self._file)
        self._offsets[_key(format_name, content)] = offset
        self.on_kept(partial(self._load, offset))

    def read(self, format_name: str, content: Any) -> Captions:
        """As `read_captions`."""
        offset = self._offsets.get(_key(format_name, content)) if isinstance(content, str) else None
        return read_captions(format_name, content) if offset is None else self._load(offset)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._run.cleanup.enter_context(TemporaryFile(dir=self._run.store.private))

    def _load(self, offset: int) -> Captions:
        with self._one_at_a_time:
            self._file.seek(offset)
            captions, segments = pickle.load(self._file)
        return replace(captions, segments=list(map(Segment._make, segments)))


def _key(format_name: str, content: str) -> tuple[str, bytes]:
    return format_name, hashlib.sha256(content.encode(errors="surrogatepass")).digest()
