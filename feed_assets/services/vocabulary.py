"""How English writes each word, read from a cased language model's word list."""

import json
import math
import re
from collections import Counter
from functools import cache

from feed_assets.services.embedding.tokens import model_file

# Only its 900 kB word list is downloaded.
CASED_MODEL = "FacebookAI/roberta-base"
# The list runs from the most to the least frequent. A spelling that it lacks is taken to rank here.
_UNLISTED_RANK = 120_000
_STARTS_WORD = "Ġ"
_ENDINGS = ("s", "es", "ed", "d", "ing", "ly", "er", "ers", "ness", "able", "ful", "ish", "y", "ize", "ation", "ity")
_PREFIX = re.compile(r"^(?:un|re|pre|non|sub|over|under|multi|mis|de|co|super)")


class Vocabulary:
    """Every method takes a word in lower case."""

    def __init__(self, ranks: dict[str, int]) -> None:
        self._lower_ranks = {word: rank for word, rank in ranks.items() if word.islower()}
        self._capital_ranks: dict[str, int] = {}
        self._spellings: dict[str, str] = {}
        for word, rank in ranks.items():
            lower = word.lower()
            if word != lower and rank < self._capital_ranks.get(lower, _UNLISTED_RANK):
                self._capital_ranks[lower] = rank
                self._spellings[lower] = word

    def capital_odds(self, word: str) -> float:
        """The log of how much more often it has a capital than not. By Zipf's law, ranks stand in for counts."""
        return math.log(self._lower_ranks.get(word, _UNLISTED_RANK) / self._capital_ranks.get(word, _UNLISTED_RANK))

    def spelling(self, word: str) -> str:
        """As it is written in a name."""
        return self._spellings.get(word) or word.capitalize()

    def is_listed(self, word: str) -> bool:
        return word in self._lower_ranks or word in self._capital_ranks

    def is_proper(self, word: str) -> bool:
        """Whether it nearly always has a capital."""
        return self.capital_odds(word) > 1.2

    def is_everyday(self, word: str) -> bool:
        return self._lower_ranks.get(word, _UNLISTED_RANK) < 3000 and self.capital_odds(word) < 0

    def is_familiar(self, word: str) -> bool:
        """Whether it is often written in lower case, even if more often with a capital, as "bill" and "hill" are."""
        return self._lower_ranks.get(word, _UNLISTED_RANK) < 12_000

    def is_ordinary(self, word: str) -> bool:
        """Whether it is a word that needs no capital, or a plain form of one."""
        if self.is_listed(word):
            return word in self._lower_ranks and not self.is_proper(word)
        return any(self._is_stem(stem) for stem in _stems(word))

    def is_english(self, word_counts: Counter[str]) -> bool:
        """The commonest words of English make up over half of its speech, and little of any other language's."""
        everyday = sum(count for word, count in word_counts.items() if self.is_everyday(word.lower()))
        return everyday >= 0.35 * word_counts.total()

    def _is_stem(self, stem: str) -> bool:
        return len(stem) > 3 and stem in self._lower_ranks and not self.is_proper(stem)


def _stems(word: str) -> list[str]:
    stems = []
    for form in (word, _PREFIX.sub("", word)):
        stems.append(form)
        for ending in _ENDINGS:
            if form.endswith(ending):
                stem = form.removesuffix(ending)
                stems += [stem, stem + "e", re.sub("i$", "y", stem), re.sub(r"(.)\1$", r"\1", stem)]
    return stems


@cache
def load_vocabulary() -> Vocabulary:
    """Raises `FeedError` if the list can't be downloaded."""
    tokens = json.loads(model_file(CASED_MODEL, "vocab.json").read_bytes())
    words = {token[1:]: rank for token, rank in tokens.items() if token.startswith(_STARTS_WORD)}
    return Vocabulary({word: rank for word, rank in words.items() if word.isascii() and word.isalpha()})
