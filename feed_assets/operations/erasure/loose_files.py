"""Erasure in the rest of the warehouse's folder: pages, logs and whatever else was written there."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from feed_assets.core.files import MAX_TEXT_BYTES, write_whole
from feed_assets.core.settings import Settings
from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.erasure.rows import rows_to_erase
from feed_assets.operations.erasure.target import Target
from feed_assets.sources.files.caption_files import is_own_page
from feed_assets.stages.pages import is_ours
from feed_assets.store import schema
from feed_assets.store.session import Session
from feed_assets.store.tables.claims import DOSSIERS

# Each of these is erased from in its own way.
_DATABASES = (".duckdb", ".wal", ".sqlite", ".db", ".db-wal", ".db-shm")
# The status page and a vault's list of pages, which are written again on demand.
_OWN_FILES = ("status.html", ".feed-assets.json")


def erase_from_loose_files(root: Path, input_paths: Collection[str], mentions: Mentions) -> list[Path]:
    """Returns the files that still name what was erased, as they are a person's and not ours to change."""
    left = []
    by_id = mentions.ids_only()
    for path in _files(root):
        relative, text = path.relative_to(root), _text_of(path)
        cleaned = mentions.removed_from(text) if mentions.may_be_in([text]) else text
        if relative.parts[0] in ("private", "dagster"):
            if by_id.is_in(relative.as_posix()):
                path.unlink()
            elif cleaned != text and path.suffix == ".parquet":
                left.append(path)  # Its text is only a rendering, which can't be written back.
            elif cleaned != text:
                write_whole(path, cleaned)
        elif cleaned != text or mentions.is_in(relative.as_posix()):
            if str(path) not in input_paths and (is_own_page(text) or path.name in _OWN_FILES):
                path.unlink()
            else:
                left.append(path)
    return left


def _text_of(path: Path) -> str:
    """Nothing for a file that isn't text, such as another video's audio."""
    try:
        if path.suffix == ".parquet":
            return pl.read_parquet(path, glob=False).write_ndjson()
        return path.read_text(encoding="utf-8") if path.stat().st_size <= MAX_TEXT_BYTES else ""
    except (UnicodeDecodeError, FileNotFoundError, pl.exceptions.PolarsError):
        return ""


def written_pages(db: Session, target: Target) -> list[Path]:
    """The pages that stages keep for these videos, wherever those are, unless a person has edited them."""
    tables = [table for table in schema.tables() if table.has("path") and table.name.endswith("_pages")]
    queries = [f"select path from {table.name} where {target.of_its_videos}" for table in tables]
    return [Path(path) for query in queries for path in db.column(query) if path and is_ours(Path(path))]


def dossier_files(db: Session, target: Target, settings: Settings) -> list[Path]:
    """The drafted edits and news pages that quote these videos. `feed promote` makes them again from what is left."""
    files = []
    for dossier in db.rows(f"select topic_slug, path from dossiers where {rows_to_erase(DOSSIERS, target, [])}"):
        stem = dossier["path"].removesuffix(".json")
        files += [Path(stem + suffix) for suffix in (".json", ".diff", ".proposed.md")]
        if is_ours(news := settings.claims.working_graph_dir / f"{dossier['topic_slug']}-news.md"):
            files.append(news)
    return files


def _files(root: Path) -> Iterator[Path]:
    for entry in root.iterdir():
        if entry.name != "lancedb" and not entry.is_symlink():
            paths = entry.rglob("*") if entry.is_dir() else [entry]
            yield from (p for p in paths if p.is_file() and not p.is_symlink() and not p.name.endswith(_DATABASES))
