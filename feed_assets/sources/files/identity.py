"""Which video a file is. A stated id decides; without one, a file has two witnesses, its place and its words.

A known place is the same video, edited. Known words whose old place is empty are the same video, moved.
Anything else is a new video, whatever it is called.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from feed_assets.core.values import Row, digest
from feed_assets.sources.captions.recognition import SUFFIXES
from feed_assets.sources.files.caption_files import Reading
from feed_assets.sources.files.file_names import format_of, split_name
from feed_assets.sources.files.folders import Place
from feed_assets.sources.files.tombstones import Tombstones, folder_mark
from feed_assets.sources.files.words import stored_words
from feed_assets.sources.records import LOCAL_PREFIX
from feed_assets.store.session import Session, grouped, one_of
from feed_assets.store.tables.registry import VIDEO_WORDS


@dataclass(eq=False)
class Group:
    """The files at one place that are one video's."""

    place: Place
    readings: list[Reading]
    stated_id: str | None
    # The video that was at this place before.
    known_id: str | None
    # The files are as they were, and only our reading of them has changed.
    is_reread: bool
    # The rows of `source_files` for files that were at this place, and are gone.
    missing: list[Row]

    # What `Identities.settle` finds. `earlier_id` is the video that these files were until now.
    earlier_id: str | None = None
    video_id: str | None = None
    is_forgotten: bool = False
    # The rows of `source_files` for the places that it has left.
    left_behind: list[Row] = field(default_factory=list)
    has_moved: bool = False

    @property
    def words(self) -> set[str]:
        return {reading.words_hash for reading in self.readings if reading.words_hash}

    @property
    def paths(self) -> list[str]:
        return [str(reading.path) for reading in self.readings]

    def replaces(self, row: Row) -> bool:
        """Whether it has a transcript in the language of this row of `source_files`, whose file is gone."""
        languages = {split_name(reading.path).language for reading in self.readings if reading.seen.tracks}
        return format_of(row["path"]) in SUFFIXES and split_name(Path(row["path"])).language in languages


def is_made_up(some_id: str) -> bool:
    """Made-up ids are longer than YouTube's 11 characters, so a real id is never mistaken for one."""
    return some_id.startswith(LOCAL_PREFIX) and len(some_id) > 11


class Identities:
    def __init__(self, db: Session, groups: Sequence[Group], tombstones: Tombstones) -> None:
        self._db, self._groups, self._tombstones = db, groups, tombstones
        if any(group.known_id is None for group in groups):
            _learn_words_of_missing_files(db)
        words = one_of("words_hash", {words for group in groups for words in group.words})
        self._owners = grouped(
            db.rows(f"from video_words semi join videos using (video_id) where {words}"), "words_hash"
        )
        owner_ids = {row["video_id"] for rows in self._owners.values() for row in rows}
        self._files = grouped(db.rows(f"from source_files where {one_of('video_id', owner_ids)}"), "video_id")
        origins = db.rows(
            f"select video_id, origin from caption_tracks where {one_of('video_id', owner_ids)} "
            f"union select video_id, origin from video_observations where {one_of('video_id', owner_ids)}"
        )
        self._origins = grouped(origins, "video_id")
        self._video_ids = set(db.column("select video_id from videos"))
        self._former_ids = set(db.column("select other_id from video_aliases"))
        # The ids that files state for videos which keep the id that they were first stored under.
        self.kept_ids: dict[str, str] = db.pairs("select other_id, video_id from video_aliases where is_stated")
        self._vacated: set[str] = set()
        self._claimed: set[str] = set()

    def settle(self) -> None:
        """A group that is neither forgotten nor given a `video_id` is a new video."""
        self._release_false_ids()
        for group in self._groups:
            group.is_forgotten = self._has_forgotten_content(group)
            if group.is_forgotten and group.known_id:
                self._vacated.update(group.paths)
        self._follow_moves()
        for group in self._groups:
            if not group.has_moved and group.known_id not in self._claimed:
                group.earlier_id = group.known_id
            group.is_forgotten = group.is_forgotten or self._is_at_forgotten_place(group)
            if not group.is_forgotten:
                group.video_id = self._choose(group)

    def new_id(self, group: Group, home_channel_id: str) -> str:
        """Made from the names where those are free, so that the same files give the same ids anywhere."""
        name = (home_channel_id, group.place.label)
        video_id = LOCAL_PREFIX + digest(*name)[:12]
        for attempt in count():
            if not (video_id in self._video_ids or video_id in self._former_ids or self._tombstones.has(video_id)):
                break
            video_id = LOCAL_PREFIX + digest(*name, attempt)[:12]
        self._video_ids.add(video_id)
        return video_id

    def origins_left_by(self, group: Group) -> list[str]:
        """Where a moved video's files were. A track that was deleted, and didn't move with the rest, is kept."""
        others = (row for row in group.left_behind if row["words_hash"] not in (None, *group.words))
        deleted = {row["path"] for row in others if not group.replaces(row)}
        return [row["origin"] for row in self._origins[group.earlier_id] if row["origin"] not in deleted]

    def was_mistaken_for(self, group: Group, video_id: str) -> bool:
        """Whether the video that was at this place is these same files under a wrong id, and not another video."""
        if video_id in self._claimed:
            return False
        return group.is_reread or is_made_up(video_id) or video_id in self._owner_ids(group)

    def _release_false_ids(self) -> None:
        """An older reading may have given one id to several videos. It stays with the one that has a right to it."""
        doubtful = [group for group in self._groups if group.is_reread and group.known_id and not group.stated_id]
        these = one_of("video_id", {group.known_id or "" for group in doubtful})
        in_use = self._db.pairs(f"select video_id, origin from transcripts where {these}")
        listed = self._db.column(
            f"select video_id from video_observations where {these} and source in ('yt-dlp', 'apify')"
        )
        for group in doubtful:
            origin = in_use.get(group.known_id)
            is_anothers = origin and origin not in group.paths and Path(origin).is_absolute()
            if is_anothers or (group.known_id in listed and not is_made_up(group.known_id or "")):
                group.known_id = None

    def _owner_ids(self, group: Group) -> list[str]:
        """The videos that have had these words, with those whose file had the same name first."""
        names = {reading.path.name for reading in group.readings}
        owner_ids = sorted({row["video_id"] for words in group.words for row in self._owners[words]})
        return sorted(owner_ids, key=lambda i: names.isdisjoint(Path(row["path"]).name for row in self._files[i]))

    def _has_forgotten_content(self, group: Group) -> bool:
        channel_ids = [reading.seen.channel_id for reading in group.readings]
        if self._tombstones.has(group.stated_id, group.place.channel_id, *channel_ids):
            return True
        # Another video that says the same words is not touched.
        is_another_video = any(
            i in (group.known_id, group.stated_id) or self._is_gone(i) for i in self._owner_ids(group)
        )
        return self._tombstones.has(*group.words) and not is_another_video

    def _is_at_forgotten_place(self, group: Group) -> bool:
        if group.earlier_id or group.known_id or self._owner_ids(group):
            return False
        tombstones, path = self._tombstones, group.readings[0].path
        return (
            tombstones.has(folder_mark(group.place.home))
            or tombstones.covers_place(path)
            or (not group.stated_id and tombstones.covers_title(path))
            or any(tombstones.covered_in_version_1(reading.path) for reading in group.readings)
        )

    def _follow_moves(self) -> None:
        """One move may empty the place that another needs, as when files are renumbered."""
        unsure = deque(g for g in self._groups if not g.is_forgotten and g.known_id not in self._owner_ids(g))
        waiting: dict[str | None, list[Group]] = defaultdict(list)
        while unsure:
            group = unsure.popleft()
            if group.has_moved:
                continue
            owner_ids = [i for i in self._owner_ids(group) if self._may_be(group, i)]
            moved_id = next(filter(self._is_gone, owner_ids), None)
            if moved_id is None:
                for owner_id in owner_ids:
                    waiting[owner_id].append(group)
                continue
            group.earlier_id, group.has_moved, group.left_behind = moved_id, True, self._files[moved_id]
            self._claimed.add(moved_id)
            self._vacated.update(group.paths)
            unsure.extend(waiting.pop(group.known_id, []))

    def _may_be(self, group: Group, video_id: str) -> bool:
        return group.stated_id in (None, video_id) or is_made_up(video_id)

    def _is_gone(self, video_id: str) -> bool:
        """Whether every file that held its words is missing, or now holds another video's."""
        paths = [row["path"] for row in self._files[video_id] if row["words_hash"]]
        return video_id not in self._claimed and all(p in self._vacated or not Path(p).exists() for p in paths)

    def _choose(self, group: Group) -> str | None:
        stated_id = group.stated_id
        if stated_id is None:
            return group.earlier_id
        if stated_id in self._video_ids:
            return stated_id
        if stated_id not in self.kept_ids and group.is_reread and group.earlier_id:
            self.kept_ids[stated_id] = group.earlier_id
        return self.kept_ids.get(stated_id, stated_id)


def _learn_words_of_missing_files(db: Session) -> None:
    """Format version 1 kept no hash of words, and a file may have moved before this version first ran."""
    unknown = db.column(
        "select path from source_files where reader_version is null and words_hash is null "
        "and video_id is not null and row_count is null"
    )
    missing = [path for path in unknown if not Path(path).exists()]
    if not missing:
        return
    tracks = f"observation_id in (select observation_id from caption_tracks where {one_of('origin', missing)})"
    db.insert_new(VIDEO_WORDS, [{"video_id": i, "words_hash": words} for i, _, words in stored_words(db, tracks)])
    db.execute(
        "update source_files set words_hash = coalesce("
        "(select min(words_hash) from video_words where video_words.video_id = source_files.video_id), 'none') "
        f"where {one_of('path', missing)}"
    )
