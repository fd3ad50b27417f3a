"""A transcript's names, by a model."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from feed_assets.core.settings.models import Model
from feed_assets.engine.run import Run
from feed_assets.services.chat import Chat, Prompt
from feed_assets.stages.names.keyless import Rules as Rules
from feed_assets.stages.names.mentions import Mention


class FoundName(BaseModel):
    name: str
    said_as: str
    kind: Literal["person", "organization", "product", "place", "concept"]


class NamesFound(BaseModel):
    names: list[FoundName]


PROMPT = Prompt(
    "names",
    "entities",
    "List the people, organizations, products, places and named concepts that the transcript mentions, each "
    "once. `name` is the proper spelling, and `said_as` is the exact words of the transcript, which may be in "
    "lower case or misheard. List nothing that isn't mentioned.",
    NamesFound,
    max_output_tokens=4096,
    typical_output_tokens=600,
)


def by_model(run: Run, model: Model, channel_id: str, video_id: str, text: str) -> Iterator[Mention]:
    """Only names that the text supports: the words are there, and the spelling is a plain repair of them."""
    from difflib import SequenceMatcher

    for reply in run.shared(Chat).read(model, PROMPT, text, {}, channel_id, video_id):
        for found in reply.names:
            name, said_as = " ".join(found.name.split()), " ".join(found.said_as.split())
            is_repair = SequenceMatcher(None, name.lower(), said_as.lower()).ratio() >= 0.7
            for form in filter(None, {name, said_as} if is_repair else {name}):
                # Only Latin letters mark a word's edge, since Chinese and Japanese have no spaces.
                for match in re.finditer(rf"(?<![a-z0-9]){re.escape(form)}(?![a-z0-9])", text, re.IGNORECASE):
                    yield Mention(match.start(), match[0], name, found.kind, model.model or "")
