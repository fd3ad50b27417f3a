"""Take in the new and changed files of a local source."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.progress import progress_bar
from feed_assets.core.values import Row, digest
from feed_assets.engine.failures import failure_row
from feed_assets.engine.run import Run
from feed_assets.sources.files.caption_files import read_caption_file
from feed_assets.sources.files.exports import Export
from feed_assets.sources.files.file_names import file_tombstone
from feed_assets.sources.files.folders import Folder, FolderChannels
from feed_assets.sources.files.links import claim_unclaimed
from feed_assets.sources.files.scan import METADATA_FORMATS, format_of, scan
from feed_assets.sources.observe import Receipt, merge_videos, observe
from feed_assets.sources.records import Observation, Profile
from feed_assets.store.session import Session, one_of, under
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.progress import FAILURES
from feed_assets.store.tables.registry import SOURCE_CHANNELS, SOURCE_FILES

STAGE = "catalogue_snapshots"
_BATCH_ROWS = 5000
_BATCH_BYTES = 32 * 1024**2


class Importer:
    """A file's stamp is committed with its last rows, so a crash only means that it is read again."""

    def __init__(self, run: Run, source_id: str, root: Path) -> None:
        self._run, self._source_id, self._root = run, source_id, root
        self._folder_channels = FolderChannels(run.store)
        self._receipt = Receipt()
        self._observations: list[Observation] = []
        self._files: list[Row] = []
        self._snapshots: list[Row] = []
        self._unreadable: dict[str, str] = {}
        self._row_kinds: Counter[str] = Counter()
        self._batch_bytes = 0

    def update(self) -> None:
        self._stamps = scan(self._root, self._run.workspace.root, self._note_os_error)
        with self._run.store.transaction() as db:
            self._known = {r["path"]: r for r in db.rows(f"from source_files where {self._own('path')}")}
        changed = [p for p, stamp in self._stamps.items() if self._known.get(p, {}).get("stamp") != stamp]
        with progress_bar("reading", len(changed), "files") as bar:
            for path in changed:
                if format_of(path) in METADATA_FORMATS:
                    self._read_export(Path(path))
                    bar.update()
            self._commit()
            self._read_captions(set(changed), bar)
            self._commit()
        self._conclude()
        if changed:
            left_out = [f"{self._row_kinds[k]} {k} rows left out" for k in ("error", "status") if self._row_kinds[k]]
            log.info("%s: %s", self._root.name, ", ".join([f"read {len(changed)} files", *left_out]))

    def _own(self, column: str) -> str:
        return one_of(column, [*self._stamps, str(self._root)]) if self._root.is_file() else under(column, self._root)

    def _note_os_error(self, error: OSError) -> None:
        self._unreadable[str(error.filename)] = f"{error.filename} can't be read: {error.strerror}"

    def _read_export(self, path: Path) -> None:
        export = Export(path)
        channel_ids, video_id = set(), None
        try:
            for seen in export.observations():
                if seen.video and not seen.channel_id:
                    seen.channel_id = self._folder_channels.id_of(path.parent)
                    seen.profiles, seen.video.is_channel_assumed = [Profile(path.parent.name)], True
                if seen.kind in ("video", "channel"):
                    channel_ids.add(seen.channel_id or "")
                    video_id = seen.video_id
                self._add(seen)
            if export.is_foreign and (path == self._root or path.name.endswith(".info.json")):
                raise FeedError(f"{path}: no row has a video id, so it is no listing or export")
        except FeedError as error:
            self._unreadable[str(path)] = str(error)
        is_whole = str(path) not in self._unreadable
        if export.is_listing:
            self._snapshots += [self._snapshot(path, c) | export.evidence(c, is_whole) for c in channel_ids]
        self._row_kinds += Counter() if export.is_foreign else export.kinds
        counts: Row = {"row_count": export.kinds.total()} | {
            f"{k}_row_count": export.kinds[k] for k in ("error", "status")
        }
        if len(channel_ids) == 1:
            counts |= {"channel_id": min(channel_ids), "video_id": None if export.is_listing else video_id}
        if not export.is_foreign:
            self._done(path, counts if is_whole else counts | {"stamp": None})

    def _read_captions(self, changed: set[str], bar: tqdm) -> None:
        """Changed metadata may tell more about the captions beside it, so those are identified again."""
        touched = {path.rpartition(os.sep)[0] for path in changed}
        by_folder = defaultdict(list)
        for name in self._stamps:
            if format_of(name) not in METADATA_FORMATS and name.rpartition(os.sep)[0] in touched:
                by_folder[Path(name).parent].append(Path(name))
        listed = self._listed_videos(by_folder)
        with self._run.store.transaction() as db:
            forgotten = set(db.column("select forgotten_id from forgotten"))
        for parent, paths in by_folder.items():
            folder = Folder(parent, paths, listed[parent], self._folder_channels)
            for path in paths:
                if forgotten and file_tombstone(path) in forgotten:
                    continue
                if str(path) in changed or self._has_new_identity(path, folder):
                    self._read_caption(path, folder)
                    bar.update(str(path) in changed)

    def _listed_videos(self, folders: Iterable[Path]) -> dict[Path, list[Row]]:
        listed = defaultdict(list)
        folder_of_origin = "regexp_replace(origin, '[/\\\\][^/\\\\]*$', '')"
        with self._run.store.transaction() as db:
            for row in db.rows(
                "select video_id, channel_id, title, origin from video_observations "
                f"where source not in ('captions', 'markdown') and {one_of(folder_of_origin, map(str, folders))} "
                "order by received_at"
            ):
                listed[Path(row["origin"]).parent].append(row)
        return listed

    def _has_new_identity(self, path: Path, folder: Folder) -> bool:
        if format_of(path.name) == "md":
            return False
        identity, known = folder.identify(path), self._known[str(path)]
        return (identity.video_id, identity.channel_id) != (known["video_id"], known["channel_id"])

    def _read_caption(self, path: Path, folder: Folder) -> None:
        try:
            seen = read_caption_file(path, folder)
            if seen is None and path == self._root:
                raise FeedError(f"{path} has neither front matter nor timed lines, so it is no transcript")
        except FeedError as error:
            self._unreadable[str(path)] = str(error)
            return
        if seen:
            self._observations.append(seen)
        self._done(path, {"video_id": seen.video_id, "channel_id": seen.channel_id} if seen else {})

    def _add(self, seen: Observation) -> None:
        self._observations.append(seen)
        if len(self._observations) >= _BATCH_ROWS:
            self._commit()

    def _done(self, path: Path, columns: Row) -> None:
        stamp = self._stamps[str(path)]
        self._files.append({"path": str(path), "stamp": stamp} | columns)
        self._batch_bytes += int(stamp.partition(":")[0])
        if self._batch_bytes > _BATCH_BYTES:
            self._commit()

    def _snapshot(self, origin: Path, channel_id: str) -> Row:
        return {
            "snapshot_id": digest(origin, self._stamps.get(str(origin))),
            "channel_id": channel_id,
            "source_id": self._source_id,
            "origin": str(origin),
            "observed_at": self._receipt.received_at,
            "run_id": self._run.run_id,
        }

    def _commit(self) -> None:
        if not self._observations and not self._files:
            return
        with self._run.store.transaction() as db:
            self._drop_replaced(db)
            claim_unclaimed(self._observations)
            observe(db, self._run.run_id, self._observations, self._receipt)
            forgotten = set(db.column("select forgotten_id from forgotten"))
            db.upsert(CATALOGUE_SNAPSHOTS, [s for s in self._snapshots if s["channel_id"] not in forgotten])
            # Even the name of a forgotten video's file is not kept.
            db.upsert(
                SOURCE_FILES, [f for f in self._files if forgotten.isdisjoint([f.get("video_id"), f.get("channel_id")])]
            )
        self._observations, self._files, self._snapshots, self._batch_bytes = [], [], [], 0

    def _drop_replaced(self, db: Session) -> None:
        """A caption file that is read again no longer vouches for its earlier track or identity."""
        again = [
            row for row in self._files if "row_count" not in row and self._known.get(row["path"], {}).get("video_id")
        ]
        renamed = [
            row["path"]
            for row in again
            if any(row.get(key) != self._known[row["path"]][key] for key in ("video_id", "channel_id"))
        ]
        if again:
            db.execute(f"delete from caption_tracks where {one_of('origin', [row['path'] for row in again])}")
        if renamed:
            db.execute(f"delete from video_observations where {one_of('origin', renamed)}")
            merge_videos(db, {self._known[path]["video_id"] for path in renamed})

    def _conclude(self) -> None:
        """Record the source's channels, a snapshot for those with no listing, and the unreadable files."""
        with self._run.store.transaction() as db:
            found = db.rows(
                f"""
                select channel_id, count(distinct video_id) as video_count from (
                    select videos.channel_id, video_id
                    from video_observations join videos using (video_id) where {self._own("origin")}
                    union all
                    select channel_id, null from raw_observations where kind = 'channel' and {self._own("origin")}
                ) group by channel_id
                """
            )
            mine = "where source_id = $id"
            linked = set(db.column(f"select channel_id from source_channels {mine}", id=self._source_id))
            if linked != {row["channel_id"] for row in found}:
                db.delete(SOURCE_CHANNELS, "source_id", [self._source_id])
                db.insert(
                    SOURCE_CHANNELS, [{"source_id": self._source_id, "channel_id": r["channel_id"]} for r in found]
                )
            self._snapshot_unlisted(db, found)
            self._record_unreadable(db)

    def _snapshot_unlisted(self, db: Session, found: list[Row]) -> None:
        snapshots = db.rows(f"from catalogue_snapshots where {self._own('origin')}")
        counted = {(row["channel_id"], row["video_count"]) for row in snapshots}
        listed = {row["channel_id"] for row in snapshots if format_of(row["origin"]) in METADATA_FORMATS}
        reason = "{video_count} videos found in files, and no listing shows that they are the whole channel"
        rows = [
            self._snapshot(self._root, row["channel_id"])
            | row
            | {"snapshot_id": digest(self._root, row), "status": "partial", "reason": reason.format(**row)}
            for row in found
            if row["channel_id"] not in listed and (row["channel_id"], row["video_count"]) not in counted
        ]
        db.upsert(CATALOGUE_SNAPSHOTS, rows)

    def _record_unreadable(self, db: Session) -> None:
        mine = f"from failures where stage = '{STAGE}' and {self._own('item_id')}"
        if {row["item_id"]: row["detail"] for row in db.rows(mine)} == self._unreadable:
            return
        db.execute(f"delete {mine}")
        rows = []
        for path, detail in self._unreadable.items():
            # The file may hold a video of the channel that its neighbours belong to.
            neighbours = db.column(
                f"select distinct channel_id from video_observations where {under('origin', Path(path).parent)}"
            )
            channel_id = neighbours[0] if len(neighbours) == 1 else None
            rows.append(failure_row(self._run, STAGE, path, Fault(FaultKind.UNREADABLE_FILE, detail), channel_id))
        db.insert(FAILURES, rows)
