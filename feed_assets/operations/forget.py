"""Erase a channel or a video from every file in the warehouse."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from feed_assets.engine.plan import reassess
from feed_assets.engine.run import Run, publish_changes, without_runs
from feed_assets.engine.stage import Reason
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.erasure.loose_files import dossier_files, erase_from_loose_files, written_pages
from feed_assets.operations.erasure.marks import hide_file_names, leave_marks
from feed_assets.operations.erasure.mentions import Mentions, mentions_of
from feed_assets.operations.erasure.rows import delete_rows, rows_to_erase, sources_to_erase
from feed_assets.operations.erasure.run_history import erase_from_run_history
from feed_assets.operations.erasure.target import Target, find_target
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.services.speech import downloads
from feed_assets.sources.podcasts import address_book
from feed_assets.stages.graph import stages
from feed_assets.store import schema
from feed_assets.store.lance import LanceIndex, import_lancedb
from feed_assets.store.session import Session


def preview(workspace: Workspace, text: str) -> tuple[Target, dict[str, int]]:
    """What the text names, and how many rows each table would lose."""
    workspace.check_settings()
    publish_changes(workspace.store)
    with workspace.store.published() as db:
        target = find_target(db, text)
        source_ids = sources_to_erase(db, target)
        counts = {
            table.name: db.value(f"select count(*) from {table.name} where {rows_to_erase(table, target, source_ids)}")
            for table in schema.tables()
        }
    return target, {name: count for name, count in counts.items() if count}


def copies_left(workspace: Workspace, target: Target) -> dict[str, str]:
    """The titles, by id, of other videos with the same transcript. Search hides them behind the first."""
    with workspace.store.published() as db:
        return db.pairs(
            f"""
            select video_id, coalesce(title, video_id) from transcripts join videos using (video_id)
            where text_hash in (select text_hash from transcripts where {target.of_its_videos})
                and not {target.of_its_videos}
            order by video_id
            """
        )


def foreign_tables(workspace: Workspace) -> list[str]:
    """Those that a person's own assets made. Erasure drops them, as it can't tell what they hold."""
    with workspace.store.published() as db:
        return sorted(set(db.column("select table_name from duckdb_tables")) - {t.name for t in schema.tables()})


def forget(workspace: Workspace, target_id: str) -> list[Path]:
    """Returns the files in the warehouse's folder that still name it, and are a person's.

    DuckDB says what to erase, so its rows go only when the rest has gone, or will go by itself in the next run.
    """
    store, indexes = workspace.store, LanceIndex(workspace.root).with_successor()
    with without_runs(store), store.lock("index"), ThreadPoolExecutor(2) as beside:
        beside.submit(import_lancedb)
        with store.transaction() as db:
            target = find_target(db, target_id)
            mentions = mentions_of(db, workspace, target)
            for page in written_pages(db, target) + dossier_files(db, target, workspace.settings):
                page.unlink(missing_ok=True)
        others = beside.submit(_erase_outside_index, workspace, target, mentions)
        for index in indexes:
            index.erase(target.video_ids)
        purges = [beside.submit(index.maintain) for index in indexes]
        left = others.result()
        with store.transaction() as db:
            erase_rows(db, workspace, target, mentions)
        address_book.erase_unused(store)
        store.rewrite()
        store.publish()
        for purge in purges:
            purge.result()
    return left


def _erase_outside_index(workspace: Workspace, target: Target, mentions: Mentions) -> list[Path]:
    VectorCache(workspace.store.private).erase(target.video_ids)
    shutil.rmtree(workspace.store.restoring, ignore_errors=True)  # A killed restore leaves this.
    downloads.erase(workspace.store, target.video_ids)
    erase_from_run_history(workspace.root / "dagster", target.erased_channel_ids, mentions)
    return erase_from_loose_files(workspace.root, target.paths, mentions)


def erase_rows(db: Session, workspace: Workspace, target: Target, mentions: Mentions) -> None:
    source_ids = sources_to_erase(db, target, mentions)
    leave_marks(db, target, mentions)
    hide_file_names(db, target, mentions, source_ids)
    delete_rows(db, target, source_ids, mentions)
    reassess(Run.for_reading(workspace), stages(), stages(), target.kept_channel_ids, set(Reason))
