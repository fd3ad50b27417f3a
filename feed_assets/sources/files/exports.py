"""A listing, export or `.info.json` file: its observations, and what it proves about completeness."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from feed_assets.core.values import Row, parse_count
from feed_assets.sources.fields import Fields
from feed_assets.sources.files.json_rows import json_rows
from feed_assets.sources.records import Observation
from feed_assets.sources.youtube.references import is_uploads_playlist
from feed_assets.sources.youtube.rows import read_row, tab_in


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
        self._lists: dict[str | None, dict[str, _Listed]] = defaultdict(dict)

    def observations(self) -> Iterator[Observation]:
        """Nothing at all from JSON that has no row of a known kind: it may be anything, even someone's keys."""
        held: list[Observation] = []
        for row in json_rows(self.path):
            for seen in self._flattened(row, None):
                self.kinds[seen.kind] += 1
                held.append(seen)
                if not self.is_foreign:
                    yield from held
                    held.clear()
        self.is_listing |= self.kinds.total() > 1

    @property
    def is_foreign(self) -> bool:
        return self.kinds.keys() == {"status"}

    def _flattened(self, row: Any, listing: Row | None) -> Iterator[Observation]:
        if not isinstance(row, dict):
            yield Observation("status", "yt-dlp", str(self.path), row)
        elif isinstance(entries := row.get("entries"), list):
            header = {key: value for key, value in row.items() if key != "entries"} | {"_type": "playlist"}
            yield read_row(header, str(self.path))
            for entry in entries:
                yield from self._flattened(entry, {**(listing or {}), **_stated(header)})
        else:
            seen = read_row(row, str(self.path), listing)
            if seen.source == "apify" and seen.video and not seen.tracks and not Fields(row).id("channelid"):
                # An actor that knows a video knows its channel, so this is a status or a broken row.
                seen = Observation("status", seen.source, seen.origin, row, video_id=seen.video_id)
            if seen.video and seen.video_id:
                self._count(seen.channel_id, seen.video_id, Fields(row), Fields(listing))
            yield seen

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


def _stated(header: Row) -> Row:
    """A tab inherits what its channel says, except for the count, which there is of tabs."""
    return {"playlist_count": None} | {key: value for key, value in header.items() if value is not None}
