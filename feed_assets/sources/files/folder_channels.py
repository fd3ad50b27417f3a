"""The made-up channels of folders whose files name none."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

from feed_assets.core.values import digest
from feed_assets.sources.records import named_channel_id
from feed_assets.store.database import Store
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.registry import FOLDER_CHANNELS


class FolderChannels:
    """A folder keeps its channel when it is moved or renamed, and never takes a namesake's."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.transaction() as db:
            self.settled = _stored(db)

    def id_of(self, folder: Path, video_ids: Collection[str] = ()) -> str:
        """`video_ids` are of videos in the folder, by which it is recognised if it has moved."""
        if folder not in self.settled:
            with self._store.transaction() as db:
                self.settled = _stored(db)
                if folder not in self.settled:
                    self.settled[folder] = self._take_over(db, video_ids) or self._new_id(db, folder)
                    db.insert(FOLDER_CHANNELS, [{"folder": str(folder), "channel_id": self.settled[folder]}])
        return self.settled[folder]

    def _take_over(self, db: Session, video_ids: Collection[str]) -> str | None:
        for former in db.rows(
            f"""
            select folder, channel_id from folder_channels join videos using (channel_id)
            where {one_of("video_id", video_ids)} group by all order by count(*) desc, folder
            """
        ):
            paths = db.column("select path from source_files where channel_id = $id", id=former["channel_id"])
            if not any(Path(path).exists() for path in paths):
                db.delete(FOLDER_CHANNELS, "folder", [former["folder"]])
                del self.settled[Path(former["folder"])]
                return str(former["channel_id"])
        return None

    def _new_id(self, db: Session, folder: Path) -> str:
        taken = {*self.settled.values(), *db.column("select forgotten_id from forgotten where kind = 'channel'")}
        channel_id = named = named_channel_id(folder.name)
        for attempt in count():
            if channel_id not in taken:
                break
            channel_id = f"{named}-{digest(folder, attempt)[:6]}"
        return channel_id


def _stored(db: Session) -> dict[Path, str]:
    return {Path(row["folder"]): row["channel_id"] for row in db.rows("from folder_channels")}
