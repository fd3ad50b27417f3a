"""Answers drawn from retrieved passages, in which every statement has a citation that checks out."""

import re
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Chat, Prompt, Unanswered
from feed_assets.sources.connectors import link_at
from feed_assets.stages.index.search import Hit
from feed_assets.stages.transcripts.quotes import find_quote
from feed_assets.stages.transcripts.timeline import Timeline
from feed_assets.store.session import Session, grouped, one_of

PASSAGES_TO_READ = 10
# Hits are short, so each is read with this many passages on either side.
CONTEXT_PASSAGES = 2
NO_ANSWER = "The corpus has no answer to this."


@dataclass(frozen=True)
class Citation:
    number: int
    video_id: str
    title: str
    start_s: float | None
    url: str | None
    text: str


@dataclass(frozen=True)
class Answer:
    """With no model, `kind` is `passages`, and the citations are the best passages."""

    kind: Literal["answer", "no_answer", "passages"]
    text: str
    citations: list[Citation] = field(default_factory=list)
    dropped_count: int = 0
    biographies: dict[str, str] = field(default_factory=dict)


class Support(BaseModel):
    passage: int
    quote: str


class Statement(BaseModel):
    text: str
    support: list[Support]


class CitedAnswer(BaseModel):
    statements: list[Statement]


PROMPT = Prompt(
    "ask",
    "ask",
    "Answer the question from the numbered passages alone, in a few short statements. Back each statement with "
    "the number of a passage and a quote of at least five words, copied exactly from it. Biographies are "
    "background, not evidence. If the passages don't answer the question, give no statements.",
    CitedAnswer,
    max_output_tokens=4096,
)


def answer(workspace: Workspace, question: str, hits: list[Hit], with_biography: bool) -> Answer:
    if not hits:
        return Answer("no_answer", NO_ANSWER)
    model = workspace.settings.models.of("ask")
    with workspace.store.published() as db:
        biographies = _biographies(db, hits) if with_biography else {}
        contexts = _contexts(db, hits) if model else []
    if model is None:
        best = [Citation(n, h.video_id, h.title, h.start_s, h.url, h.text) for n, h in enumerate(hits, 1)]
        return Answer(
            "passages", "No model is set, so these are the best passages, not an answer.", best, 0, biographies
        )
    passages = [{"number": n, "title": hit.title, "text": text.text} for n, (hit, text, _) in enumerate(contexts, 1)]
    data: Row = {"question": question, "passages": passages} | ({"biographies": biographies} if biographies else {})
    try:
        reply = (
            Run.for_reading(workspace).shared(Chat).ask(model, PROMPT, data, None, sorted({h.video_id for h in hits}))
        )
    except Unanswered as error:
        raise FeedError(f"{model.model} gave no usable answer ({error})") from error
    sentences, citations = _checked(reply, contexts)
    dropped_count = len(reply.statements) - len(sentences)
    return Answer(
        "answer" if sentences else "no_answer", " ".join(sentences) or NO_ANSWER, citations, dropped_count, biographies
    )


def _checked(reply: CitedAnswer, contexts: list[tuple[Hit, Timeline, str | None]]) -> tuple[list[str], list[Citation]]:
    """Statements whose quotes are really in the passages that they cite."""
    sentences: list[str] = []
    citations: dict[tuple[int, tuple[int, int]], Citation] = {}
    for statement in reply.statements:
        numbers = set()
        for support in statement.support:
            if not 1 <= support.passage <= len(contexts):
                continue
            hit, timeline, url = contexts[support.passage - 1]
            if span := find_quote(support.quote, timeline.text):
                start_s, quote = timeline.time_at(span[0]), timeline.text[slice(*span)]
                new = Citation(len(citations) + 1, hit.video_id, hit.title, start_s, link_at(url, start_s), quote)
                numbers.add(citations.setdefault((support.passage, span), new).number)
        if numbers:
            # A number that the model wrote itself would pass for a checked citation.
            text = re.sub(r" ?\[\d+\]", "", statement.text).strip()
            sentences.append(f"{text} {''.join(f'[{number}]' for number in sorted(numbers))}")
    return sentences, list(citations.values())


def _contexts(db: Session, hits: list[Hit]) -> list[tuple[Hit, Timeline, str | None]]:
    these = one_of("video_id", {hit.video_id for hit in hits})
    passages = grouped(db.rows(f"from passages where {these} order by position"), "video_id")
    urls = db.pairs(f"select video_id, url from videos where {these}")
    contexts = []
    for hit in hits:
        rows = passages[hit.video_id]
        at = next((n for n, row in enumerate(rows) if (row["start_s"], row["text"]) == (hit.start_s, hit.text)), None)
        own: list[Row] = [{"text": hit.text, "start_s": hit.start_s, "end_s": hit.end_s}]
        around = own if at is None else rows[max(0, at - CONTEXT_PASSAGES) : at + CONTEXT_PASSAGES + 1]
        timeline = Timeline.of(*([row[key] for row in around] for key in ("text", "start_s", "end_s")))
        contexts.append((hit, timeline, urls.get(hit.video_id)))
    return contexts


def _biographies(db: Session, hits: list[Hit]) -> dict[str, str]:
    return db.pairs(
        "select channel_id, arg_max(text, (description <> '', last_seen_at, variant_id)) "
        f"from channel_documents_as_of('infinity') where {one_of('channel_id', {hit.channel_id for hit in hits})} "
        "group by channel_id order by channel_id"
    )
