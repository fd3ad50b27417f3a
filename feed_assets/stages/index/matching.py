"""Whether a search found anything. Some passage is always the nearest, and one common word makes a keyword hit.

The cosines are those of the default model. docs/benchmarks.md has the measurement.
"""

import math

from feed_assets.core.values import Row
from feed_assets.stages.index.hits import context_of
from feed_assets.stages.index.query import Query

_PASSAGES_OF_A_VIDEO = 150
# A passage matches by itself with this share of the query's words.
_MOST_WORDS = 0.7
# How far below chance the best cosine may be, when each of the query's words was found somewhere.
_LEEWAY = 0.09


def is_real_match(query: Query, by_meaning: list[Row], by_words: list[Row] | None, row_count: int | None) -> bool:
    """`by_words` is None if words weren't searched for, and `row_count` is None for a search within one video."""
    if not any(character.isalnum() for character in query.text):
        return False
    if not query.is_latin:
        # The model reads English, so only the words can tell.
        return by_words is None or bool(by_words)
    best = max((row["score"] for row in by_meaning), default=0)
    by_chance = _chance_cosine(row_count or _PASSAGES_OF_A_VIDEO)
    if best >= by_chance:
        return True
    texts = [context_of(row) for row in [*by_meaning, *(by_words or ())]]
    found_share = query.share_in(" ".join(texts))
    if row_count is None:
        # Questions about one video name little of its subject, as in "What did they decide?"
        return found_share >= 0.5
    is_close = found_share == 1 and best >= by_chance - _LEEWAY
    return is_close or any(query.share_in(text) >= _MOST_WORDS for text in texts)


def _chance_cosine(row_count: int) -> float:
    """What an unrelated query seldom reaches. The more passages there are, the nearer the nearest is."""
    return min(0.42, 0.2 + 0.055 * math.log10(row_count))
