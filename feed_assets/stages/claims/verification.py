"""Checking a claim against Perplexity's search, with a model's verdict on the results."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from feed_assets.core.concurrency import in_threads
from feed_assets.core.errors import Halt
from feed_assets.core.sanitize import sanitized
from feed_assets.core.secrets import required_secret
from feed_assets.core.values import Row, digest, now, to_json
from feed_assets.engine.cost import Cost, Job, total
from feed_assets.engine.run import Run
from feed_assets.engine.stage import NO_CHANNELS, Item, Outcome
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Chat, Prompt, Unanswered
from feed_assets.services.ledger import Ledger
from feed_assets.stages.claims.podcasts import ClaimsStage, required_model
from feed_assets.store.tables.claims import VERIFICATIONS
from feed_assets.store.tables.money import MODEL_REPLIES

_RESULTS = 5
_SNIPPET_CHARACTERS = 2000


class Verdict(BaseModel):
    verdict: Literal["supported", "contradicted", "not_found"]
    reason: str
    results: list[int]


PROMPT = Prompt(
    "verify",
    "verifications",
    "Judge the claim by the numbered search results alone. `supported`: a result states it, numbers included. "
    "`contradicted`: a result states something that can't also be true. Otherwise `not_found`. Give one sentence "
    "as the reason, and the numbers of the results that you rely on.",
    Verdict,
    max_output_tokens=2048,
    typical_output_tokens=100,
)


class Verifications(ClaimsStage):
    """Each claim checked against a web search: supported, contradicted or not found, with sources."""

    name = "verifications"
    deps = ("assertions",)
    tables = (VERIFICATIONS,)
    item_column = "fingerprint"
    unit = "claims"
    is_gated = True
    off_reason = "no verifier is set, or the channel hasn't opted in to claims"

    def channels(self, workspace: Workspace) -> str:
        return super().channels(workspace) if workspace.settings.claims.verifier else NO_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            select fingerprint as item_id, channel_id, video_id, claim, source, '' as input_hash
            from claim_history
            where relation <> 'repeat' or occurrence = 1
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        model = required_model(run.settings, "verify")

        def verify(item: Item) -> Outcome:
            claim, video_id = {key: item.row[key] for key in ("claim", "source")}, item.row["video_id"]
            reply = Verdict(verdict="not_found", reason="the search found nothing", results=[])
            try:
                if results := _search(run, item):
                    reply = run.shared(Chat).ask(
                        model, PROMPT, claim | {"results": results}, item.channel_id, [video_id]
                    )
            except Unanswered as error:
                return Outcome.failed(item, error.kind, str(error))
            urls = [result["url"] for result in results if result["number"] in reply.results]
            # A verdict that rests on no result is no verdict.
            verdict = {"verdict": reply.verdict if urls else "not_found", "reason": reply.reason, "source_urls": urls}
            about = {"fingerprint": item.item_id, "channel_id": item.channel_id, "video_id": video_id}
            return Outcome(item, {VERIFICATIONS: [about | verdict | {"verified_at": now()}]})

        return in_threads(verify, items, model.concurrency)

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        if not self.covers(workspace, channel_id):
            return None
        claims = workspace.settings.claims
        reading = PROMPT.forecast(workspace.settings.models.of("verify"), [Job(0, "x " * 1000 * _RESULTS, 1)])
        each = total([reading or Cost(), Cost(claims.usd_per_search, claims.usd_per_search)])
        most = claims.max_assertions_per_episode
        return Cost(each.ceiling_usd * most * len(jobs), each.expected_usd * most / 2 * sum(job.chance for job in jobs))


def _client(run: Run) -> Any:
    from perplexity import Perplexity

    key = required_secret("PERPLEXITY_API_KEY", "The verifier")
    return Perplexity(api_key=key, base_url=run.settings.claims.perplexity_url, max_retries=0, timeout=60)


def _search(run: Run, item: Item) -> list[Row]:
    """Stored before the model is asked, so that an outage there doesn't buy the search again."""
    import perplexity

    query = f"{item.row['claim']} ({item.row['source']})"
    key, price = digest("perplexity", query), run.settings.claims.usd_per_search
    with run.store.transaction() as db:
        if stored := db.value("select content from model_replies where input_hash = $key", key=key):
            return list(json.loads(stored))
    client = run.shared(_client)
    with Ledger(run).paying("perplexity", "verifications", price, item.channel_id) as bill:
        try:
            reply = client.search.create(query=query, max_results=_RESULTS, max_tokens_per_page=512)
        except perplexity.APIStatusError as error:
            bill.charged_usd = 0
            if error.status_code in (400, 422):
                raise Unanswered("rejected", f"Perplexity won't search for this claim: {error.message}") from error
            kind = {401: "bad_key", 402: "quota_exhausted"}.get(error.status_code, "outage")
            raise Halt(kind, f"Perplexity answered HTTP {error.status_code}") from error
        except perplexity.APIError as error:
            raise Halt("outage", f"Perplexity gave no answer: {error}") from error
        results: list[Row] = sanitized(
            [
                {
                    "number": n,
                    "title": found.title,
                    "url": found.url,
                    "text": (found.snippet or "")[:_SNIPPET_CHARACTERS],
                }
                for n, found in enumerate(reply.results, 1)
            ]
        )
        about = {"input_hash": key, "task": "search", "model": "perplexity", "channel_id": item.channel_id}
        row = about | {
            "video_ids": [item.row["video_id"]],
            "outcome": "ok",
            "content": to_json(results),
            "asked_at": now(),
        }
        with run.store.transaction() as db:
            db.upsert(MODEL_REPLIES, [row])
        bill.charged_usd = price
    return results
