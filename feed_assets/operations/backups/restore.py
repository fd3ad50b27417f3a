"""Going back to a backup. The new database is prepared aside, and takes the old one's place in one rename."""

import os
import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.log import log
from feed_assets.engine.run import running, without_runs
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.backups.lasting import LASTING, take_lasting_rows
from feed_assets.operations.erasure.mentions import mentions_of
from feed_assets.operations.erasure.target import find_target, stored_ids
from feed_assets.operations.forget import erase_rows
from feed_assets.operations.updater import Updater
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.services.ledger import without_spending
from feed_assets.sources.files.tombstones import Mark
from feed_assets.stages.index.rebuilding import start_over
from feed_assets.stages.index.stages import LancedbIndex
from feed_assets.store.copies import Unreadable, check_copy, copy_database
from feed_assets.store.database import Store
from feed_assets.store.lance import LanceIndex
from feed_assets.store.session import literal

# As `feed backup` writes it, which is also how a copy of `private` looks; then in a copy of a whole warehouse.
_DATABASE_PLACES = ("pipeline.duckdb", "private/pipeline.duckdb", "feed.duckdb")
_DAMAGED_CACHE = "%s is damaged. Text whose vectors only it held will be embedded again"


@dataclass(frozen=True)
class Restored:
    video_count: int
    # Paid calls that the backup lacked. None if no database of the warehouse was there to tell.
    kept_payment_count: int | None
    # The videos and channels of the backup that were forgotten since.
    erased_count: int
    # Why the index isn't whole yet.
    index_problems: tuple[str, ...] = ()


def find_backup(workspace: Workspace, folder: Path) -> Path:
    """The backup's database."""
    if folder.is_relative_to(workspace.root):
        raise FeedError(f"{folder} is part of the warehouse itself. Name a backup outside it")
    for place in _DATABASE_PLACES:
        if (folder / place).is_file():
            return folder / place
    raise FeedError(f"{folder} is no backup: it isn't a folder with a pipeline.duckdb in it")


def restore(workspace: Workspace, backup: Path, before_losing_records: Callable[[], None] = lambda: None) -> Restored:
    """`backup` is what `find_backup` gave. It is only read.

    `before_losing_records` is called if none of the warehouse's databases can be read. It may raise, to keep them.
    """
    workspace.check_settings()
    store = workspace.store
    with without_runs(store), store.lock("index"), store.files_at_rest():
        shutil.rmtree(store.restoring, ignore_errors=True)
        try:
            draft = replace(workspace, root=store.restoring)
            with closing(draft.store):
                restored = _prepare(draft, backup, store.databases())
                if store.databases() and restored.kept_payment_count is None:
                    before_losing_records()
                _restore_vectors(store, backup, draft.store)
            index = LanceIndex(workspace.root)
            index.start_generation()  # So that neither database takes it to be up to date, should this end here.
            store.replace_database(draft.store.path)
            shutil.rmtree(index.folder, ignore_errors=True)
        finally:
            shutil.rmtree(store.restoring, ignore_errors=True)
    store.publish()
    return replace(restored, index_problems=_rebuild_index(workspace))


def _prepare(draft: Workspace, backup: Path, present: list[Path]) -> Restored:
    copy_database(backup, draft.store.path)
    try:
        check_copy(draft.store.path)
    except Unreadable as error:
        raise FeedError(f"{backup} can't be restored: {error}. Nothing was changed") from error
    payments_before = _count(draft.store, "spend")
    were_read = [_take_from(draft.store, database) for database in present]
    erased_count = _erase_forgotten(draft)
    kept_payment_count = _count(draft.store, "spend") - payments_before if any(were_read) else None
    return Restored(_count(draft.store, "videos"), kept_payment_count, erased_count)


def _count(store: Store, table_name: str) -> int:
    with store.transaction() as db:
        return int(db.value(f"select count(*) from {table_name}"))


def _take_from(draft: Store, database: Path) -> bool:
    """Whether it could be read. That is done in a copy, as it may need migrating."""
    other = Store(draft.private / "other")
    copy_database(database, other.path)
    try:
        check_copy(other.path, [lasting.table.name for lasting in LASTING])
        with closing(other), other.transaction():
            pass  # Migrates it.
        with closing(draft), draft.transaction() as db:
            db.execute(f"attach {literal(os.fspath(other.path))} as other (read_only)")
            take_lasting_rows(db)
    except Unreadable as error:
        log.warning("Payments and erasures that only %s records can't be kept: %s", database, error)
        return False
    finally:
        shutil.rmtree(other.private)
    return True


def _erase_forgotten(draft: Workspace) -> int:
    """Channels go first, and take their videos with them."""
    count = 0
    with draft.store.transaction() as db:
        for kind in (Mark.CHANNEL, Mark.VIDEO):
            marked = db.column("select forgotten_id from forgotten where kind = $kind", kind=kind.value)
            for target_id in sorted(stored_ids(db).intersection(marked)):
                target = find_target(db, target_id)
                erase_rows(db, draft, target, mentions_of(db, draft, target))
                count += 1
    if count:
        draft.store.rewrite()
    return count


def _restore_vectors(store: Store, backup: Path, draft: Store) -> None:
    """The cache only gains vectors, so this does no harm if the rest is cut short."""
    with draft.transaction() as db:
        forgotten_ids = db.column("select forgotten_id from forgotten")
    cache, backed_up = VectorCache(store.private), VectorCache(backup.parent)
    if cache.is_damaged():
        log.warning(_DAMAGED_CACHE, cache.path)
        cache.path.unlink()
    if backed_up.is_damaged():
        log.warning(_DAMAGED_CACHE, backed_up.path)
    else:
        cache.absorb(backed_up, forgotten_ids)
    cache.erase(forgotten_ids)


def _rebuild_index(workspace: Workspace) -> tuple[str, ...]:
    """From the cache. A vector that would have to be bought waits for `feed run`."""
    with running(workspace) as run:
        with run.store.transaction() as db:
            channel_ids = db.column("select distinct channel_id from indexed_videos order by channel_id")
        # The restore removed the index itself, so the stage has no loss to warn of.
        start_over(run, LancedbIndex.name, keeps_summaries=False)
        updater = Updater(without_spending(run))
        updater.update_channels(channel_ids, [LancedbIndex.name])
        return tuple(sorted({failure["detail"] for failure in updater.failures(None, [LancedbIndex.name])}))
