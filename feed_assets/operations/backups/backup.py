"""A backup is a folder with the private database and the vector cache. The index is rebuilt from those."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from feed_assets.core.errors import FeedError
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.store.copies import Unreadable, check_copy, copy_database
from feed_assets.store.database import Store
from feed_assets.store.restores import require_not_behind
from feed_assets.store.session import Session
from feed_assets.store.tables.money import SPEND


def back_up(store: Store, folder: Path) -> None:
    """The folder appears only when it is whole. The warehouse is neither changed nor migrated."""
    _require_fit(store, folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        draft = Path(scratch, "backup")
        _copy_database(store, draft / store.path.name)
        # After the database, so that it has the vector of every passage that is indexed there.
        if (cache := VectorCache(store.private)).is_damaged():
            raise FeedError(f"No backup was made of {cache.path}: it is damaged. `feed restore` goes back to one")
        VectorCache(draft).absorb(cache)
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        draft.replace(folder)


def _require_fit(store: Store, folder: Path) -> None:
    root = store.private.parent
    if not store.databases():
        raise FeedError(f"There is no warehouse at {root} to back up")
    if folder.is_relative_to(root):
        raise FeedError(f"{folder} is inside the warehouse, and would be lost with it. Name a folder elsewhere")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FeedError(f"{folder} exists already, and was left as it is. Name a new folder")


def _copy_database(store: Store, copy: Path) -> None:
    try:
        with store.files_at_rest():
            source = store.databases()[0]
            copy_database(source, copy)
            check_copy(copy, [SPEND.name])
            with duckdb.connect(copy, read_only=True) as connection:
                require_not_behind(Session(connection), source, store.published_path, store.has_unpublished_changes)
        check_copy(copy)  # This takes seconds, so runs aren't kept waiting for it.
    except Unreadable as error:
        raise FeedError(f"No backup was made of {source}: {error}. `feed restore` goes back to one") from error
