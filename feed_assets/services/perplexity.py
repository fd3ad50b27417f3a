"""Web searches from Perplexity, paid for once and stored."""

import json
from typing import Any

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.sanitize import sanitized
from feed_assets.core.secrets import required_secret
from feed_assets.core.values import Row, digest, now, to_json
from feed_assets.engine.run import Run
from feed_assets.services.chat import Unanswered
from feed_assets.services.ledger import Ledger, NotBilled, Purchase, unanswered_call
from feed_assets.store.tables.money import MODEL_REPLIES

RESULTS_A_SEARCH = 5
_SNIPPET_CHARACTERS = 2000


def search_web(run: Run, query: str, stage: str, channel_id: str | None, video_id: str) -> list[Row]:
    key, price = digest("perplexity", query), run.settings.claims.usd_per_search
    with run.store.transaction() as db:
        if stored := db.value("select content from model_replies where input_hash = $key", key=key):
            return list(json.loads(stored))
    client = run.shared(_client)

    def keep(results: list[Row]) -> float:
        question = {"input_hash": key, "task": "search", "channel_id": channel_id, "video_ids": [video_id]}
        reply = {"model": "perplexity", "outcome": "ok", "content": to_json(results), "asked_at": now()}
        with run.store.transaction() as db:
            db.upsert(MODEL_REPLIES, [question | reply])
        return price

    return Ledger(run).pay(Purchase("perplexity", stage, channel_id, price), lambda: _results(client, query), keep)


def _client(run: Run) -> Any:
    from perplexity import Perplexity

    key = required_secret("PERPLEXITY_API_KEY", "The verifier")
    return Perplexity(api_key=key, base_url=run.settings.claims.perplexity_url, max_retries=0, timeout=60)


def _results(client: Any, query: str) -> list[Row]:
    import perplexity

    try:
        reply = client.search.create(query=query, max_results=RESULTS_A_SEARCH, max_tokens_per_page=512)
    except perplexity.APIStatusError as error:
        raise NotBilled(_explained(error.status_code, error.message)) from error
    except perplexity.APIError as error:
        raise unanswered_call(error, f"Perplexity gave no answer: {error}") from error
    results = [
        {"number": number, "title": found.title, "url": found.url, "text": (found.snippet or "")[:_SNIPPET_CHARACTERS]}
        for number, found in enumerate(reply.results, 1)
    ]
    return list(sanitized(results))


def _explained(status: int, message: str) -> Exception:
    if status in (400, 422):
        return Unanswered(FaultKind.REJECTED, f"Perplexity won't search for this claim: {message}")
    kind = {401: FaultKind.BAD_KEY, 402: FaultKind.QUOTA_EXHAUSTED}.get(status, FaultKind.OUTAGE)
    return Halt(kind, f"Perplexity answered HTTP {status}")
