"""The analysts' copy, kept open between a server's requests. Opening it costs more than most of their queries."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from feed_assets.store.database import Store
from feed_assets.store.session import Session


class KeptCopy:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._one_reader = threading.RLock()
        self._opened = ExitStack()
        self._current: tuple[int, Session] | None = None

    @contextmanager
    def published(self) -> Iterator[Session]:
        """As `Store.published`. It moves to a newer copy as soon as a run has published one."""
        with self._one_reader:
            stamp = changed_at(self._store.published_path)
            if self._current is None or self._current[0] != stamp:
                self.close()
                self._current = stamp, self._opened.enter_context(self._store.published())
            yield self._current[1]

    def close(self) -> None:
        self._current = None
        self._opened.close()


def changed_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0
