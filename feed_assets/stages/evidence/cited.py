"""Statements drawn from passages by a model, of which only those with evidence are kept."""

import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import BaseModel

from feed_assets.core.settings.models import Model
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.bounds import characters, entries
from feed_assets.services.chat import Chat, Prompt
from feed_assets.stages.evidence.check import Objection, Statement, objection_to
from feed_assets.stages.evidence.parts import ask_until_it_fits, batches, halves, passage_halves, windows
from feed_assets.stages.evidence.support import objection_from, rulings, support_prompt
from feed_assets.stages.evidence.transcript import Passage, merged, numbered

HOW_TO_CITE = (
    "Back each statement with the number of a passage and a quote of at least five words, copied exactly from it, "
    "that holds the statement's numbers. Each statement must stand alone, and say who holds a view. Use only "
    "numbers and names that the passages give: don't calculate, and add nothing that you know yourself."
)
_CITATION_MARK = re.compile(r" ?\[\d+(?:[,–-] ?\d+)*\]")


class Support(BaseModel):
    passage: int
    quote: Annotated[str, characters(500)]


class CitedStatement(BaseModel):
    text: Annotated[str, characters(400)]
    support: Annotated[list[Support], entries(3)]


class CitedAnswer(BaseModel):
    statements: Annotated[list[CitedStatement], entries(8)]


class Checked(NamedTuple):
    kept: list[Statement]
    dropped: list[Objection]


def checked_statements(
    run: Run, model: Model, prompt: Prompt[CitedAnswer], data: Row, passages: Sequence[Passage]
) -> Checked:
    """Puts `data` and the passages to the model, in as many parts as they need. Raises `Unanswered` or `Halt`."""

    def ask(sized: Prompt[CitedAnswer], shown: list[Passage]) -> list[Statement]:
        video_ids = sorted({passage.transcript.video_id for passage in shown})
        reply = run.shared(Chat).ask(model, sized, data | {"passages": numbered(shown)}, None, video_ids)
        return [_with_quotes(statement, shown) for statement in reply.statements]

    pieces = [piece for passage in merged(passages) for piece in windows(passage, model.window_characters)]
    offered: dict[str, Statement] = {}
    for batch in batches(pieces, lambda piece: len(piece.text), model.window_characters):
        for statements in ask_until_it_fits(ask, prompt, batch, _smaller):
            for statement in statements:
                earlier = offered.get(statement.text, statement)
                offered[statement.text] = earlier._replace(quotes=merged([*earlier.quotes, *statement.quotes]))
    offered.pop("", None)
    objections = {text: objection_to(statement) for text, statement in offered.items()}
    sound = [offered[text] for text, objection in objections.items() if objection is None]
    answers = rulings(run, model, support_prompt(prompt.task, prompt.stage), sound)
    objections |= {statement.text: objection_from(ruling) for statement, ruling in zip(sound, answers, strict=True)}
    kept = [statement for statement in sound if objections[statement.text] is None]
    return Checked(kept, [objection for objection in objections.values() if objection])


def _smaller(passages: list[Passage]) -> list[list[Passage]]:
    return halves(passages) if len(passages) > 1 else [[half] for half in passage_halves(passages[0])]


def _with_quotes(statement: CitedStatement, passages: list[Passage]) -> Statement:
    """A quote is looked for in the passage that it names, and then in the others."""
    quotes = []
    for support in statement.support:
        named = passages[support.passage - 1 : support.passage] if support.passage > 0 else []
        found = (passage.find(support.quote) for passage in [*named, *passages])
        if quote := next(filter(None, found), None):
            quotes.append(quote)
    # A number that the model wrote itself would pass for a checked citation.
    return Statement(" ".join(_CITATION_MARK.sub("", statement.text).split()), quotes)
