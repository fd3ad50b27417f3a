"""Every file of a local source: those to read, with a stamp that changes when they do, and those passed over."""

import os
import stat
from collections import deque
from pathlib import Path, PurePath

from feed_assets.sources.captions.recognition import SUFFIXES
from feed_assets.sources.files.file_names import format_of, is_sidecar, split_name
from feed_assets.sources.files.media_files import MEDIA_FORMATS
from feed_assets.sources.files.outcomes import PassedOver

# These are tried as listings and exports first. Some turn out to be transcripts.
METADATA_FORMATS = frozenset({"json", "jsonl", "ndjson", "csv", "tsv", "nfo"})
DESCRIPTION_FORMAT = "description"
KNOWN_FORMATS = SUFFIXES | METADATA_FORMATS | MEDIA_FORMATS | {DESCRIPTION_FORMAT}
KNOWN_KINDS = (
    "captions (vtt, srt, sbv, ass, ttml, json3, srv3), transcripts (txt, md, html, json, csv), "
    "listings and exports (json, jsonl, csv), and audio and video files"
)
_HIDDEN_PREFIXES = (".", "~$", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "node_modules", "__pycache__")


class Scan:
    """A folder that is passed over counts as one file."""

    def __init__(self, root: Path, warehouse: Path) -> None:
        self.stamps: dict[str, str] = {}
        self.passed_over: dict[str, PassedOver] = {}
        self.errors: dict[str, str] = {}
        self._root, self._warehouse = root, warehouse
        self._visited: set[tuple[int, int]] = set()
        # Links are followed last, so that a file is known by its own path where it has one.
        self._pending = deque(_with_companions(root) if root.is_file() else [str(root)])
        self._links: deque[str] = deque()
        while self._pending or self._links:
            is_link = not self._pending
            self._visit((self._links if is_link else self._pending).popleft(), is_link)

    def _visit(self, path: str, is_link: bool) -> None:
        try:
            path.encode()
            status = os.stat(path)  # noqa: PTH116 - three times as fast, on every file of every run
            if reason := self._reason_to_pass(path, status, is_link):
                self.passed_over[path] = reason
            elif stat.S_ISDIR(status.st_mode):
                self._list(path)
            else:
                self.stamps[path] = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        except UnicodeEncodeError:
            shown = _shown(path)
            self.errors[shown] = f"{shown} can't be read: its name is not valid Unicode"
        except OSError as error:
            if is_link and format_of(path) not in KNOWN_FORMATS:
                self.passed_over[path] = PassedOver.NOT_A_FILE
            else:
                self.errors[path] = f"{path} can't be read: {error.strerror}"

    def _reason_to_pass(self, path: str, status: os.stat_result, is_link: bool) -> PassedOver | None:
        if is_link and (status.st_dev, status.st_ino) in self._visited:
            return PassedOver.LINKED_TWICE
        if stat.S_ISDIR(status.st_mode):
            target = Path(path).resolve()
            if target == self._warehouse and target != self._root:
                return PassedOver.OWN_OUTPUT
            if target in self._root.parents or (status.st_ino and (status.st_dev, status.st_ino) in self._visited):
                return PassedOver.LINKED_TWICE
        elif not stat.S_ISREG(status.st_mode):
            return PassedOver.NOT_A_FILE
        elif not _is_input(path):
            return PassedOver.OTHER_KIND
        self._visited.add((status.st_dev, status.st_ino))
        return None

    def _list(self, folder: str) -> None:
        with os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if _is_hidden(entry.name):
                    self.passed_over[_shown(entry.path)] = PassedOver.HIDDEN
                elif entry.is_symlink():
                    self._links.append(entry.path)
                elif entry.is_file() and not _is_input(entry.name):
                    self.passed_over[_shown(entry.path)] = PassedOver.OTHER_KIND
                else:
                    self._pending.append(entry.path)


def _shown(path: str) -> str:
    return path.encode(errors="replace").decode()


def _is_hidden(name: str) -> bool:
    """A title may well open with dots, as in `...and then it rained`."""
    return name.startswith(_HIDDEN_PREFIXES) and not name.startswith("..")


def _is_input(name: str) -> bool:
    return format_of(name) in KNOWN_FORMATS and not name.endswith(".live_chat.json")


def _with_companions(file: Path) -> list[str]:
    """A transcript brings its video's metadata. A recording or an `.info.json` brings its transcripts too."""
    stem = split_name(file).stem
    brings_transcripts = _is_companion(file.name) or format_of(file.name) in MEDIA_FORMATS
    beside = [
        str(path)
        for path in sorted(file.parent.iterdir())
        if path != file
        and path.name.startswith(stem)
        and split_name(path).stem == stem
        and (_is_companion(path.name) or (brings_transcripts and format_of(path.name) in SUFFIXES))
    ]
    return [str(file), *beside]


def _is_companion(name: str) -> bool:
    return is_sidecar(PurePath(name)) or format_of(name) == DESCRIPTION_FORMAT
