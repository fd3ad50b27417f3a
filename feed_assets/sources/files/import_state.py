"""What the parts of one import share."""

from collections import Counter
from datetime import datetime
from pathlib import Path, PurePath

from feed_assets.core.values import Row, digest
from feed_assets.engine.run import Run
from feed_assets.sources.captions.recognition import NotTranscript
from feed_assets.sources.files.batch import Batch
from feed_assets.sources.files.file_names import split_name
from feed_assets.sources.files.folder_channels import FolderChannels
from feed_assets.sources.files.folders import home_of
from feed_assets.sources.files.known_files import KnownFiles, is_nameless
from feed_assets.sources.files.outcomes import FileOutcome, PassedOver, passed_over
from feed_assets.sources.files.scan import Scan
from feed_assets.sources.files.tombstones import Tombstones, folder_mark
from feed_assets.store.session import literal, one_of, under

STAGE = "catalogue_snapshots"
_NAMED_AS_FORGOTTEN = "It is named after something that `feed forget` erased. Delete it, or rename it to see the cause"


class ImportState:
    def __init__(self, run: Run, source_id: str, root: Path) -> None:
        self.run, self.source_id, self.root = run, source_id, root
        self.is_one_file = root.is_file()
        self.scan = Scan(root, run.workspace.root)
        self.folder_channels = FolderChannels(run.store)
        with run.store.transaction() as db:
            self.known = KnownFiles(db, root, self._own_rows())
            self.tombstones = Tombstones(db)
        self.batch = Batch(run, self.known)
        self.freshly_read: set[str] = set()
        self.row_kinds: Counter[str] = Counter()
        self._unreadable: dict[str, str] = {}
        self._first_received: dict[str, datetime] | None = None

    def own(self, column: str) -> str:
        """A SQL condition that the column holds one of the source's paths."""
        if self.is_one_file:
            return one_of(column, [*self.scan.stamps, *self.scan.passed_over, *self.scan.errors])
        return under(column, self.root)

    def _own_rows(self) -> str:
        """A file given alone may be another track of a video that was given before."""
        if not self.is_one_file:
            return self.own("path")
        beside = literal(f"{self.root.parent / split_name(self.root).stem}.")
        return f"{self.own('path')} or (video_id is not null and starts_with(path, {beside}))"

    def below_root(self, path: Path) -> PurePath:
        return PurePath(path.name) if self.is_one_file else path.relative_to(self.root)

    def size_of(self, path: str) -> int:
        return int(self.scan.stamps[path].partition(":")[0])

    def is_reread(self, path: str) -> bool:
        return self.known.was_read_by_older_version(path, self.scan.stamps[path])

    def first_received(self, path: str) -> datetime | None:
        """When a file that is only being read again first came. None for one that is new or changed."""
        if not self.is_reread(path):
            return None
        if self._first_received is None:
            with self.run.store.transaction() as db:
                self._first_received = db.pairs(
                    f"select origin, max(received_at) from video_observations where {self.own('origin')} group by all"
                )
        return self._first_received.get(path)

    def snapshot(self, origin: Path, channel_id: str) -> Row:
        """The columns of `catalogue_snapshots` that say whose it is."""
        return {
            "snapshot_id": digest(origin, self.scan.stamps.get(str(origin))),
            "channel_id": channel_id,
            "source_id": self.source_id,
            "origin": str(origin),
            "observed_at": self.batch.receipt.received_at,
            "run_id": self.run.run_id,
        }

    def note_read(self, path: str, columns: Row) -> None:
        if not self.known.is_current(path, self.scan.stamps[path]) or is_nameless(self.known.get(path)["path"]):
            self.freshly_read.add(path)
        self.known.put(path, self.scan.stamps[path], {"outcome": FileOutcome.READ.value} | columns)

    def note_passed_over(self, path: str, reason: PassedOver | NotTranscript, words_hash: str | None = None) -> None:
        is_hidden = reason is PassedOver.FORGOTTEN or self._is_hidden(path)
        columns = passed_over(reason) | {"words_hash": words_hash}
        self.known.put(path, self.scan.stamps.get(path), columns, keeps_name=not is_hidden)

    def note_failed(self, path: str, detail: str) -> None:
        self._unreadable[path] = detail

    def settle_failures(self) -> dict[str, str]:
        """The cause of each, by its stored path. Only now is it known where forgotten videos have moved to."""
        failures = {}
        for path, detail in self._unreadable.items():
            is_new = not self.known.get(path)["video_id"]
            if is_new and self._may_be_forgotten(Path(path)):
                self.note_passed_over(path, PassedOver.FORGOTTEN)
            elif path == str(self.root) and not self.is_one_file:
                failures[path] = detail
            elif is_new and not self.is_one_file and self._is_hidden(path):
                nameless = f"A file in {self.root} can't be read. {_NAMED_AS_FORGOTTEN}"
                failures[self.known.put_failure(path, nameless, keeps_name=False)] = nameless
            else:
                failures[self.known.put_failure(path, detail)] = detail
        return failures

    def _may_be_forgotten(self, path: Path) -> bool:
        """For a file that can't be read, so that its words can't tell."""
        tombstones = self.tombstones
        home = home_of(path.parent, self.root, self.folder_channels.settled)
        return tombstones.covers_place(path) or tombstones.covers_id_in_name(path) or tombstones.has(folder_mark(home))

    def _is_hidden(self, path: str) -> bool:
        if stored_path := self.known.get(path)["path"]:
            return is_nameless(stored_path)
        return self.tombstones.hides(Path(path), Path(path).parts[len(self.root.parts) : -1])
