"""What paid stages tell the forecast."""

from collections.abc import Sequence
from typing import NamedTuple

# Speech runs at about 900 characters a minute.
CHARACTERS_A_SECOND = 15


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


def total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.ceiling_usd for cost in costs), sum(cost.expected_usd for cost in costs))
