"""What shows that a feed lists every episode. Hosts drop old ones without saying so."""

import re
from collections.abc import Sequence

from feed_assets.sources.podcasts.document import Episode, Page

_NUMBER_IN_TITLE = re.compile(r"(?:\b(?:episode|ep\.?)\s*#?|\A#)\s*(\d{1,5})\b", re.IGNORECASE)
# A trailer or a pilot may come before the first episode.
_OLDEST_COUNT = 5


def evidence_of_wholeness(pages: Sequence[Page], episodes: Sequence[Episode]) -> str | None:
    """For a feed that was read to its end."""
    if pages[0].header.says_it_is_whole:
        return "the feed says that it holds them all"
    if len(pages) > 1:
        return "its pages were followed to the last"
    return "its numbers run from the first episode" if _is_numbered_from_one(episodes) else None


def _is_numbered_from_one(episodes: Sequence[Episode]) -> bool:
    dated = sorted((e for e in episodes if e.published_at), key=lambda e: e.published_at or 0) or episodes[::-1]
    has_first = any(_number(e) in (0, 1) and (e.season or 1) == 1 for e in dated[:_OLDEST_COUNT])
    numbers = {(episode.season or 1, number) for episode in episodes if (number := _number(episode))}
    if not has_first or not numbers:
        return False
    seasons = {season for season, _ in numbers}
    # A number that follows no other is a slip or a joke, unless it is the latest.
    latest = next(filter(None, map(_number, reversed(dated))), 0)
    highest = max([latest, *(number for season, number in numbers if (season, number - 1) in numbers)])
    # An episode may have lost its number, but there must be one for each that is skipped.
    return len(episodes) >= highest and len(seasons) == max(seasons)


def _number(episode: Episode) -> int | None:
    if episode.number is not None:
        return episode.number
    found = _NUMBER_IN_TITLE.search(episode.title or "")
    return int(found[1]) if found else None
