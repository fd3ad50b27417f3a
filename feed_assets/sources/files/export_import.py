"""Take in listings, exports and `.info.json` files."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from tqdm import tqdm

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.sources.files.batch import MOST_BYTES, MOST_ROWS, is_stored
from feed_assets.sources.files.exports import Export
from feed_assets.sources.files.file_names import (
    folder_and_stem,
    is_sidecar,
    read_name,
    split_name,
    title_key,
    title_keys,
)
from feed_assets.sources.files.folders import home_of
from feed_assets.sources.files.import_state import ImportState
from feed_assets.sources.files.outcomes import PassedOver
from feed_assets.sources.files.tombstones import Mark, entry_mark, place_mark, unlisted_mark
from feed_assets.sources.records import Observation, Profile
from feed_assets.sources.youtube.ids_in_names import channel_in_name
from feed_assets.store.tables.registry import VIDEO_ALIASES


class ExportImport:
    def __init__(self, state: ImportState, bar: tqdm) -> None:
        self._state, self._bar = state, bar
        # Columns of `source_files`, by path. They are noted last, as a change here bears on the captions beside it.
        self.read: dict[str, Row] = {}
        self.others: list[str] = []
        self._batch_bytes = 0
        self._marks: dict[str, Mark] = {}
        self._ids_by_place: dict[tuple[Path, str], str] | None = None

    def update(self, paths: Collection[str]) -> None:
        """Afterwards, `others` are those that describe no video, and may be transcripts."""
        state = self._state
        for path in sorted(paths, key=lambda path: (str(state.first_received(path)), path)):
            state.batch.date_from(state.first_received(path))
            self._read(Path(path))
            self._batch_bytes += state.size_of(path)
            if self._batch_bytes > MOST_BYTES:
                self._commit()
        self._commit()

    def _commit(self) -> None:
        with self._state.run.store.transaction() as db:
            self._state.tombstones.add(db, self._marks)
            self._state.batch.commit()
        self._batch_bytes, self._marks = 0, {}

    def _read(self, path: Path) -> None:
        state, export = self._state, Export(path)
        channel_ids: set[str] = set()
        video_ids: set[str] = set()
        forgotten_count, fault = 0, None
        try:
            for seen in export.observations():
                if not self._add(seen, path, export):
                    forgotten_count += 1
                elif seen.kind in ("video", "channel"):
                    channel_ids.add(seen.channel_id or "")
                    video_ids.update(filter(None, [seen.video_id]))
            if export.is_foreign and path.name.endswith(".info.json"):
                raise FeedError(f"{path}: no row has a video id, so it is no listing or export")
        except FeedError as error:
            fault = str(error)
        if export.is_foreign and not fault:
            self.others.append(str(path))
            return
        self._bar.update()
        state.row_kinds += export.kinds + Counter(forgotten=forgotten_count if export.is_listing else 0)
        if export.is_listing:
            state.batch.snapshots += [state.snapshot(path, c) | export.evidence(c, not fault) for c in channel_ids]
        if fault:
            state.note_failed(str(path), fault)
        elif forgotten_count and not channel_ids:
            state.note_passed_over(str(path), PassedOver.FORGOTTEN)
        else:
            self.read[str(path)] = _columns(export, channel_ids, video_ids)

    def _add(self, seen: Observation, path: Path, export: Export) -> bool:
        """False if it was forgotten."""
        state = self._state
        is_forgotten = state.tombstones.has(seen.video_id, seen.channel_id)
        if is_forgotten or self._describes_forgotten_captions(seen, path, export):
            self._mark_captions(seen, path)
            return False
        if seen.video and seen.video_id:
            if export.has_made_up_id:
                seen.video_id = self._id_first_stored(seen.video_id, path)
            for name in (split_name(path).stem, path.parent.name):
                if not seen.video.title and seen.tracks and _is_named_after(name, seen):
                    seen.video.title = read_name(name, [seen.video_id]).title
            if not seen.channel_id:
                self._assume_channel(seen, path)
                export.assumed_channel_ids.add(seen.channel_id)
        state.batch.observations.append(seen)
        if len(state.batch.observations) >= MOST_ROWS:
            self._commit()
        return True

    def _describes_forgotten_captions(self, seen: Observation, path: Path, export: Export) -> bool:
        """They were forgotten under a made-up id, before anything gave them this one."""
        tombstones = self._state.tombstones
        if tombstones.is_empty or not seen.video:
            return False
        keys = [title_key(seen.video.title or ""), *(title_keys(split_name(path).stem) if is_sidecar(path) else ())]
        captions = path.with_name(f"{split_name(path).stem}.vtt")
        is_at_place = tombstones.covers_place(path) or tombstones.covered_in_version_1(captions)
        has_its_title = tombstones.has(*(unlisted_mark(path.parent, key) for key in keys))
        if not (has_its_title or (export.has_made_up_id and is_at_place)):
            return False
        with self._state.run.store.transaction() as db:
            return not is_stored(db, seen.video_id)

    def _mark_captions(self, seen: Observation, path: Path) -> None:
        """Captions that this row would have identified are the forgotten video's too."""
        if not seen.video or not seen.video_id:
            return
        marks = {seen.video_id: Mark.VIDEO}
        if seen.video.title:
            marks[entry_mark(path.parent, title_key(seen.video.title))] = Mark.PLACE
        if is_sidecar(path):
            marks[place_mark(*folder_and_stem(path))] = Mark.PLACE
        self._marks |= {mark: kind for mark, kind in marks.items() if not self._state.tombstones.has(mark)}

    def _id_first_stored(self, made_up_id: str, path: Path) -> str:
        """An episode whose own id is of no use keeps the one that its files had before."""
        if self._ids_by_place is None:
            rows = self._state.known.rows.items()
            self._ids_by_place = {folder_and_stem(known): row["video_id"] for known, row in rows if row["video_id"]}
        earlier_id = self._ids_by_place.get(folder_and_stem(path))
        with self._state.run.store.transaction() as db:
            if kept_id := db.value("select video_id from video_aliases where other_id = $id", id=made_up_id):
                return str(kept_id)
            if earlier_id and not is_stored(db, made_up_id):
                db.insert(VIDEO_ALIASES, [{"other_id": made_up_id, "video_id": earlier_id, "is_stated": True}])
                return earlier_id
        return made_up_id

    def _assume_channel(self, seen: Observation, path: Path) -> None:
        assert seen.video
        channels = self._state.folder_channels
        is_own_folder = _is_named_after(path.parent.name, seen) and self._state.root in path.parent.parents
        home = home_of(path.parent.parent if is_own_folder else path.parent, self._state.root, channels.settled)
        channel_id, name = channel_in_name(home.name)
        seen.channel_id = channel_id or channels.id_of(home, [seen.video_id or ""])
        seen.profiles, seen.video.is_channel_assumed = [Profile(name)] if name else [], True


def _is_named_after(name: str, seen: Observation) -> bool:
    title = seen.video and seen.video.title
    return read_name(name, [str(seen.video_id)]).video_id == seen.video_id or title_key(title or "") in title_keys(name)


def _columns(export: Export, channel_ids: set[str], video_ids: set[str]) -> Row:
    kinds = export.kinds
    return {
        "row_count": kinds.total(),
        "error_row_count": kinds["error"],
        "status_row_count": kinds["status"],
        "channel_id": min(channel_ids) if len(channel_ids) == 1 else None,
        "video_id": min(video_ids) if len(video_ids) == 1 and not export.is_listing else None,
    }
