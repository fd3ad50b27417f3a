"""What an import has read and not yet stored. It is committed at once, so a crash only means reading it again."""

from collections.abc import Collection
from datetime import datetime

from feed_assets.core.files import MEGABYTE
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.sources.files.caption_files import WHOLE_FILE_SOURCES
from feed_assets.sources.files.known_files import KnownFiles
from feed_assets.sources.files.links import claim_unclaimed
from feed_assets.sources.observe import Receipt, merge_videos, observe
from feed_assets.sources.records import Observation
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.registry import VIDEO_ALIASES, VIDEO_WORDS

MOST_ROWS = 5000
MOST_BYTES = 32 * MEGABYTE


class Batch:
    def __init__(self, run: Run, known: KnownFiles) -> None:
        self._run, self._known = run, known
        self.receipt = self._fresh_receipt = Receipt()
        self.earlier_date: datetime | None = None
        self._clear()

    def _clear(self) -> None:
        self.observations: list[Observation] = []
        self.snapshots: list[Row] = []
        self.words: list[Row] = []
        self._withdrawn: set[tuple[str, str]] = set()
        self._corrected: list[tuple[str, str | None, Collection[str]]] = []

    def date_from(self, received_at: datetime | None) -> None:
        """What is read again keeps the time at which it first came, so that old counts never pass for new ones."""
        if received_at != self.earlier_date:
            self.commit()
            self.earlier_date = received_at
            self.receipt = Receipt(received_at) if received_at else self._fresh_receipt

    def withdraw(self, video_id: str, origins: Collection[str]) -> None:
        """These files no longer vouch for the track or the facts that they gave this video."""
        self._withdrawn.update((video_id, origin) for origin in origins)

    def correct(self, wrong_id: str, video_id: str | None, origins: Collection[str]) -> None:
        """These files were taken for one video, and are another, or none."""
        self.withdraw(wrong_id, origins)
        self._corrected.append((wrong_id, video_id, origins))

    def commit(self) -> None:
        with self._run.store.transaction() as db:
            self._remove_withdrawn(db)
            if self.observations:
                claim_unclaimed(self.observations)
                observe(db, self._run.run_id, self.observations, self.receipt)
            merge_videos(db, {video_id for video_id, _ in self._withdrawn} - {o.video_id for o in self.observations})
            db.insert_new(VIDEO_WORDS, self.words)
            for wrong_id, video_id, origins in self._corrected:
                _follow_correction(db, wrong_id, video_id, origins)
            db.upsert(CATALOGUE_SNAPSHOTS, self.snapshots)
            self._known.write(db)
        self._clear()

    def _remove_withdrawn(self, db: Session) -> None:
        if not self._withdrawn:
            return
        pairs = one_of("video_id || ' ' || origin", [f"{video_id} {origin}" for video_id, origin in self._withdrawn])
        withdrawn = f"{pairs} and {one_of('source', WHOLE_FILE_SOURCES)}"
        db.execute(
            f"""
            delete from channel_observations
            where observation_id in (select observation_id from video_observations where {withdrawn});
            delete from video_observations where {withdrawn};
            delete from caption_tracks where {withdrawn}
            """
        )


def is_stored(db: Session, video_id: str | None) -> bool:
    return bool(db.value("select count(*) from videos where video_id = $id", id=video_id))


def _follow_correction(db: Session, wrong_id: str, video_id: str | None, origins: Collection[str]) -> None:
    """Whatever is still stored under the wrong id must be found when the video is forgotten."""
    if video_id is None or is_stored(db, wrong_id):
        db.execute(f"delete from raw_observations where video_id = $id and {one_of('origin', origins)}", id=wrong_id)
        return
    for table in (VIDEO_ALIASES, VIDEO_WORDS):
        db.execute(f"update {table.name} set video_id = $right where video_id = $wrong", right=video_id, wrong=wrong_id)
    db.execute("delete from video_aliases where other_id = video_id")
    db.execute(
        "delete from video_words where rowid not in (select min(rowid) from video_words group by video_id, words_hash)"
    )
    db.upsert(VIDEO_ALIASES, [{"other_id": wrong_id, "video_id": video_id, "is_stated": False}])
