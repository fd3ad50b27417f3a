"""Embeddings from an OpenAI-compatible server, paid for through the ledger."""

from collections.abc import Sequence

import numpy as np

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.settings.embedding import Embedding
from feed_assets.engine.run import Run
from feed_assets.services.ledger import Purchase
from feed_assets.services.openai_calls import billed, openai_client, provider_name


class EmbeddingServer:
    def __init__(self, run: Run, settings: Embedding) -> None:
        assert settings.base_url
        self._run, self._settings, self._base_url = run, settings, settings.base_url
        self._client = openai_client(settings.base_url, settings.api_key_env, timeout_s=120)

    def embed(self, stage: str, channel_id: str | None, texts: Sequence[str]) -> np.ndarray:
        model, usd_a_token = self._settings.model, self._settings.price / 1e6
        ceiling_usd = usd_a_token * sum(len(text.encode()) + 2 for text in texts)
        reply = billed(
            self._run,
            self._base_url,
            model,
            Purchase(provider_name(self._base_url, model), stage, channel_id, ceiling_usd),
            call=lambda: self._client.embeddings.create(model=model, input=list(texts)),
            keep=lambda reply: usd_a_token * reply.usage.prompt_tokens if reply.usage else None,
        )
        if len(reply.data or ()) != len(texts):
            raise Halt(
                FaultKind.OUTAGE, f"{self._base_url} sent {len(reply.data or ())} vectors for {len(texts)} texts"
            )
        return np.array([row.embedding for row in sorted(reply.data, key=lambda row: row.index)])
