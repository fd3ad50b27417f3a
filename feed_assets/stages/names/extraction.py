"""A batch of transcripts' names, by rules or by a model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from feed_assets.core.settings.models import Model
from feed_assets.engine.run import Run
from feed_assets.services.chat import Chat, Prompt
from feed_assets.stages.names.mentions import Mention
from feed_assets.stages.names.rules import capitalized_names, is_distinctive, known_names
from feed_assets.stages.names.vocabulary import load_vocabulary


class Rules:
    """Learns each channel's names from its titles, descriptions and cased transcripts."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.vocabulary = load_vocabulary()
        self._learned: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        self._studied: set[str] = set()

    def mentions(self, channel_id: str, text: str, is_cased: bool) -> list[Mention]:
        found = list(capitalized_names(text, self.vocabulary, is_cased))
        if is_cased:
            for mention in found:
                self._learn(channel_id, mention.name, mention.kind)
            return found
        self._study(channel_id)
        taken = {at for mention in found for at in range(mention.offset, mention.offset + len(mention.surface))}
        known = known_names(text, self._learned[channel_id], self.vocabulary)
        return found + [mention for mention in known if mention.offset not in taken]

    def _study(self, channel_id: str) -> None:
        if channel_id in self._studied:
            return
        self._studied.add(channel_id)
        with self._run.store.transaction() as db:
            documents = db.column("select text from video_documents where channel_id = $id", id=channel_id)
            earlier = db.rows(
                "select distinct name, kind from entities semi join (from transcripts where is_cased) "
                "using (video_id) where channel_id = $id",
                id=channel_id,
            )
        for row in earlier:
            self._learn(channel_id, row["name"], row["kind"])
        for document in documents:
            title, _, description = document.partition("\n")
            for text, is_cased in ((title, False), (description, True)):
                for mention in capitalized_names(text, self.vocabulary, is_cased):
                    self._learn(channel_id, mention.name, mention.kind)

    def _learn(self, channel_id: str, name: str, kind: str) -> None:
        if is_distinctive(name, self.vocabulary):
            learned = self._learned[channel_id]
            # The same choice whatever the order, so that a resumed run gives the same rows.
            options = [(name, kind), learned.get(name.lower(), (name, kind))]
            learned[name.lower()] = max(options, key=lambda option: (option[1] != "concept", option))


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
