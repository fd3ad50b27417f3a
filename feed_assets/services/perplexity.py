"""Web searches from Perplexity, paid for once and stored."""

import json
from typing import Any

from feed_assets.core.sanitize import sanitized
from feed_assets.core.secrets import required_secret
from feed_assets.core.values import Row, digest, now, to_json
from feed_assets.engine.run import Run
from feed_assets.services.chat import Unanswered
from feed_assets.services.ledger import Purchase
from feed_assets.services.paid_calls import RequestRejected, Service, paid_call
from feed_assets.store.tables.money import MODEL_REPLIES

RESULTS_A_SEARCH = 5
_SNIPPET_CHARACTERS = 2000


def search_web(run: Run, query: str, stage: str, channel_id: str | None, video_id: str) -> list[Row]:
    key, price = digest("perplexity", query), run.settings.claims.usd_per_search
    with run.store.transaction() as db:
        if stored := db.value("select content from model_replies where input_hash = $key", key=key):
            return list(json.loads(stored))
    client = run.shared(perplexity_client)

    def keep(results: list[Row]) -> float:
        question = {"input_hash": key, "task": "search", "channel_id": channel_id, "video_ids": [video_id]}
        reply = {"model": "perplexity", "outcome": "ok", "content": to_json(results), "asked_at": now()}
        with run.store.transaction() as db:
            db.upsert(MODEL_REPLIES, [question | reply])
        return price

    purchase = Purchase("perplexity", stage, channel_id, price, request_hash=key)
    try:
        return paid_call(run, Service("Perplexity"), purchase, lambda: _results(client, query), keep)
    except RequestRejected as error:
        raise Unanswered(error.kind, str(error)) from error


def perplexity_client(run: Run) -> Any:
    from perplexity import Perplexity

    key = required_secret("PERPLEXITY_API_KEY", "The verifier")
    return Perplexity(api_key=key, base_url=run.settings.claims.perplexity_url, max_retries=0, timeout=60)


def _results(client: Any, query: str) -> list[Row]:
    reply = client.search.create(query=query, max_results=RESULTS_A_SEARCH, max_tokens_per_page=512)
    # Only an empty list says that nothing was found.
    if not isinstance(reply.results, list) or not all(isinstance(found.url, str) for found in reply.results):
        raise ValueError("the reply has no list of results")
    results = [
        {"number": number, "title": found.title, "url": found.url, "text": (found.snippet or "")[:_SNIPPET_CHARACTERS]}
        for number, found in enumerate(reply.results, 1)
    ]
    return list(sanitized(results))
