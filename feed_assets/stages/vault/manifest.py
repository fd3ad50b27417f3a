"""What each page of a vault was made from, so that an export needn't make the unchanged ones again."""

import json
import os
from typing import NamedTuple

from feed_assets.core.files import write_whole
from feed_assets.stages.pages import PageFolder

_FILE_NAME = ".feed-assets.json"


class Entry(NamedTuple):
    page: str
    input_hash: str
    # The file's size and time when it was written.
    stamp: str


class Manifest:
    def __init__(self, pages: PageFolder) -> None:
        self._pages = pages
        self._path = pages.root / _FILE_NAME
        self._entries: dict[str, Entry] = {}
        try:
            self._earlier = {key: Entry(*entry) for key, entry in json.loads(self._path.read_bytes()).items()}
        except (OSError, ValueError, TypeError, AttributeError):
            self._earlier = {}

    def outdated(self, kind: str, input_hashes: dict[str, str]) -> list[str]:
        """The keys whose pages must be made. The others' pages are kept."""
        outdated = []
        for key, input_hash in input_hashes.items():
            entry = self._earlier.get(f"{kind}/{key}")
            if entry and entry.input_hash == input_hash and entry.stamp == self._stamp(entry.page):
                self._entries[f"{kind}/{key}"] = entry
                self._pages.keep(entry.page)
            else:
                outdated.append(key)
        return outdated

    def page_of(self, kind: str, key: str) -> str | None:
        entry = self._entries.get(f"{kind}/{key}")
        return entry and entry.page

    def record(self, kind: str, key: str, page: str, input_hash: str) -> None:
        if f"{page}.md" not in self._pages.kept:
            self._entries[f"{kind}/{key}"] = Entry(page, input_hash, self._stamp(page))

    def save(self) -> None:
        if self._entries != self._earlier:
            write_whole(self._path, json.dumps(self._entries))

    def _stamp(self, page: str) -> str:
        try:
            stat = os.stat(f"{self._pages.root}/{page}.md")  # noqa: PTH116 - much the quicker, on every page
        except OSError:
            return ""
        return f"{stat.st_size}:{stat.st_mtime_ns}"
