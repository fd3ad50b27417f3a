"""Applying the `names` settings to a video's mentions."""

from collections.abc import Iterable, Iterator

from feed_assets.core.settings.names import Names
from feed_assets.services.vocabulary import Vocabulary
from feed_assets.stages.names.lower_case import known_spans
from feed_assets.stages.names.mentions import Mention, name_key

EXTRACTOR = "settings"


class Corrections:
    def __init__(self, names: Names, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._merged = {name_key(other): name for name, others in names.merge.items() for other in (name, *others)}
        self._parts = {name_key(name): parts for name, parts in names.split.items()}
        self._kinds = {name_key(self._merged.get(name_key(name), name)): kind for name, kind in names.kinds.items()}
        self._banned = set(map(name_key, names.ban))
        self._listed = {name_key(name): name for name in names.kinds} | self._merged
        parts = [part for parts in names.split.values() for part in parts]
        # A name that the user has placed is not for the rules to join to another.
        self.kept_apart = {*map(name_key, [*names.keep_apart, *parts]), *self._merged}

    def listed_mentions(self, text: str) -> Iterator[Mention]:
        """The user's own names are found even where the rules or the model pass them over."""
        for span in known_spans(text, self._listed):
            is_plain_word = span.surface.islower() and self._vocabulary.is_ordinary(span.surface)
            if not is_plain_word:
                yield Mention(span.offset, span.surface, self._listed[name_key(span.surface)], "concept", EXTRACTOR)

    def applied(self, mentions: Iterable[Mention]) -> Iterator[Mention]:
        for whole in mentions:
            for mention in self._split(whole):
                name = self._merged.get(name_key(mention.name), mention.name)
                if self._banned.isdisjoint(map(name_key, (mention.surface, mention.name, name))):
                    yield mention._replace(name=name, kind=self._kinds.get(name_key(name), mention.kind))

    def _split(self, mention: Mention) -> list[Mention]:
        parts = self._parts.get(name_key(mention.name))
        return [mention._replace(name=part) for part in parts] if parts else [mention]
