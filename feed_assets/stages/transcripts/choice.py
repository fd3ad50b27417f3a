"""Which of a video's caption tracks is its transcript."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from feed_assets.core.values import Row
from feed_assets.sources.captions.languages import base_language, preference
from feed_assets.sources.captions.segment import Segment

_RUN_BYTES, _RUNS_COMPARED, _LEAST_SHARED = 21, 100, 0.05


@dataclass(frozen=True)
class Candidate:
    track: Row
    segments: list[Segment]
    is_generated: bool
    is_bare_prose: bool = False

    @cached_property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)

    @property
    def is_at_hand(self) -> bool:
        """False for a file that has since been moved or renamed."""
        origin = Path(self.track["origin"])
        return not origin.is_absolute() or origin.exists()


def choose(
    candidates: Sequence[Candidate], wanted: str, spoken: str | None, current_origin: str | None
) -> tuple[Candidate, list[Candidate]]:
    """The best track, and its rivals. The one in use stays in use.

    A rival has an equal claim and other words, or a lesser claim and nothing in common with it.
    """
    candidates = [c for c in candidates if c.track["source"] != "speech"] or candidates
    spoken = next((c.track["language"] for c in candidates if c.track["is_original"]), spoken)
    if spoken is None:
        # Speech recognition runs in the language spoken, so a lone automatic language gives it away.
        recognized = {base_language(c.track["language"]) for c in candidates if c.is_generated}
        spoken = recognized.pop() if len(recognized) == 1 else None

    def is_summary(candidate: Candidate) -> bool:
        """Prose that is much shorter than another text of the same recording."""
        peers = [c for c in candidates if c.track["language"] == candidate.track["language"] and c.is_at_hand]
        return candidate.is_bare_prose and any(len(peer.text) > 2 * len(candidate.text) for peer in peers)

    def rank_of(candidate: Candidate) -> tuple[object, ...]:
        by_language = preference(candidate.track["language"], candidate.is_generated, wanted, spoken)
        is_untimed = candidate.segments[-1].start_s is None
        return is_summary(candidate), by_language, is_untimed, not candidate.is_at_hand, candidate.is_bare_prose

    best, *others = sorted(
        candidates, key=lambda c: (rank_of(c), c.track["origin"] != current_origin, c.track["origin"])
    )

    def is_rival(other: Candidate) -> bool:
        language = other.track["language"]
        if rank_of(other) == rank_of(best) and language == best.track["language"]:
            return _letters(other.text) != _letters(best.text)
        is_comparable = language in (None, best.track["language"]) and other.is_at_hand and not is_summary(other)
        return is_comparable and _are_unrelated(best.text, other.text)

    return best, list(filter(is_rival, others))


def _are_unrelated(one: str, other: str) -> bool:
    """Two hearings of one recording share many runs of a few words."""
    shorter, longer = sorted((_letters(text).encode() for text in (one, other)), key=len)
    starts = range(0, max(1, len(shorter) - _RUN_BYTES), max(1, len(shorter) // _RUNS_COMPARED))
    return sum(shorter[at : at + _RUN_BYTES] in longer for at in starts) < _LEAST_SHARED * len(starts)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
