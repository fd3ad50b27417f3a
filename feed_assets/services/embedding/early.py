"""Vectors made on the cores that are idle while a command parses, before any stage has asked for them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from feed_assets.core.concurrency import quick_thread_switches
from feed_assets.core.log import log
from feed_assets.engine.run import Run
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.services.embedding.local import embed_locally
from feed_assets.services.workers import usable_cores

# About 100 MB with the default model.
_MOST_VECTORS = 60_000


class EarlyVectors:
    """One for a command: `run.outermost.shared(EarlyVectors)`.

    Its texts are guesses. So it uses only a local model, and a vector is stored only once a stage has taken it.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._settings = run, run.settings.embedding
        self._vectors: dict[int, np.ndarray] = {}
        self._is_stopped = threading.Event()
        self._working = ExitStack()
        self._threads: ThreadPoolExecutor | None = None

    def add(self, list_texts: Callable[[], Iterable[str]]) -> None:
        """`list_texts` is called later, on another thread, if at all."""
        settings = self._settings
        spare_cores = (settings.threads or usable_cores()) - 1
        if settings.base_url or settings.dask_scheduler or not spare_cores or self._is_stopped.is_set():
            return
        if self._threads is None:
            self._run.cleanup.callback(self._stop)
            self._working.enter_context(quick_thread_switches())
            self._threads = self._working.enter_context(ThreadPoolExecutor(spare_cores))
        self._threads.submit(self._embed, list_texts)

    def take(self, keys: Iterable[int]) -> dict[int, np.ndarray]:
        """Those of these that are made. No more are started, as the caller now needs the cores."""
        self._stop()
        return {key: self._vectors.pop(key) for key in keys if key in self._vectors}

    def _stop(self) -> None:
        self._is_stopped.set()
        self._working.close()

    def _embed(self, list_texts: Callable[[], Iterable[str]]) -> None:
        if self._is_stopped.is_set() or len(self._vectors) >= _MOST_VECTORS:
            return
        settings = self._settings
        try:
            texts = {VectorCache.key(settings.identity, text): text for text in list_texts()}
            cached = VectorCache(self._run.store.private).get(texts)
            for key, text in texts.items():
                if self._is_stopped.is_set():
                    return
                if key not in cached:
                    self._vectors[key] = embed_locally(settings.model, settings.window, [text])[0]
        except Exception:
            # The stage that needs the model meets the same fault, and reports it.
            log.debug("Embedding early failed", exc_info=True)
            self._is_stopped.set()
