"""A listing, export or `.info.json` file: its observations, and what it proves about completeness."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row, digest, parse_count
from feed_assets.sources.captions.embedded import content_at, holds_speech, tracks_in
from feed_assets.sources.fields import Fields
from feed_assets.sources.files.containers import named_video, rows_in
from feed_assets.sources.files.file_names import format_of
from feed_assets.sources.records import LOCAL_PREFIX, Observation, Track
from feed_assets.sources.youtube.references import is_uploads_playlist
from feed_assets.sources.youtube.rows import DATE_KEYS, LINK_KEYS, is_playlist, read_row, tab_in

_TRANSCRIPT_KEY = re.compile(
    r"transcri|subtitle|caption|^subs$|^(?:events|words|lines|sentences|dialogue)$", re.IGNORECASE
)
_ABOUT_TRANSCRIPT = re.compile(r"error|message|status|note|summary|reason|automatic_captions|url", re.IGNORECASE)


@dataclass
class _Listed:
    """One playlist or tab in the file."""

    stated_count: int | None
    is_uploads: bool
    tab: str | None
    video_ids: set[str] = field(default_factory=set)

    @property
    def is_whole(self) -> bool:
        return self.stated_count is not None and len(self.video_ids) >= self.stated_count


class Export:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.kinds: Counter[str] = Counter()
        self.is_listing = False
        self._has_several_rows = False
        # It is one episode's own record, whose id is no use as a key: an address, or a word that other shows use too.
        self.has_made_up_id = False
        # The channels that were given to rows that state none.
        self.assumed_channel_ids: set[str | None] = set()
        self._unidentified_count = 0
        self._lists: dict[str | None, dict[str, _Listed]] = defaultdict(dict)

    def observations(self) -> Iterator[Observation]:
        """Nothing at all from JSON that has no row of a known kind: it may be anything, even someone's keys."""
        held: list[Observation] = []
        for row in self._rows():
            for seen in self._flattened(row, None):
                self.kinds[seen.kind] += 1
                held.append(seen)
                if not self.is_foreign:
                    yield from held
                    held.clear()
        self.is_listing |= self.kinds.total() > 1
        if self._unidentified_count and not self.is_foreign:
            raise FeedError(f"{self.path}: {self._unidentified_count} rows hold a transcript, but no id, link or title")

    @property
    def is_foreign(self) -> bool:
        return self.kinds.keys() <= {"status"}

    def _rows(self) -> Iterator[Any]:
        """A first episode with no id waits, as a file that holds no other is identified as captions are."""
        waiting = []
        for number, row in enumerate(rows_in(self.path)):
            self._has_several_rows = number > 0
            if number == 0 and _is_episode_without_id(row):
                waiting.append(row)
            else:
                yield row
        yield from waiting

    def _flattened(self, row: Any, listing: Row | None) -> Iterator[Observation]:
        if not isinstance(row, dict):
            yield Observation("status", "yt-dlp", str(self.path), row)
        elif isinstance(entries := row.get("entries"), list):
            header = {key: value for key, value in row.items() if key != "entries"} | {"_type": "playlist"}
            yield read_row(header, str(self.path))
            for entry in entries:
                yield from self._flattened(entry, {**(listing or {}), **_stated(header)})
        else:
            seen = self._read(row, listing)
            if seen.video and seen.video_id:
                self._count(seen.channel_id, seen.video_id, Fields(row), Fields(listing))
            yield seen

    def _read(self, row: Row, listing: Row | None) -> Observation:
        seen = read_row(row, str(self.path), listing, self._made_up_id(row))
        if seen.video and not seen.tracks:
            seen.tracks = _tracks_elsewhere(row)
        is_table = format_of(self.path.name) in ("csv", "tsv")
        # An actor that knows a video knows its channel, so without one this is a status or a broken row.
        is_bare = seen.source == "apify" and not is_table and not _states_channel(seen)
        # Any table may have an id and a title.
        is_of_other_things = is_table and not named_video(row)
        if seen.video and not seen.tracks and (is_bare or is_of_other_things):
            return Observation("status", seen.source, seen.origin, row, video_id=seen.video_id)
        if seen.kind == "status" and not seen.video_id and _holds_transcript(row):
            self._unidentified_count += 1
        return seen

    def _made_up_id(self, row: Row) -> str | None:
        """For an episode that isn't YouTube's."""
        fields = Fields(row)
        title, link = fields.text("title"), fields.text(*LINK_KEYS)
        if self.path.name.lower().endswith("info.json") and title and not is_playlist(row) and not named_video(row):
            if fields.id("id") and (fields.text("extractorkey", "extractor") or "").lower() != "generic":
                return None
            self.has_made_up_id = True
            return LOCAL_PREFIX + digest(fields.text("id"), link or title)[:12]
        if not self._has_several_rows or not _is_episode_without_id(row):
            return None
        name = link or (title, fields.text(*DATE_KEYS), fields.text("channel", "podcast") or self.path.parent.name)
        return LOCAL_PREFIX + digest(fields.text("id", "guid"), name)[:12]

    def _count(self, channel_id: str | None, video_id: str, row: Fields, listing: Fields) -> None:
        list_id = listing.text("id") or row.text("playlistid") or ""
        self.is_listing |= row.get("type") == "url"
        tab = tab_in(listing.text("webpageurl") or row.text("playlistwebpageurl"))
        stated = parse_count(listing.get("playlistcount") or row.get("playlistcount"))
        blank = _Listed(stated, is_uploads_playlist(list_id), tab)
        self._lists[channel_id].setdefault(f"{list_id}/{tab}", blank).video_ids.add(video_id)

    def evidence(self, channel_id: str, is_read_whole: bool) -> Row:
        """The `catalogue_snapshots` columns that this file supports for one channel."""
        lists = list(self._lists.get(channel_id, {}).values())
        if channel_id in self.assumed_channel_ids:
            lists += self._lists[None].values()
        count = len(set().union(*(listed.video_ids for listed in lists)))
        stated = [listed.stated_count for listed in lists if listed.stated_count is not None]
        status = "partial"
        if not is_read_whole:
            reason = "part of the file can't be read"
        elif not stated or len(stated) < len(lists):
            reason = f"{count} videos imported, and the file doesn't say how many there are"
        elif not all(listed.is_whole for listed in lists):
            reason = f"{count} videos imported of a stated {sum(stated)}"
        elif any(listed.tab for listed in lists):
            # For a tab, yt-dlp fills playlist_count from what it got, even if the feed was cut short.
            reason = f"{count} videos imported, and a tab's count only repeats what was listed"
        else:
            status = "complete"
            what = "the channel's uploads" if any(listed.is_uploads for listed in lists) else "the playlist"
            reason = f"all {sum(stated)} stated videos of {what}"
        return {"status": status, "reason": reason, "video_count": count, "stated_count": sum(stated) or None}


def _is_episode_without_id(row: Any) -> bool:
    fields = Fields(row)
    return bool(fields.text("title") and not fields.id("id") and not named_video(row) and _holds_transcript(row))


def _states_channel(seen: Observation) -> bool:
    return bool(seen.channel_id and not seen.channel_id.startswith(LOCAL_PREFIX))


def _holds_transcript(row: Row) -> bool:
    return any(holds_speech(content_at(row, track.payload_path)) for track in tracks_in(row))


def _tracks_elsewhere(row: Row) -> list[Track]:
    """Speech under a key that no known producer uses. If it can't be read, that fails aloud."""
    keys = [key for key in row if _TRANSCRIPT_KEY.search(key) and not _ABOUT_TRANSCRIPT.search(key)]
    found = [
        Track("text" if isinstance(row[key], str) else "cues", payload_path=(key,))
        for key in keys
        if holds_speech(row[key])
    ]
    return found[:1]


def _stated(header: Row) -> Row:
    """A tab inherits what its channel says, except for the count, which there is of tabs."""
    return {"playlist_count": None} | {key: value for key, value in header.items() if value is not None}
