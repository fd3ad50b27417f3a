"""Which show a feed is, and which episode an entry is, when hosts, guids, titles and addresses all may change.

Any one of those may also be shared: a daily bulletin keeps its file name, and a careless feed its guid. So an episode
is recognised by two facts together, and only where no other episode has the same two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import time
from hashlib import blake2b
from typing import NamedTuple

from feed_assets.core.values import digest
from feed_assets.sources.podcasts.document import Episode
from feed_assets.sources.podcasts.erasure import episode_mark
from feed_assets.sources.podcasts.references import place_of
from feed_assets.sources.podcasts.tokens import without_tokens
from feed_assets.store.session import Session

# From the surest to the least sure. A stored key starts with its rule's letter, so letters never change.
_RULES = {
    "a": ("guid", "audio"),
    "b": ("guid", "title"),
    "c": ("guid", "day"),
    "d": ("guid", "duration"),
    "e": ("audio", "moment"),
    "f": ("audio", "title", "day"),
    "g": ("title", "day", "duration"),
    "h": ("title", "day", "file_name"),
    "i": ("title", "moment"),
    "j": ("audio", "title", "no_guid"),
    "k": ("audio", "day", "no_guid"),
}
# Two shows may both number their guids from 1, so only the rules with a title or an address tell shows apart.
_RULES_ACROSS_SHOWS = "abefgi"
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Entry(NamedTuple):
    episode: Episode
    keys: list[str]

    @property
    def telling_keys(self) -> list[str]:
        return [key for key in self.keys if key[0] in _RULES_ACROSS_SHOWS]


def _plain(title: str | None) -> str:
    return re.sub(r"\W", "", title or "").casefold()


def episode_keys(episode: Episode) -> list[str]:
    moment, audio = episode.published_at, place_of(episode.audio_url)
    facts = {
        "guid": episode.guid and place_of(episode.guid),
        "no_guid": not episode.guid,
        "audio": audio,
        "file_name": audio.partition("?")[0].rpartition("/")[2],
        "title": _plain(episode.title),
        "day": moment and moment.date(),
        "moment": moment if moment and moment.time() != time() else None,
        "duration": episode.duration_s and round(episode.duration_s),
    }
    keys = [
        letter + _hash(*(facts[name] for name in names))
        for letter, names in _RULES.items()
        if all(facts[name] for name in names)
    ]
    return keys or [f"z{_hash(audio)}"]


def _hash(*facts: object) -> str:
    return blake2b("\n".join(map(str, facts)).encode(errors="replace"), digest_size=8).hexdigest()


def distinct_entries(episodes: Iterable[Episode]) -> list[Entry]:
    """Without those that the feed repeats. A rerun has a guid or a date of its own, and is an episode of its own."""
    entries: dict[object, Entry] = {}
    seen: set[object] = set()
    for episode in episodes:
        name, title = episode.guid or episode.audio_url, _plain(episode.title)
        same_file = (name, episode.audio_url, title if episode.guid else episode.published_at)
        same_listing = (name, title, episode.published_at, episode.duration_s)
        if seen.isdisjoint([same_file, same_listing]):
            entries[same_file] = Entry(episode, episode_keys(episode))
        seen.update([same_file, same_listing] if episode.guid and episode.duration_s else [same_file])
    return list(entries.values())


def match(entries: Sequence[Entry], known: Mapping[str, Sequence[str]]) -> dict[int, str]:
    """The known video that each entry is, by the entry's place. `known` has each video's keys."""
    owners = defaultdict(list)
    for video_id, keys in known.items():
        for key in keys:
            owners[key].append(video_id)
    matched: dict[int, str] = {}
    taken: set[str] = set()
    for letter in [*_RULES, "z"]:
        waiting = [(n, key) for n, e in enumerate(entries) if n not in matched for key in e.keys if key[0] == letter]
        counts = Counter(key for _, key in waiting)
        for place, key in waiting:
            free = [video_id for video_id in owners[key] if video_id not in taken] if counts[key] == 1 else []
            if len(free) == 1:
                matched[place] = free[0]
                taken.add(free[0])
    return matched


def video_ids(db: Session, channel_id: str, entries: Sequence[Entry]) -> list[str | None]:
    """Each entry's id, known or new. None if it was erased with `feed forget`."""
    known = db.pairs("select video_id, episode_keys from episodes where channel_id = $id", id=channel_id)
    erased = set(db.column("select forgotten_id from forgotten where starts_with(forgotten_id, $id)", id=channel_id))
    matched, in_use = match(entries, known), set(known)
    ids: list[str | None] = []
    for place, entry in enumerate(entries):
        if place in matched:
            ids.append(matched[place])
        elif any(episode_mark(channel_id, key) in erased for key in entry.keys):
            ids.append(None)
        else:
            ids.append(video_id := _new_id(channel_id, entry, in_use))
            in_use.add(video_id)
    return ids


def _new_id(channel_id: str, entry: Entry, in_use: set[str]) -> str:
    video_id = f"episode-{digest(channel_id, entry.keys)[:16]}"
    while video_id in in_use:
        video_id = f"episode-{digest(video_id)[:16]}"
    return video_id


def show_keys(guid: str | None, addresses: Iterable[str]) -> list[str]:
    """Each would do as the id of a new channel, and the first is preferred."""
    guids = [guid.lower()] if guid and _UUID.fullmatch(guid.lower()) and len(set(guid)) > 4 else []
    names = [*guids, *(place_of(without_tokens(address)) for address in addresses)]
    return list(dict.fromkeys(f"show-{digest(name)[:16]}" for name in names))


def find_show(db: Session, keys: list[str], title: str | None, entries: Sequence[Entry]) -> str | None:
    """The channel that this feed is another address of, if any."""
    if same := db.value("select min(channel_id) from feed_states where list_has_any(show_keys, $keys)", keys=keys):
        return same
    telling = [key for entry in entries for key in entry.telling_keys]
    overlaps = db.rows(
        """
        with shared as (
            select channel_id, count(distinct video_id) as shared_count
            from (select channel_id, video_id, unnest(episode_keys) as key from episodes)
            semi join (select unnest(string_split($keys, ' ')) as key) using (key)
            group by channel_id
        )
        select channel_id, name, shared_count, count(*) as known_count
        from shared join episodes using (channel_id) join channels using (channel_id)
        group by all order by shared_count desc, channel_id
        """,
        keys=" ".join(telling),
    )
    for row in overlaps:
        # A network's feed carries all of a show's episodes among others, under another name.
        sizes = (row["known_count"], len(entries))
        is_namesake = _plain(row["name"]) == _plain(title)
        if row["shared_count"] >= (0.5 * min(sizes) if is_namesake else 0.8 * max(sizes)):
            return row["channel_id"]
    return None
