"""What paid stages tell the forecast."""

from collections.abc import Sequence
from typing import NamedTuple

from feed_assets.services.embedding.tokens import openai_encoding

# Speech runs at about 900 characters a minute. A fast talker stays under the ceiling.
CHARACTERS_A_SECOND = 15
CEILING_FACTOR = 1.6
CHARACTERS_A_TOKEN = 4


class Cost(NamedTuple):
    ceiling_usd: float = 0.0
    expected_usd: float = 0.0


class Job(NamedTuple):
    """One video that a stage has yet to do."""

    duration_s: float
    # Its transcript, if there is one by now; else how likely it is to get one.
    text: str | None
    chance: float

    @property
    def characters(self) -> float:
        return len(self.text) if self.text is not None else self.duration_s * CHARACTERS_A_SECOND

    def tokens(self, model: str) -> tuple[float, float]:
        """At most, and as expected."""
        if self.text is not None and (encoding := openai_encoding(model)):
            count = len(encoding.encode_ordinary(self.text))
            return count * 1.05, count
        expected = self.characters / CHARACTERS_A_TOKEN
        return expected * CEILING_FACTOR, expected * self.chance


def total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.ceiling_usd for cost in costs), sum(cost.expected_usd for cost in costs))
