"""Mentions of names, and their plain variants merged into rows."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from feed_assets.core.values import Row
from feed_assets.stages.transcripts.timeline import Timeline

# Most mentions give no clue to a name's kind, but one stray clue must not outvote many of them.
_UNKNOWN_WEIGHT = 0.2


class Mention(NamedTuple):
    offset: int
    surface: str
    name: str
    kind: str
    extractor: str


@lru_cache(maxsize=65536)
def name_key(name: str) -> str:
    """The same for spellings that differ only in case, dots, hyphens, accents or a possessive."""
    plain = re.sub("[\u0300-\u036f.]", "", unicodedata.normalize("NFKD", name)).casefold()
    return " ".join(re.sub(r"^the |['’]s$|[-–]", " ", plain).split())


def without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """In order. Of two that overlap the earlier stays, then the longer, then the first given."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.offset, -len(mention.surface))):
        if not kept or mention.offset >= kept[-1].offset + len(kept[-1].surface):
            kept.append(mention)
    return kept


def entity_rows(mentions: Iterable[Mention], timeline: Timeline) -> list[Row]:
    variants: dict[str, dict[int, Mention]] = defaultdict(dict)
    for mention in mentions:
        variants[name_key(mention.name)].setdefault(mention.offset, mention)
    rows = []
    for key, by_offset in variants.items():
        found: list[Mention] = [by_offset[offset] for offset in sorted(by_offset)]
        kinds = Counter(mention.kind for mention in found)
        times = (timeline.time_at(mention.offset) for mention in found)
        rows.append(
            {
                "name": Counter(mention.name for mention in found).most_common(1)[0][0],
                "name_key": key,
                "kind": max(kinds, key=lambda kind: kinds[kind] * (_UNKNOWN_WEIGHT if kind == "concept" else 1)),
                "extractor": found[0].extractor,
                "surface_forms": sorted({mention.surface for mention in found}),
                "mention_count": len(found),
                "mention_times_s": [time for time in times if time is not None],
            }
        )
    return rows
