"""Embeddings from an OpenAI-compatible server, paid for through the ledger."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.settings.embedding import Embedding
from feed_assets.engine.run import Run
from feed_assets.services.ledger import Purchase
from feed_assets.services.openai_calls import billed, openai_client, provider_name
from feed_assets.services.proxies import refuse_paid_proxy


class EmbeddingServer:
    def __init__(self, run: Run, settings: Embedding) -> None:
        assert settings.base_url
        self._run, self._settings, self._base_url = run, settings, settings.base_url
        self._client = openai_client(settings.base_url, settings.api_key_env, timeout_s=120)
        if settings.usd_per_million_tokens is None and not settings.price:
            refuse_paid_proxy(self._client, "embedding.usd_per_million_tokens")

    def embed(
        self, stage: str, channel_id: str | None, texts: Sequence[str], store: Callable[[np.ndarray], None]
    ) -> np.ndarray:
        """`store` gets the vectors as they arrive, before their cost is settled."""
        model, usd_a_token = self._settings.model, self._settings.price / 1e6
        ceiling_usd = usd_a_token * sum(len(text.encode()) + 2 for text in texts)
        arrived: list[np.ndarray] = []

        def keep(reply: Any) -> float | None:
            arrived.append(self._vectors_in(reply, len(texts)))
            store(arrived[0])
            tokens = getattr(reply.usage, "prompt_tokens", None)
            return usd_a_token * tokens if tokens else None

        purchase = Purchase(provider_name(self._base_url, model), stage, channel_id, ceiling_usd)
        call = partial(self._client.embeddings.create, model=model, input=list(texts))
        billed(self._run, self._base_url, model, purchase, call, keep)
        return arrived[0]

    def _vectors_in(self, reply: Any, count: int) -> np.ndarray:
        # Gemini leaves out an index of 0.
        by_index = {row.index or 0: row.embedding for row in reply.data or ()}
        vectors = [by_index.get(index) for index in range(count)]
        if not all(isinstance(vector, list) and vector for vector in vectors):
            raise Halt(FaultKind.OUTAGE, f"{self._base_url} didn't send a vector for each of {count} texts")
        return np.array(vectors)
