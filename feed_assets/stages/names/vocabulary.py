"""Which words English writes with a capital, read from a cased language model's word list."""

from dataclasses import dataclass, field
from functools import cache

from feed_assets.core.errors import FeedError
from feed_assets.core.log import log
from feed_assets.services.embedding.tokens import model_file

# Only its 200 kB word list is downloaded.
CASED_MODEL = "google-bert/bert-base-cased"


@dataclass(frozen=True)
class Vocabulary:
    # Words that are usually written in lower case.
    common: frozenset[str] = frozenset()
    # By their lower-case form, words that are written only with a capital.
    proper: dict[str, str] = field(default_factory=dict)
    # Words that are written both ways, but more often with a capital, such as Mark.
    mostly_proper: frozenset[str] = frozenset()


@cache
def load_vocabulary() -> Vocabulary:
    try:
        words = model_file(CASED_MODEL, "vocab.txt").read_text(encoding="utf-8").split("\n")
    except FeedError:
        log.warning("The word list of %s can't be downloaded, so fewer names are found for now", CASED_MODEL)
        return Vocabulary()
    # The list runs from the most to the least frequent.
    rank = {word: place for place, word in enumerate(words) if len(word) > 1 and word.isascii() and word.isalpha()}
    capitalized = {word.lower(): word for word in reversed(rank) if not word.islower()}
    mostly = {lower for lower, word in capitalized.items() if rank.get(lower, -1) > rank[word]}
    return Vocabulary(
        common=frozenset(word for word in rank if word.islower() and word not in mostly),
        proper={lower: word for lower, word in capitalized.items() if lower not in rank},
        mostly_proper=frozenset(mostly),
    )
