"""A transcript's names, by a model."""

import re
from itertools import pairwise
from typing import Annotated

from pydantic import BaseModel

from feed_assets.core.name_kinds import NameKind
from feed_assets.core.settings.models import Model
from feed_assets.engine.run import Run
from feed_assets.services.bounds import characters, entries
from feed_assets.services.chat import Prompt
from feed_assets.stages.evidence.likeness import likeness
from feed_assets.stages.evidence.quantities import quantities_in
from feed_assets.stages.evidence.reading import read_transcript
from feed_assets.stages.evidence.transcript import Transcript
from feed_assets.stages.evidence.words import FUNCTION_WORDS, plain_words
from feed_assets.stages.names.mentions import Mention
from feed_assets.store.tables.readings import REJECTED_NAMES

_LEAST_LIKENESS = 0.62


class FoundName(BaseModel):
    name: Annotated[str, characters(80)]
    said_as: Annotated[str, characters(80)]
    kind: NameKind


class NamesFound(BaseModel):
    names: Annotated[list[FoundName], entries(150)]


PROMPT = Prompt(
    "names",
    "entities",
    "List the people, organizations, products, places and named concepts that the transcript mentions, each "
    "once. `name` is the proper spelling, and `said_as` is the exact words of the transcript, which may be in "
    "lower case or misheard. The title, channel and speakers are there to help you spell. List nothing that isn't "
    "spoken of: a speaker's label at the start of a line is no mention.",
    NamesFound,
    max_output_tokens=8192,
    typical_output_tokens=600,
)


def names_by_model(run: Run, model: Model, transcript: Transcript) -> list[Mention]:
    """Only names that the transcript supports. The others go in `rejected_names`. Raises `Unanswered`."""
    replies = read_transcript(run, model, PROMPT, transcript, {}).replies
    mentions: dict[tuple[str, int], Mention] = {}
    reasons: dict[str, str] = {}
    for found in (found for reply in replies for found in reply.names):
        name, said_as = " ".join(found.name.split()), " ".join(found.said_as.split())
        as_said = transcript.mentioned.places(said_as)
        spans = transcript.mentioned.places(name)
        if as_said and _is_spelling_of(name, said_as, transcript):
            spans += [span for span in as_said if not any(span[0] < end and start < span[1] for start, end in spans)]
        for start, end in spans:
            mentions[name, start] = Mention(start, transcript.text[start:end], name, found.kind, model.model or "")
        if not spans and name:
            problem = "is too unlike it" if as_said else "is not in the transcript"
            reasons[name] = f"“{said_as}”, given as its wording, {problem}"
    video = {"video_id": transcript.video_id, "channel_id": transcript.channel_id}
    kept = {name for name, _ in mentions}
    rejected = [video | {"name": name, "reason": reason} for name, reason in reasons.items() if name not in kept]
    with run.store.transaction() as db:
        db.delete(REJECTED_NAMES, "video_id", [transcript.video_id])
        db.insert(REJECTED_NAMES, rejected)
    return list(mentions.values())


def _is_spelling_of(name: str, said_as: str, transcript: Transcript) -> bool:
    """Whether the words said are the name misheard, a telling part of it or its initials, with no other number."""
    numbers = [{quantity.value for quantity in quantities_in(text)} for text in (name, said_as)]
    digits = [re.sub(r"\D", "", text) for text in (name, said_as)]
    if all(numbers) and numbers[0].isdisjoint(numbers[1]) and digits[0] != digits[1]:
        return False
    own, said = _words(name), _words(said_as)
    unsaid, extra = [word for word in own if word not in said], [word for word in said if word not in own]
    if not unsaid or "".join(said) == "".join(word[0] for word in own) or "".join(own) == "".join(w[0] for w in said):
        return True
    if any(likeness(one, other) >= _LEAST_LIKENESS for one in _forms(unsaid) for other in _forms(extra)):
        return True
    # "The Harvard study" may stand for Harvard University, but "the telescope" names no telescope.
    is_name = transcript.mentioned.is_name_word
    return any(is_name(word) for word in own if word in said) and not any(map(is_name, extra))


def _words(name: str) -> list[str]:
    return [word for word in plain_words(name) if word not in FUNCTION_WORDS and not word.isdigit()]


def _forms(words: list[str]) -> list[str]:
    return [*words, *(first + second for first, second in pairwise(words)), "".join(words)] if words else []
