"""Counts by month, as the bars of a plot."""

import math
from calendar import month_abbr
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

_MOST_BARS = 72
_MOST_LABELS = 4


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    is_labelled: bool


class Plot(NamedTuple):
    bars: list[Bar]
    # The count at the top of the axis, which is even so that the middle is a whole number.
    top: int
    unit: str


def plot_of(by_month: dict[str, int]) -> Plot | None:
    """Every period from the first to the last has a bar. A long stretch goes by years."""
    if not by_month:
        return None
    numbered = {int(month[:4]) * 12 + int(month[5:]) - 1: count for month, count in by_month.items()}
    months = range(min(numbered), max(numbered) + 1)
    unit = "month" if len(months) <= _MOST_BARS else "year"
    counts = Counter[str]()
    for number in months:
        year, month = divmod(number, 12)
        counts[f"{month_abbr[month + 1]} {year}" if unit == "month" else str(year)] += numbered.get(number, 0)
    step = math.ceil(len(counts) / _MOST_LABELS)
    bars = [Bar(label, count, place % step == 0) for place, (label, count) in enumerate(counts.items())]
    return Plot(bars, math.ceil(max(counts.values()) / 2) * 2, unit)
