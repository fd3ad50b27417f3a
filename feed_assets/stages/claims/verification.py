"""Checking a claim against Perplexity's search, with a model's verdict on the results."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel

from feed_assets.core.concurrency import in_threads
from feed_assets.core.values import now
from feed_assets.engine.cost import Cost, Job, total
from feed_assets.engine.run import Run
from feed_assets.engine.stage import NO_CHANNELS, Item, Outcome
from feed_assets.engine.workspace import Workspace
from feed_assets.services.bounds import characters, entries
from feed_assets.services.chat import Chat, Prompt, Unanswered
from feed_assets.services.perplexity import RESULTS_A_SEARCH, search_web
from feed_assets.stages.claims.podcasts import ClaimsStage, required_model
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.store.tables.claims import VERIFICATIONS


class Verdict(BaseModel):
    verdict: Literal["supported", "contradicted", "not_found"]
    reason: Annotated[str, characters(400)]
    results: Annotated[list[int], entries(RESULTS_A_SEARCH)]


PROMPT = Prompt(
    "verify",
    "verifications",
    "Judge the claim, as of the date on which it was made, by the numbered search results alone. "
    "`supported`: a result states it, numbers included. "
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
    gate = PREFLIGHT
    off_reason = "no verifier is set, or the channel hasn't opted in to claims"

    def channels(self, workspace: Workspace) -> str:
        return super().channels(workspace) if workspace.settings.claims.verifier else NO_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            select fingerprint as item_id, claims.channel_id, video_id, claim, source, '' as input_hash,
                title, channels.name as channel, episode_date as date
            from claim_history as claims
            join (select video_id, title from videos) using (video_id)
            left join channels on channels.channel_id = claims.channel_id
            where relation <> 'repeat' or occurrence = 1
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        model = required_model(run.settings, "verify")

        def verify(item: Item) -> Outcome:
            claim = {key: item.row[key] for key in ("claim", "source", "title", "channel", "date")}
            video_id = item.row["video_id"]
            query = f"{claim['claim']} ({claim['source']})"
            reply = Verdict(verdict="not_found", reason="the search found nothing", results=[])
            try:
                if results := search_web(run, query, self.name, item.channel_id, video_id):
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
        reading = PROMPT.forecast(workspace.settings.models.of("verify"), [Job(0, "x " * 1000 * RESULTS_A_SEARCH, 1)])
        each = total([reading or Cost(), Cost(claims.usd_per_search, claims.usd_per_search)])
        most = claims.max_assertions_per_episode
        return Cost(each.ceiling_usd * most * len(jobs), each.expected_usd * most / 2 * sum(job.chance for job in jobs))
