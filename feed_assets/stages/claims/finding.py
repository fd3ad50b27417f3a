"""The claims that a model finds in one episode, and which of them are kept."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel

from feed_assets.core.settings import Settings
from feed_assets.core.settings.claims import Claims
from feed_assets.core.settings.models import Model
from feed_assets.core.values import Row, digest
from feed_assets.engine.cost import CHARACTERS_A_SECOND, Cost, Job, total
from feed_assets.engine.run import Run
from feed_assets.services.bounds import characters, entries
from feed_assets.services.chat import Prompt
from feed_assets.stages.claims.wording import fingerprint
from feed_assets.stages.evidence.check import Flaw, Objection, Statement, objection_to
from feed_assets.stages.evidence.reading import read_transcript
from feed_assets.stages.evidence.support import USUAL_CHARACTERS, objection_from, rulings, support_prompt
from feed_assets.stages.evidence.transcript import Transcript
from feed_assets.store.tables.claims import CLAIM_RULINGS

_KEPT_KINDS = ("study", "quantity", "quote", "event")
_NO_SOURCE = frozenset({"", "unknown", "none", "n/a", "unspecified"})
# The model is asked about this many claims for each that an episode may keep, so that some can fail.
_RULINGS_A_PLACE = 2
# In one reply: a few more than an episode may keep, up to a limit.
_SPARE_CLAIMS, _MOST_CLAIMS = 5, 60


class Claim(BaseModel):
    claim: Annotated[str, characters(400)]
    kind: Literal["study", "quantity", "quote", "event", "opinion", "prediction"]
    source: Annotated[str, characters(120)]
    quote: Annotated[str, characters(600)]
    confidence: float
    topics: Annotated[list[Annotated[str, characters(60)]], entries(4)]


class ClaimsFound(BaseModel):
    claims: Annotated[list[Claim], entries(_MOST_CLAIMS)]


PROMPT = Prompt(
    "claims",
    "assertions",
    "Extract the checkable claims in the transcript that bear on `focus`, best first. Keep only: findings of a named "
    "study, report or disclosure (kind `study`); quantities (`quantity`); direct quotes from named, affiliated people "
    "(`quote`); and dated events with named participants (`event`). Leave out speculation, opinion, hedged "
    "prediction, adverts and unsourced commentary. Write each claim as one sentence that stands alone, in the "
    "transcript's language. Name who or what it is about, using the title and speakers. Give numbers as they were "
    "said, and add no name or number that you know yourself. `source` is the name of the study, organization or "
    "speaker behind it, or `the speaker` if none is given. `quote` is one unbroken stretch of the transcript, copied "
    "exactly, that contains the claim and its numbers. `confidence`, from 0 to 1, is how plainly the claim is stated "
    "and sourced. `topics` are two to four specific terms. An empty list is a good answer when there is nothing to "
    "keep.",
    ClaimsFound,
    max_output_tokens=12_288,
    typical_output_tokens=1500,
)
SUPPORT = support_prompt("claims", "assertions")


class _Offer:
    """One claim of a reply, and what stands against it so far."""

    def __init__(self, claim: Claim, transcript: Transcript, settings: Claims) -> None:
        self.claim = claim
        self.quote = transcript.whole.find(claim.quote)
        text, source = " ".join(claim.claim.split()), " ".join(claim.source.split())
        self.statement = Statement(text, [self.quote] if self.quote else [], source)
        self.fingerprint = fingerprint(source, text)
        self.statement_hash = digest(text, source, claim.quote)
        self.objection = _ineligibility(claim, settings) or objection_to(self.statement)
        self.is_confirmed = False


def claims_in(run: Run, model: Model, transcript: Transcript, focus: str) -> tuple[list[Row], list[Row]]:
    """Rows of `claim_evidence` and of `rejected_claims`. Raises `Unanswered`."""
    settings = run.settings.claims
    prompt = replace(PROMPT, list_share=(settings.max_assertions_per_episode + _SPARE_CLAIMS) / _MOST_CLAIMS)
    reading = read_transcript(run, model, prompt, transcript, {"focus": focus}, by_any_model=True)
    claims = sorted((claim for reply in reading.replies for claim in reply.claims), key=lambda claim: -claim.confidence)
    offers = [_Offer(claim, transcript, settings) for claim in claims]
    sound: dict[str, _Offer] = {}
    for offer in offers:
        if offer.objection is None:
            sound.setdefault(offer.fingerprint, offer)
    candidates = list(sound.values())[: settings.max_assertions_per_episode * _RULINGS_A_PLACE]
    if not reading.is_from_version_1:
        _confirm(run, model, transcript, candidates)
    kept = [offer for offer in candidates if offer.objection is None][: settings.max_assertions_per_episode]
    rejected = {offer.fingerprint: offer for offer in offers} | sound
    for offer in kept:
        del rejected[offer.fingerprint]
    video = {"video_id": transcript.video_id, "channel_id": transcript.channel_id}
    return [video | _kept_row(offer) for offer in kept], [video | _rejected_row(offer) for offer in rejected.values()]


def forecast(settings: Settings, jobs: Sequence[Job]) -> Cost | None:
    """Of reading each episode, and of showing the model its claims' passages once more."""
    model = settings.models.of("claims")
    most = settings.claims.max_assertions_per_episode * _RULINGS_A_PLACE * USUAL_CHARACTERS
    passages = [Job(min(most, 2 * job.characters) / CHARACTERS_A_SECOND, None, job.chance) for job in jobs]
    reading = PROMPT.forecast(model, jobs)
    return reading and total([reading, SUPPORT.forecast(model, passages) or Cost()])


def _ineligibility(claim: Claim, settings: Claims) -> Objection | None:
    if claim.kind not in _KEPT_KINDS:
        return Objection(Flaw.NOT_A_FACT, f"it is {claim.kind}")
    if claim.source.strip().lower() in _NO_SOURCE or not claim.claim.strip():
        return Objection(Flaw.NO_SOURCE, "it has no source")
    if not settings.min_confidence <= claim.confidence <= 1:
        return Objection(Flaw.LOW_CONFIDENCE, "its confidence is below min_confidence, or above 1")
    return None


def _confirm(run: Run, model: Model, transcript: Transcript, offers: list[_Offer]) -> None:
    """Rulings are stored one by one, so that another limit or model buys none of them again."""
    with run.store.transaction() as db:
        ruled = db.pairs(
            "select statement_hash, is_supported from claim_rulings where video_id = $id", id=transcript.video_id
        )
    new = [offer for offer in offers if offer.statement_hash not in ruled]
    answers = zip(new, rulings(run, model, SUPPORT, [offer.statement for offer in new]), strict=True)
    given = {offer.statement_hash: answer for offer, answer in answers if answer is not None}
    about = {"video_id": transcript.video_id, "channel_id": transcript.channel_id, "model": model.model}
    with run.store.transaction() as db:
        db.upsert(CLAIM_RULINGS, [about | {"statement_hash": key, "is_supported": given[key]} for key in given])
    for offer in offers:
        offer.objection = objection_from((ruled | given).get(offer.statement_hash))
        offer.is_confirmed = offer.objection is None


def _kept_row(offer: _Offer) -> Row:
    (quote,) = offer.statement.quotes
    return {
        "fingerprint": offer.fingerprint,
        "claim": offer.statement.text,
        "source": offer.statement.source,
        "kind": offer.claim.kind,
        "confidence": offer.claim.confidence,
        "topics": [" ".join(topic.split()) for topic in offer.claim.topics if topic.strip()],
        "quote": quote.text,
        "start_s": quote.start_s,
        "url": quote.url,
        "speaker": quote.speaker,
        "is_confirmed": offer.is_confirmed,
    }


def _rejected_row(offer: _Offer) -> Row:
    flaw, reason = offer.objection or Objection(Flaw.OVER_LIMIT, "past max_assertions_per_episode")
    said = {"claim": offer.statement.text, "quote": offer.claim.quote}
    return {"fingerprint": offer.fingerprint, "reason": reason, "reason_code": flaw.value, **said}
