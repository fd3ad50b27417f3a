"""Embed what the cache lacks, on whichever workers the settings name."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from feed_assets.core.concurrency import as_finished, chunks, quick_thread_switches
from feed_assets.core.errors import Halt
from feed_assets.core.progress import progress_bar
from feed_assets.core.settings.embedding import Embedding
from feed_assets.engine.run import Run
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.services.embedding.early import EarlyVectors
from feed_assets.services.embedding.local import embed_locally, load_session, unit
from feed_assets.services.embedding.served import EmbeddingServer
from feed_assets.services.workers import dask_client, usable_cores

_LOCAL_BATCH = 32
# Gemini takes no more. At 8,192 tokens each they would pass OpenAI's 300,000, but passages are far shorter.
_SERVED_BATCH = 100
_SERVED_REQUESTS = 4
_SAVE_EVERY_S = 3.0


class Text(NamedTuple):
    text: str
    channel_id: str | None = None
    video_id: str | None = None


class Embedder:
    def __init__(self, run: Run, settings: Embedding | None = None) -> None:
        self._run = run
        self.settings = settings or run.settings.embedding
        self._cache = VectorCache(run.store.private)

    @cached_property
    def _server(self) -> EmbeddingServer:
        return EmbeddingServer(self._run, self.settings)

    def check(self) -> None:
        """Raise if the model can't be used."""
        if self.settings.base_url:
            self._server  # noqa: B018
        else:
            load_session(self.settings.model)

    def query(self, text: str) -> np.ndarray:
        if self.settings.base_url:
            return self.embed("search", [Text(text)])[0]
        return unit(embed_locally(self.settings.model, self.settings.window, [text])[0])

    def embed(self, stage: str, texts: Sequence[Text]) -> np.ndarray:
        vectors, halt = self.embed_until_halted(stage, texts)
        if halt:
            raise halt
        return np.array([vectors[text.text] for text in texts], np.float32)

    def embed_until_halted(
        self, stage: str, texts: Iterable[Text], meanwhile: Callable[[], object] = lambda: None
    ) -> tuple[dict[str, np.ndarray], Halt | None]:
        """Unit vectors by text: all of them, or as many as could be had. `meanwhile` runs as they are made."""
        by_key = {VectorCache.key(self.settings.identity, text.text): text for text in texts}
        vectors = self._cache.get(by_key)
        missing = [(key, text) for key, text in by_key.items() if key not in vectors]
        halt = None
        try:
            if missing:
                self._fill(stage, missing, vectors, meanwhile)
        except Halt as stopped:
            halt = stopped
        return {by_key[key].text: vector for key, vector in vectors.items()}, halt

    def _fill(
        self,
        stage: str,
        missing: list[tuple[int, Text]],
        vectors: dict[int, np.ndarray],
        meanwhile: Callable[[], object],
    ) -> None:
        self.check()
        early = self._run.outermost.shared(EarlyVectors).take(key for key, _ in missing)
        early = {key: _as_stored(vector) for key, vector in early.items()}
        vectors |= early
        unsaved = [(key, text.video_id, early[key]) for key, text in missing if key in early]
        batches = self._batches([(key, text) for key, text in missing if key not in early])
        tasks = [self._task(stage, batch) for batch in batches]
        saved_at = time.monotonic()
        try:
            with self._workers() as (workers, ahead), progress_bar("embedding", len(missing), "texts") as bar:
                bar.update(len(early))
                for number, made in as_finished(workers, tasks, ahead, meanwhile):
                    for (key, text), vector in zip(batches[number], _as_stored(made), strict=True):
                        vectors[key] = vector
                        unsaved.append((key, text.video_id, vector))
                    bar.update(len(made))
                    if time.monotonic() - saved_at > _SAVE_EVERY_S:
                        self._cache.put(unsaved)
                        unsaved, saved_at = [], time.monotonic()
        finally:
            self._cache.put(unsaved)

    def _batches(self, texts: list[tuple[int, Text]]) -> list[Sequence[tuple[int, Text]]]:
        if not self.settings.base_url:
            return chunks(texts, _LOCAL_BATCH)
        # A request serves one channel, so that its cost is that channel's.
        by_channel = groupby(texts, lambda keyed: keyed[1].channel_id)
        return [batch for _, group in by_channel for batch in chunks(list(group), _SERVED_BATCH)]

    def _task(self, stage: str, batch: Sequence[tuple[int, Text]]) -> Callable[[], np.ndarray]:
        texts = [text for _, text in batch]
        words = [text.text for text in texts]
        if self.settings.base_url:
            return partial(self._server.embed, stage, texts[0].channel_id, words, partial(self._store_if_paid, batch))
        return partial(embed_locally, self.settings.model, self.settings.window, words)

    def _store_if_paid(self, batch: Sequence[tuple[int, Text]], made: np.ndarray) -> None:
        """On the worker's own thread, as after Ctrl-C nobody collects its result."""
        if self.settings.price:
            entries = zip(batch, _as_stored(made), strict=True)
            self._cache.put((key, text.video_id, vector) for (key, text), vector in entries)

    @contextmanager
    def _workers(self) -> Iterator[tuple[Executor, int]]:
        """An executor, and how many batches to give it at a time."""
        settings = self.settings
        if settings.dask_scheduler and not settings.base_url:
            with dask_client(settings.dask_scheduler) as cluster:
                yield cluster.get_executor(pure=False, retries=2), 256
            return
        count = settings.threads or (_SERVED_REQUESTS if settings.base_url else usable_cores())
        with quick_thread_switches(), ThreadPoolExecutor(count) as threads:
            yield threads, count if settings.base_url else count * 64


def _as_stored(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors).astype(np.float16)
