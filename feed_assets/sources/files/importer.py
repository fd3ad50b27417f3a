"""Take in the new and changed files of a local source, and account for all of them."""

from pathlib import Path

from feed_assets.core.log import log
from feed_assets.core.progress import progress_bar
from feed_assets.engine.run import Run
from feed_assets.sources.files.conclusion import conclude
from feed_assets.sources.files.export_import import ExportImport
from feed_assets.sources.files.file_names import format_of
from feed_assets.sources.files.import_state import ImportState
from feed_assets.sources.files.outcomes import account, has_given_something
from feed_assets.sources.files.scan import METADATA_FORMATS
from feed_assets.sources.files.transcript_import import TranscriptImport

_LEFT_OUT = ("error", "status", "forgotten")


def import_files(run: Run, source_id: str, root: Path) -> None:
    # Sources may overlap, and files move between them, so only one is read at a time.
    with run.store.lock("files"):
        _import(ImportState(run, source_id, root))


def _import(state: ImportState) -> None:
    for path, reason in state.scan.passed_over.items():
        if not state.known.get(path)["video_id"]:
            state.note_passed_over(path, reason)
    for path, detail in state.scan.errors.items():
        state.note_failed(path, detail)
    changed = {path for path, stamp in state.scan.stamps.items() if not state.known.is_current(path, stamp)}
    if changed:
        _read(state, changed)
    rows = conclude(state)
    # A command looks at its sources before it starts the runs for their channels, which look again.
    is_first_look = state.run.channel_ids is None
    if state.freshly_read or (is_first_look and has_given_something(rows)):
        left_out = [f"{state.row_kinds[kind]} {kind} rows left out; " for kind in _LEFT_OUT if state.row_kinds[kind]]
        log.info("%s: %s%s", state.root.name, "".join(left_out), account(rows, len(state.freshly_read)))


def _read(state: ImportState, changed: set[str]) -> None:
    metadata = {path for path in changed if format_of(path) in METADATA_FORMATS}
    with progress_bar("reading", len(changed), "files") as bar:
        exports = ExportImport(state, bar)
        exports.update(metadata)
        described_folders = {Path(path).parent for path in exports.read}
        TranscriptImport(state, bar).update((changed - metadata).union(exports.others), described_folders)
    for path, columns in exports.read.items():
        state.note_read(path, columns)
