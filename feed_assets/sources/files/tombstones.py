"""What `feed forget` leaves behind so that nothing comes back: ids, and hashes of words, places and names."""

from collections.abc import Iterable
from enum import StrEnum, auto
from pathlib import Path, PurePath

from feed_assets.core.values import digest, now
from feed_assets.sources.files.file_names import folder_and_stem, read_name, split_name, title_keys
from feed_assets.sources.files.words import NO_WORDS
from feed_assets.sources.records import LOCAL_PREFIX
from feed_assets.store.session import Session
from feed_assets.store.tables.registry import FORGOTTEN


class Mark(StrEnum):
    """The values of `forgotten.kind`."""

    CHANNEL = auto()
    VIDEO = auto()
    WORDS = auto()
    PLACE = auto()
    FOLDER = auto()
    # By which a podcast's show or episode is known, whatever its host.
    KEY = auto()
    # It keeps a name out of `source_files`, and stops nothing from being read.
    NAME = auto()
    # Format version 1 marked a file by its name and its folder's, which namesakes share.
    FILE = auto()


def place_mark(folder: PurePath, stem: str) -> str:
    return digest(Mark.PLACE, folder, stem)


def entry_mark(folder: PurePath, key: str) -> str:
    """Of a listing's entry, to which captions would be matched by its title."""
    return digest(Mark.PLACE, "entry", folder, key)


def unlisted_mark(folder: PurePath, key: str) -> str:
    """Of captions with no id, to which a listing would give one by their title."""
    return digest(Mark.PLACE, "unlisted", folder, key)


def folder_mark(folder: PurePath) -> str:
    return digest(Mark.FOLDER, folder)


def name_mark(key: str) -> str:
    return digest(Mark.NAME, key)


def version_1_marks(path: PurePath) -> dict[str, str]:
    """By the stem that each was made from, which was the name with or without its last part."""
    return {stem: digest(path.parent.name, stem) for stem in (path.stem, path.stem.rpartition(".")[0])}


def add_marks(db: Session, marks: dict[str, Mark]) -> None:
    rows = [{"forgotten_id": mark, "kind": kind.value, "forgotten_at": now()} for mark, kind in marks.items()]
    db.insert_new(FORGOTTEN, [row for row in rows if row["forgotten_id"] != NO_WORDS])


class Tombstones:
    def __init__(self, db: Session) -> None:
        self._marks: dict[str, str] = db.pairs("select forgotten_id, kind from forgotten")
        self._folders = db.pairs("select folder, channel_id from folder_channels") if self._marks else {}

    @property
    def is_empty(self) -> bool:
        return not self._marks

    def has(self, *marks: str | None) -> bool:
        return any(mark in self._marks for mark in marks)

    def add(self, db: Session, marks: dict[str, Mark]) -> None:
        add_marks(db, marks)
        self._marks |= {mark: kind for mark, kind in marks.items() if mark != NO_WORDS}

    def covers_place(self, path: Path) -> bool:
        return bool(self._marks) and self.has(place_mark(*folder_and_stem(path)))

    def covers_id_in_name(self, path: Path) -> bool:
        """Whether the file, or the folder that it is in, is named with a forgotten video's id."""
        names = [split_name(path).stem, path.parent.name] if self._marks else []
        return self.has(*(read_name(name, self._marks).video_id for name in names))

    def covers_title(self, path: Path) -> bool:
        """Whether the file is named after a forgotten entry of a listing beside it."""
        keys = title_keys(split_name(path).stem) if self._marks else []
        return self.has(*(entry_mark(path.parent, key) for key in keys))

    def covered_in_version_1(self, path: Path) -> bool:
        marks = version_1_marks(path) if self._marks else {}
        return any(mark in self._marks and not self._was_a_namesake(path, stem) for stem, mark in marks.items())

    def _was_a_namesake(self, path: Path, stem: str) -> bool:
        """Whether the id that another folder of this name gave to this stem is what was forgotten."""
        return any(
            self.has(LOCAL_PREFIX + digest(channel_id, stem)[:12]) and Path(folder).exists()
            for folder, channel_id in self._folders.items()
            if Path(folder).name == path.parent.name and Path(folder) != path.parent
        )

    def hides(self, path: Path, names: Iterable[str]) -> bool:
        """Whether a file's path may tell what was forgotten. `names` are its parts below the source."""
        if not self._marks:
            return False
        stems = [split_name(path).stem, *names]
        marks = [name_mark(key) for stem in stems for key in title_keys(stem)]
        return self.covers_place(path) or self.has(*marks, *(read_name(stem).video_id for stem in stems))
