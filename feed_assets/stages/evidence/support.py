"""Code can't see a flipped meaning, so a model is asked whether each statement's passage supports it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel

from feed_assets.core.settings.models import Model, Task
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.bounds import entries
from feed_assets.services.chat import Chat, Prompt
from feed_assets.stages.evidence.check import NEARBY_CHARACTERS, Flaw, Objection, Statement
from feed_assets.stages.evidence.parts import ask_until_it_fits, batches, halves
from feed_assets.stages.evidence.transcript import merged, numbered

MOST_AT_ONCE = 30
# A statement, its quote and the words around that.
USUAL_CHARACTERS = 2 * NEARBY_CHARACTERS + 600


class Ruling(BaseModel):
    statement: int
    is_supported: bool


class Rulings(BaseModel):
    rulings: Annotated[list[Ruling], entries(MOST_AT_ONCE)]


def support_prompt(task: Task, stage: str) -> Prompt[Rulings]:
    return Prompt(
        task,
        stage,
        "For each numbered statement, rule whether the passages that it lists support it. They do only if a careful "
        "listener would agree with all of it: the same subject, source, direction and certainty, and each number "
        "tied to the same thing. They don't if it adds or drops a negation, or reports as fact what the speaker "
        "denies, jokes about or only supposes. The title, channel, date and speakers count as known. Captions "
        "misspell names, which doesn't matter. Use no other knowledge. Give one ruling for every statement.",
        Rulings,
        max_output_tokens=4096,
        typical_output_tokens=200,
    )


def rulings(run: Run, model: Model, prompt: Prompt[Rulings], statements: Sequence[Statement]) -> list[bool | None]:
    """For each statement, whether it is supported. None where the model, asked twice, left it out."""
    found: dict[int, bool] = {}

    def ask(_: Prompt[Rulings], places: list[int]) -> None:
        asked = [statements[place] for place in places]
        transcripts = {quote.transcript for statement in asked for quote in statement.quotes}
        channel_ids = {transcript.channel_id for transcript in transcripts}
        channel_id = channel_ids.pop() if len(channel_ids) == 1 and prompt.task != "ask" else None
        video_ids = sorted(transcript.video_id for transcript in transcripts)
        fitted = replace(prompt, list_share=len(places) / MOST_AT_ONCE)
        for ruling in run.shared(Chat).ask(model, fitted, _question(asked), channel_id, video_ids).rulings:
            if 1 <= ruling.statement <= len(places):
                place = places[ruling.statement - 1]
                found[place] = found.get(place, True) and ruling.is_supported

    def size_of(place: int) -> int:
        return max(USUAL_CHARACTERS * len(statements[place].quotes), model.window_characters // (MOST_AT_ONCE - 1))

    for batch in batches(range(len(statements)), size_of, model.window_characters):
        ask_until_it_fits(ask, prompt, batch, halves)
        left_out = [place for place in batch if place not in found]
        if left_out:
            ask_until_it_fits(ask, prompt, left_out, halves)
    return [found.get(place) for place in range(len(statements))]


def objection_from(is_supported: bool | None) -> Objection | None:
    if is_supported is None:
        return Objection(Flaw.NOT_CONFIRMED, "the model gave no ruling on whether the passage supports it")
    return None if is_supported else Objection(Flaw.NOT_SUPPORTED, "the model found that the passage doesn't say so")


def _question(statements: Sequence[Statement]) -> Row:
    passages = merged(context for statement in statements for context in statement.contexts)
    listed = []
    for number, statement in enumerate(statements, 1):
        backing = [n for n, passage in enumerate(passages, 1) if any(map(passage.touches, statement.quotes))]
        source = {"source": statement.source} if statement.source else {}
        listed.append({"number": number, "text": statement.text, "passages": backing, **source})
    return {"passages": numbered(passages), "statements": listed}
