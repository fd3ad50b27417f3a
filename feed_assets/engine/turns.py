"""A stage gets one turn in a run, and one more each time that a slow stage before it hands over."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Set
from dataclasses import dataclass, field

from feed_assets.core.errors import Halt
from feed_assets.engine.stage import SETTLED, Item, Outcome, Progress, State

# The gap doubles, so that the first results show soon and a long run spends little on handing over.
FIRST_HAND_OVER_S = 30.0
LONGEST_GAP_S = 300.0


@dataclass
class Report:
    """What one run did in one stage. Counts are of new, unchanged and failed items, by channel."""

    counts: dict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    statuses: dict[str, Progress] = field(default_factory=dict)
    halt: Halt | None = None


@dataclass
class Turn:
    """One stage's present turn, and what it remembers of its earlier ones."""

    # Gives each later stage a turn, without the items of these ids.
    catch_up: Callable[[Set[str]], None]
    report: Report = field(default_factory=Report)
    # The ids that a slow stage before this one has yet to do.
    held_back: Set[str] = frozenset()
    tried: dict[str, Item] = field(default_factory=dict)

    def begin(self, held_back: Set[str]) -> None:
        self.held_back = held_back
        self.report.halt = None

    def takes(self, item: Item) -> bool:
        """An item that failed in an earlier turn waits for the next run, as it would with no hand-over."""
        if item.item_id in self.held_back or item.row.get("video_id") in self.held_back:
            return False
        is_retry = item.row["work_state"] is not None
        return not (is_retry and item.item_id in self.tried)

    def note(self, outcome: Outcome) -> None:
        item = outcome.item
        is_first_time = item.item_id not in self.tried
        self.tried[item.item_id] = item
        if is_first_time and outcome.state is not State.DEFERRED:
            self.report.counts[item.channel_id]["new" if outcome.state in SETTLED else "failed"] += 1


class HandOverSchedule:
    def __init__(self) -> None:
        self._gap_s = FIRST_HAND_OVER_S
        self._due_at = time.monotonic() + self._gap_s
        self._has_new_results = False
        self._is_first = True

    def note_result(self) -> None:
        self._has_new_results = True

    def note_hand_over(self) -> None:
        self._gap_s = min(2 * self._gap_s, LONGEST_GAP_S)
        self._due_at = time.monotonic() + self._gap_s
        self._has_new_results = self._is_first = False

    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    def is_due_before_wait(self, seconds: float) -> bool:
        """Time that would be spent waiting is free, so a hand-over is brought forward into it."""
        return self._has_new_results and (self._is_first or time.monotonic() + seconds >= self._due_at)
