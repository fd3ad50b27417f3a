"""Erasure in the rest of the warehouse's folder: pages, logs and whatever else was written there."""

from collections.abc import Collection, Iterator
from pathlib import Path

from feed_assets.core.files import MAX_TEXT_BYTES, write_whole
from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.sources.files.caption_files import is_own_page

# Each of these is erased from in its own way.
_DATABASES = (".duckdb", ".wal", ".sqlite", ".db", ".db-wal", ".db-shm")


def erase_from_loose_files(root: Path, input_paths: Collection[str], mentions: Mentions) -> list[Path]:
    """Returns the files that still name what was erased, as they are a person's and not ours to change."""
    left = []
    for path in _files(root):
        relative = path.relative_to(root)
        text = path.read_bytes().decode(errors="replace") if path.stat().st_size <= MAX_TEXT_BYTES else ""
        is_named = mentions.is_in(relative.as_posix().removesuffix(path.suffix))
        if not is_named and not (mentions.may_be_in([text]) and mentions.removed_from(text) != text):
            continue
        is_internal = relative.parts[0] in ("private", "dagster")
        if is_internal and not is_named:
            write_whole(path, mentions.removed_from(text))
        elif is_internal or (str(path) not in input_paths and (is_own_page(text) or path.name == "status.html")):
            path.unlink()
        else:
            left.append(path)
    return left


def _files(root: Path) -> Iterator[Path]:
    for entry in root.iterdir():
        if entry.name != "lancedb" and not entry.is_symlink():
            paths = entry.rglob("*") if entry.is_dir() else [entry]
            yield from (p for p in paths if p.is_file() and not p.is_symlink() and not p.name.endswith(_DATABASES))
