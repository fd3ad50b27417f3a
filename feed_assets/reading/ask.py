"""Answers drawn from retrieved passages, in which every statement has a citation that checks out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from feed_assets.core.faults import FaultKind
from feed_assets.core.settings.models import Model
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Prompt, Unanswered
from feed_assets.stages.evidence.check import Flaw, Objection, Statement
from feed_assets.stages.evidence.cited import HOW_TO_CITE, CitedAnswer, checked_statements
from feed_assets.stages.evidence.transcript import Passage, Transcript, load_transcripts
from feed_assets.stages.index.hits import Hit, Turn
from feed_assets.stages.transcripts.timeline import Span, Timeline
from feed_assets.store.session import Session, one_of

PASSAGES_TO_READ = 10
# Hits are short, so each is read with this much on either side.
CONTEXT_CHARACTERS = 600
NO_ANSWER = "The corpus has no answer to this."
_INSTEAD = "These are the best passages, not an answer."


@dataclass(frozen=True)
class Citation:
    number: int
    video_id: str
    title: str
    start_s: float | None
    url: str | None
    text: str
    speaker: str | None = None
    # Each speaker's part of the text, if it has several.
    turns: tuple[Turn, ...] = ()


@dataclass(frozen=True)
class Answer:
    """`kind` is `passages` when there is no model, or nothing that it said can be shown. `text` then says why."""

    kind: Literal["answer", "no_answer", "passages"]
    text: str
    citations: list[Citation] = field(default_factory=list)
    dropped_count: int = 0
    biographies: dict[str, str] = field(default_factory=dict)
    # How many statements were dropped for each reason.
    dropped: dict[Flaw, int] = field(default_factory=dict)
    # Set if the model failed.
    fault: FaultKind | None = None


PROMPT = Prompt(
    "ask",
    "ask",
    f"Answer the question from the numbered passages alone, in a few short statements. {HOW_TO_CITE} Biographies "
    "are background, not evidence. If the passages don't answer the question, give no statements.",
    CitedAnswer,
    max_output_tokens=4096,
)


def answer(workspace: Workspace, question: str, hits: list[Hit], with_biography: bool) -> Answer:
    if not hits:
        return _no_answer(workspace)
    model = workspace.settings.models.of("ask")
    with workspace.store.published() as db:
        biographies = _biographies(db, hits) if with_biography else {}
        transcripts = load_transcripts(db, {hit.video_id for hit in hits}) if model else {}
    if model is None:
        found = as_passages("No model is set, so these are the best passages, not an answer.", hits)
    else:
        data: Row = {"question": question} | ({"biographies": biographies} if biographies else {})
        found = answer_from(workspace, model, PROMPT, data, passages_around(hits, transcripts), hits)
    return replace(found, biographies=biographies)


def cited_answer(kept: Sequence[Statement], dropped: Sequence[Objection]) -> Answer:
    """Statements that passed their checks, as sentences with numbered citations."""
    citations: dict[Passage, Citation] = {}
    sentences = []
    for statement in kept:
        for quote in statement.quotes:
            citations.setdefault(quote, _quote_cited(len(citations) + 1, quote))
        marks = "".join(f"[{number}]" for number in sorted(citations[quote].number for quote in statement.quotes))
        sentences.append(f"{statement.text} {marks}")
    counts = dict(Counter(objection.flaw for objection in dropped))
    return Answer("answer", " ".join(sentences), list(citations.values()), len(dropped), dropped=counts)


def answer_from(
    workspace: Workspace, model: Model, prompt: Prompt[CitedAnswer], data: Row, passages: list[Passage], hits: list[Hit]
) -> Answer:
    """What the model says of the passages, once checked. If that is nothing, the hits are shown instead."""
    try:
        kept, dropped = checked_statements(Run.for_reading(workspace), model, prompt, data, passages)
    except Unanswered as error:
        return replace(as_passages(f"{model.model} gave no usable answer: {error}. {_INSTEAD}", hits), fault=error.kind)
    checked = cited_answer(kept, dropped)
    if kept:
        return checked
    if not dropped:
        return _no_answer(workspace)
    reasons = "; ".join(dict.fromkeys(objection.reason for objection in dropped))
    shown = as_passages(f"The model answered, but no statement passed its checks: {reasons}. {_INSTEAD}", hits)
    return replace(shown, dropped_count=checked.dropped_count, dropped=checked.dropped)


def _no_answer(workspace: Workspace) -> Answer:
    """The answer may be in a video that the lens hides."""
    with workspace.store.published() as db:
        hidden = len(db.column("select video_id from quarantine"))
    if not hidden:
        return Answer("no_answer", NO_ANSWER)
    advice = "`feed search --include-quarantined` searches those too"
    return Answer("no_answer", f"No answer was found outside quarantine. In quarantine: {hidden}. {advice}.")


def as_passages(text: str, hits: list[Hit]) -> Answer:
    return Answer("passages", text, [_hit_cited(number, hit) for number, hit in enumerate(hits, 1)])


def stored_citation(row: Row) -> Citation:
    turns = tuple(Turn(**turn) for turn in row.get("turns", ()))
    return replace(Citation(**row), turns=turns)


def _hit_cited(number: int, hit: Hit) -> Citation:
    turns = hit.turns if len(hit.turns) > 1 else ()
    return Citation(number, hit.video_id, hit.title, hit.start_s, hit.url, hit.context or hit.text, hit.speaker, turns)


def _quote_cited(number: int, quote: Passage) -> Citation:
    video = quote.transcript
    parts = video.timeline.turns(Span(quote.start, quote.end))
    turns = tuple(Turn(speaker, start - quote.start, end - quote.start) for speaker, (start, end) in parts)
    title = video.title or video.video_id
    citation = Citation(number, video.video_id, title, quote.start_s, quote.url, quote.text, quote.speaker)
    return replace(citation, turns=turns) if len(turns) > 1 else citation


def passages_around(hits: list[Hit], transcripts: dict[str, Transcript]) -> list[Passage]:
    return [_around(hit, transcripts.get(hit.video_id)) for hit in hits]


def _around(hit: Hit, transcript: Transcript | None) -> Passage:
    """A hit on a title or description stands alone."""
    if transcript and (starts := [found.start() for found in re.finditer(re.escape(hit.text), transcript.text)]):
        start = min(starts, key=lambda at: abs((transcript.timeline.time_at(at) or 0) - (hit.start_s or 0)))
        return Passage(transcript, start, start + len(hit.text)).widened(CONTEXT_CHARACTERS)
    timeline = Timeline.of([hit.text], [hit.start_s], [hit.end_s])
    if transcript:
        return replace(transcript, timeline=timeline).whole
    return Transcript(hit.video_id, timeline, hit.title, url=hit.url).whole


def _biographies(db: Session, hits: list[Hit]) -> dict[str, str]:
    return db.pairs(
        "select channel_id, arg_max(text, (description <> '', last_seen_at, variant_id)) "
        f"from channel_documents_as_of('infinity') where {one_of('channel_id', {hit.channel_id for hit in hits})} "
        "group by channel_id order by channel_id"
    )
