"""Which rows of the index a search may return."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from feed_assets.store.session import literal, one_of

# A video's id, and a passage's position in it.
PassageKey = tuple[str, int]


@dataclass(frozen=True)
class Filter:
    video_id: str | None = None
    channel_ids: tuple[str, ...] = ()
    since: datetime | None = None
    before: datetime | None = None
    speakers: tuple[str, ...] = ()
    # Only these, as found by a phrase or a name.
    passages: frozenset[PassageKey] | None = None
    include_quarantined: bool = False
    include_adverts: bool = False

    def conditions(self) -> list[str]:
        """For LanceDB, and for DuckDB's `videos`. They leave out the speakers, the passages and what is hidden."""
        conditions = [] if self.video_id is None else [f"video_id = {literal(self.video_id)}"]
        if self.channel_ids:
            conditions.append(one_of("channel_id", self.channel_ids))
        times = {">=": self.since, "<": self.before}
        conditions += [f"published_at {sign} timestamp '{at:%Y-%m-%d %H:%M:%S}'" for sign, at in times.items() if at]
        return conditions

    def share_of(self, times_s: np.ndarray) -> float:
        """The share of these times, in seconds since 1970, that its dates let through. An unknown one is NaN."""
        passes = np.ones(len(times_s), bool)
        if self.since:
            passes &= times_s >= self.since.timestamp()
        if self.before:
            passes &= times_s < self.before.timestamp()
        return float(passes.mean()) if len(passes) else 1

    @property
    def videos(self) -> str:
        """DuckDB's SQL for the videos that pass."""
        return f"(from videos where {' and '.join(self.conditions()) or 'true'})"
