"""A source's rows in `source_files`."""

import os
from pathlib import Path, PurePath

from feed_assets.core.values import Row, digest
from feed_assets.sources.captions.formats import READER_VERSION
from feed_assets.sources.files.file_names import folder_and_stem
from feed_assets.sources.files.outcomes import FileOutcome
from feed_assets.sources.files.tombstones import place_mark
from feed_assets.store.session import Session
from feed_assets.store.tables.registry import SOURCE_FILES

_NAMELESS = "(name erased) "
_BLANK = dict.fromkeys(column.name for column in SOURCE_FILES.columns)


def nameless_path(root: PurePath | str, path: PurePath) -> str:
    """Stands in for a path that would give away what was forgotten."""
    return f"{root}{os.sep}{_NAMELESS}{place_mark(*folder_and_stem(path))}-{digest(path.name)[:8]}"


def is_nameless(path: str) -> bool:
    return _NAMELESS in path


def place_mark_in(nameless: str) -> str:
    return nameless.rpartition(_NAMELESS)[2].partition("-")[0]


class KnownFiles:
    """Changes show at once, and are stored by `write`. `own` is a SQL condition for the source's paths."""

    def __init__(self, db: Session, root: Path, own: str) -> None:
        self.root = root
        self.rows = {row["path"]: row for row in db.rows(f"from source_files where {own}")}
        self._has_nameless = any(map(is_nameless, self.rows))
        self._changed: set[str] = set()

    def get(self, path: str) -> Row:
        """Blank if the file is new."""
        if path not in self.rows and self._has_nameless:
            path = nameless_path(self.root, PurePath(path))
        return self.rows.get(path, _BLANK)

    def is_current(self, path: str, stamp: str) -> bool:
        row = self.get(path)
        return (row["stamp"], row["reader_version"]) == (stamp, READER_VERSION)

    def was_read_by_older_version(self, path: str, stamp: str) -> bool:
        """Whether only our reading of it has changed, and not the file."""
        row = self.get(path)
        return row["stamp"] == stamp and row["reader_version"] != READER_VERSION

    def put(self, path: str, stamp: str | None, columns: Row, keeps_name: bool = True) -> None:
        stored_path = path if keeps_name else nameless_path(self.root, PurePath(path))
        before = self.get(path)
        row = _BLANK | {"stamp": stamp, "reader_version": READER_VERSION} | columns | {"path": stored_path}
        if row == before:
            return
        if before["path"] and before["path"] != stored_path:
            self.remove(before["path"])
        self.rows[stored_path] = row
        self._has_nameless |= not keeps_name
        self._changed.add(stored_path)

    def put_failure(self, path: str, detail: str, keeps_name: bool = True) -> str:
        """Returns its stored path. It has no stamp, so it is tried on every run. It still marks its video's place."""
        kept = {column: self.get(path)[column] for column in ("video_id", "channel_id", "words_hash", "row_count")}
        self.put(path, None, kept | {"outcome": FileOutcome.FAILED.value, "reason": detail}, keeps_name)
        return str(self.get(path)["path"])

    def remove(self, stored_path: str) -> None:
        """The row may be another source's."""
        self.rows.pop(stored_path, None)
        self._changed.add(stored_path)

    def write(self, db: Session) -> None:
        db.delete(SOURCE_FILES, "path", self._changed)
        # The path of a source that is one file is itself the name.
        rows = [self.rows[path] for path in self._changed if path in self.rows]
        db.insert(SOURCE_FILES, [row for row in rows if not (is_nameless(row["path"]) and self.root.is_file())])
        self._changed.clear()
