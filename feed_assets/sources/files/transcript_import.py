"""Take in transcripts, recordings and descriptions, a place at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from tqdm import tqdm

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.sources.captions.parsed import ParsedCaptions
from feed_assets.sources.captions.recognition import NotTranscript
from feed_assets.sources.files.batch import MOST_BYTES, MOST_ROWS
from feed_assets.sources.files.caption_files import WHOLE_FILE_SOURCES, Reading, read_file
from feed_assets.sources.files.file_names import folder_and_stem
from feed_assets.sources.files.folders import Folder, Place, home_of
from feed_assets.sources.files.group_writer import GroupWriter
from feed_assets.sources.files.identity import Group
from feed_assets.sources.files.import_state import ImportState
from feed_assets.sources.files.outcomes import PassedOver
from feed_assets.sources.files.words import NO_WORDS
from feed_assets.store.session import one_of

# A folder and a stem.
_Key = tuple[Path, str]
_KEPT = "The earlier transcript is kept; restore the file, or remove it"


class TranscriptImport:
    def __init__(self, state: ImportState, bar: tqdm) -> None:
        self._state, self._bar = state, bar
        self._parsed = state.run.outermost.shared(ParsedCaptions)
        # What earlier runs and batches took from each place, including files that have since gone.
        self._known_at: dict[_Key, list[Row]] = defaultdict(list)
        self._stems: dict[Path, set[str]] = defaultdict(set)
        self._listed: dict[Path, list[Row]] = defaultdict(list)
        self._in_use: set[str] = set()
        self._pending: dict[_Key, list[Reading]] = {}
        self._pending_bytes = 0

    def update(self, changed: Collection[str], described_folders: set[Path]) -> None:
        """`described_folders` have new metadata, which may tell more about files that haven't changed."""
        if not changed and not described_folders:
            return
        self._load()
        due: dict[_Key, list[str]] = defaultdict(list)
        for path in sorted({*changed, *self._told_more_about(described_folders)}):
            due[folder_and_stem(path)].append(path)
        dates = {key: next(filter(None, map(self._state.first_received, paths)), None) for key, paths in due.items()}
        for key, paths in sorted(due.items(), key=lambda place: str(dates[place[0]])):
            if dates[key] != self._state.batch.earlier_date:
                self._store_pending()
                self._state.batch.date_from(dates[key])
            self._read_place(key, paths)
            self._bar.update(sum(path in changed for path in paths))
            if self._pending_bytes > MOST_BYTES or len(self._pending) >= MOST_ROWS:
                self._store_pending()
        self._store_pending()

    def _load(self) -> None:
        state = self._state
        for path, row in state.known.rows.items():
            if row["video_id"] and row["row_count"] is None:
                folder, stem = key = folder_and_stem(path)
                self._known_at[key].append(row)
                if path in state.scan.stamps:
                    self._stems[folder].add(stem)
        root = state.root.parent if state.is_one_file else state.root
        with state.run.store.transaction() as db:
            self._in_use = set(db.column(f"select origin from transcripts where {state.own('origin')}"))
            for row in db.rows(
                "select video_id, channel_id, title, origin from video_observations "
                f"where not {one_of('source', WHOLE_FILE_SOURCES)} and starts_with(origin, $root) order by received_at",
                root=str(root),
            ):
                self._listed[Path(row["origin"]).parent].append(row)

    def _folder(self, path: Path) -> Folder:
        """Captions may be kept in a folder of their own, below their metadata."""
        root, settled = self._state.root, self._state.folder_channels.settled
        listed = self._listed.get(path) or self._listed.get(home_of(path, root, settled), [])
        return Folder(path, root, self._stems[path], listed, settled)

    def _told_more_about(self, described_folders: set[Path]) -> Iterable[str]:
        folders: dict[Path, Folder] = {}
        for (path, stem), rows in self._known_at.items():
            if path in described_folders or path.parent in described_folders:
                if path not in folders:
                    folders[path] = self._folder(path)
                place = folders[path].place_of(stem)
                present = (row for row in rows if row["path"] in self._state.scan.stamps)
                yield from (row["path"] for row in present if not _agrees(place, row))
        for path, row in self._state.known.rows.items():
            if row["reason_code"] == PassedOver.NO_VIDEO and path in self._state.scan.stamps:
                yield path

    def _read_place(self, key: _Key, paths: list[str]) -> None:
        """The files at a place are identified together, so a change to one has the others read too."""
        readings = [reading for path in paths if (reading := self._read(path))]
        if not readings:
            return
        folder, stem = key
        description = str(folder / f"{stem}.description")
        others = {description, *(row["path"] for row in self._known_at[key])}.difference(paths)
        readings += [
            reading for path in sorted(others & self._state.scan.stamps.keys()) if (reading := self._read(path))
        ]
        self._pending[key] = readings
        self._pending_bytes += sum(len(r.seen.payload) for r in readings if isinstance(r.seen.payload, str))
        if any(reading.words_hash for reading in readings):
            self._stems[folder].add(stem)

    def _read(self, path: str) -> Reading | None:
        state = self._state
        try:
            result = read_file(Path(path), state.below_root(Path(path)), self._parsed)
        except FeedError as error:
            state.note_failed(path, str(error))
            return None
        known = state.known.get(path)
        had_words = known["video_id"] and (known["words_hash"] not in (None, NO_WORDS) or path in self._in_use)
        if isinstance(result, Reading):
            if result.words_hash != NO_WORDS or not had_words or state.is_reread(path):
                return result
            state.note_failed(path, f"{path} has lost all its words. {_KEPT}")
        elif had_words and not state.is_reread(path):
            state.note_failed(path, f"{path} is no longer a transcript: {result.sentence}. {_KEPT}")
        else:
            self._pass_over(path, result)
        return None

    def _pass_over(self, path: str, reason: PassedOver | NotTranscript) -> None:
        if mistaken_id := self._state.known.get(path)["video_id"]:
            self._state.batch.correct(mistaken_id, None, [path])
            folder, stem = key = folder_and_stem(path)
            self._known_at[key] = [row for row in self._known_at[key] if row["path"] != path]
            if not self._known_at[key]:
                self._stems[folder].discard(stem)
        self._state.note_passed_over(path, reason)

    def _store_pending(self) -> None:
        folders = {path: self._folder(path) for path in {path for path, _ in self._pending}}
        groups = [
            group
            for (path, stem), readings in self._pending.items()
            for group in self._groups(folders[path].place_of(stem), readings)
        ]
        with self._state.run.store.transaction() as db:
            if groups:
                GroupWriter(self._state).write(db, groups)
            self._state.batch.commit()
        self._pending, self._pending_bytes = {}, 0

    def _groups(self, place: Place, readings: list[Reading]) -> Iterable[Group]:
        """One, unless the files' contents state different ids."""
        stated_ids = {reading.seen.video_id for reading in readings} - {None}
        shared_id = stated_ids.pop() if len(stated_ids) == 1 else place.video_id
        by_id: dict[str | None, list[Reading]] = defaultdict(list)
        for reading in readings:
            by_id[reading.seen.video_id or shared_id].append(reading)
        for stated_id, members in by_id.items():
            paths = [str(reading.path) for reading in members]
            rows = [self._state.known.get(path) for path in paths]
            if len(by_id) == 1:
                rows += self._known_at[place.folder, place.stem]
            known_id = next((row["video_id"] for row in rows if row["video_id"]), None)
            missing = [row for row in rows if row["video_id"] and not Path(row["path"]).exists()]
            group = Group(place, members, stated_id, known_id, any(map(self._state.is_reread, paths)), missing)
            if group.words or stated_id or known_id:
                yield group
            else:
                for path in paths:
                    self._state.note_passed_over(path, PassedOver.NO_VIDEO)


def _agrees(place: Place, row: Row) -> bool:
    """Whether the metadata at a place gives no other ids than this row of `source_files` has."""
    return place.video_id in (None, row["video_id"]) and place.channel_id in (None, row["channel_id"])
