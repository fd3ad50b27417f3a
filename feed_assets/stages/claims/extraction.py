"""Claims from one episode, each backed by words that are really in its transcript."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from feed_assets.core.concurrency import in_threads
from feed_assets.core.settings.claims import Claims
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, by_channel, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Chat, Prompt, Unanswered
from feed_assets.sources.connectors import link_at
from feed_assets.stages.claims.podcasts import ClaimsStage, opted_in, required_model
from feed_assets.stages.claims.wording import fingerprint, link_new_wordings, numbers_in, says_numbers_in_words
from feed_assets.stages.relevance.stages import once_scored
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.stages.transcripts.quotes import find_quote
from feed_assets.stages.transcripts.timeline import Timeline, load_timelines
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.claims import CLAIM_EVIDENCE, REJECTED_CLAIMS

_KEPT_KINDS = ("study", "quantity", "quote", "event")
_NO_SOURCE = frozenset({"", "unknown", "none", "n/a", "unspecified"})
# A quote is a sentence or two, and a number may be said just before or after it.
_NEARBY_CHARACTERS = 400


class Claim(BaseModel):
    claim: str
    kind: Literal["study", "quantity", "quote", "event", "opinion", "prediction"]
    source: str
    quote: str
    confidence: float
    topics: list[str]


class ClaimsFound(BaseModel):
    claims: list[Claim]


PROMPT = Prompt(
    "claims",
    "assertions",
    "Extract the checkable claims in the transcript that bear on `focus`. Keep only: findings of a named study, "
    "report or disclosure (kind `study`); quantities (`quantity`); direct quotes from named, affiliated people "
    "(`quote`); and dated events with named participants (`event`). Leave out speculation, opinion, hedged "
    "prediction and unsourced commentary. Write each claim as one sentence that stands alone. `source` names who "
    "or what is behind it. `quote` is one unbroken stretch of the transcript, copied exactly, that contains the "
    "claim and its numbers. `confidence`, from 0 to 1, is how plainly the claim is stated and sourced. `topics` are "
    "two to four specific terms. An empty list is a good answer when there is nothing to keep.",
    ClaimsFound,
    max_output_tokens=12_288,
    typical_output_tokens=1500,
)


class Assertions(ClaimsStage):
    """Claims in each episode of the channels that opted in, each with its quote, time and link."""

    name = "assertions"
    deps = ("transcripts", "relevance")
    tables = (CLAIM_EVIDENCE, REJECTED_CLAIMS)
    unit = "episodes"
    gate = PREFLIGHT

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            select video_id as item_id, videos.channel_id, focus, url, -coalesce(epoch(published_at), 0) as priority,
                concat(content_hash, focus, url) as input_hash
            from active_videos as videos join transcripts using (video_id)
            join ({opted_in(workspace.settings)}) as podcasts on podcasts.channel_id = videos.channel_id
        """

    def ready(self, workspace: Workspace) -> str:
        chosen = workspace.settings.claims.videos
        return f"{once_scored(workspace)} and {one_of('item_id', chosen) if chosen else 'true'}"

    def relevant_settings(self, workspace: Workspace) -> object:
        # Not the model: naming a new one must not buy the whole backlog again. `--reprocess` does that.
        return workspace.settings.claims.min_confidence, workspace.settings.claims.max_assertions_per_episode

    def within_run_limit(self, run: Run, items: Sequence[Item]) -> Sequence[Item]:
        return [item for due in by_channel(items) for item in due[: run.settings.claims.max_episodes_per_run]]

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        model = required_model(run.settings, "claims")
        with run.store.transaction() as db:
            timelines = load_timelines(db, ids(items))

        def extract(item: Item) -> Outcome:
            timeline, data = timelines[item.item_id], {"focus": item.row["focus"]}
            try:
                replies = list(run.shared(Chat).read(model, PROMPT, timeline.text, data, item.channel_id, item.item_id))
            except Unanswered as error:
                return Outcome.failed(item, error.kind, str(error))
            return _screened(
                item, [claim for reply in replies for claim in reply.claims], timeline, run.settings.claims
            )

        return in_threads(extract, items, model.concurrency)

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        return db.column("select distinct channel_id from claim_evidence anti join claim_wordings using (fingerprint)")

    def finish(self, run: Run) -> None:
        with run.store.transaction() as db:
            link_new_wordings(db)

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        return (
            PROMPT.forecast(workspace.settings.models.of("claims"), jobs)
            if self.covers(workspace, channel_id)
            else None
        )


def _screened(item: Item, claims: list[Claim], timeline: Timeline, settings: Claims) -> Outcome:
    kept: dict[str, Row] = {}
    rejected: dict[str, Row] = {}
    for claim in sorted(claims, key=lambda claim: -claim.confidence):
        text, source = " ".join(claim.claim.split()), " ".join(claim.source.split())
        key = fingerprint(source, text)
        row = {"video_id": item.item_id, "channel_id": item.channel_id, "fingerprint": key, "claim": text}
        span = find_quote(claim.quote, timeline.text)
        reason = _objection(claim, span, timeline.text, settings)
        if not reason and key not in kept and len(kept) >= settings.max_assertions_per_episode:
            reason = "past max_assertions_per_episode"
        if reason or not span:
            rejected[key] = row | {"reason": reason}
            continue
        start_s = timeline.time_at(span[0])
        kept.setdefault(
            key,
            row
            | {"source": source, "kind": claim.kind, "confidence": claim.confidence}
            | {"topics": [" ".join(topic.split()) for topic in claim.topics if topic.strip()]}
            | {"quote": timeline.text[slice(*span)], "start_s": start_s, "url": link_at(item.row["url"], start_s)},
        )
    refused = [row for key, row in rejected.items() if key not in kept]
    return Outcome(item, {CLAIM_EVIDENCE: list(kept.values()), REJECTED_CLAIMS: refused})


def _objection(claim: Claim, span: tuple[int, int] | None, text: str, settings: Claims) -> str | None:
    if span is None:
        return "its quote is not in the transcript"
    if claim.kind not in _KEPT_KINDS:
        return f"it is {claim.kind}"
    if claim.source.strip().lower() in _NO_SOURCE or not claim.claim.strip():
        return "it has no source"
    if not settings.min_confidence <= claim.confidence <= 1:
        return "its confidence is below min_confidence, or above 1"
    nearby = text[max(0, span[0] - _NEARBY_CHARACTERS) : span[1] + _NEARBY_CHARACTERS]
    if numbers_in(claim.claim) - numbers_in(nearby) and not says_numbers_in_words(text[slice(*span)]):
        return "it has a number that is not said near its quote"
    return None
