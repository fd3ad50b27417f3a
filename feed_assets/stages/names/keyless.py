"""A batch of transcripts' names, by rules."""

from collections import defaultdict

from feed_assets.engine.run import Run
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
