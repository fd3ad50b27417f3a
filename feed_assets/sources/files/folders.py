"""Which video and channel a caption file belongs to, from its name and the metadata beside it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from feed_assets.core.values import Row, digest
from feed_assets.sources.files.file_names import id_and_title, split_name, title_key
from feed_assets.sources.records import LOCAL_PREFIX, Profile, named_channel_id
from feed_assets.sources.youtube.ids_in_names import ids_among
from feed_assets.store.database import Store
from feed_assets.store.tables.registry import FOLDER_CHANNELS

_GENERIC_STEMS = frozenset({"transcript", "subtitles", "captions", "index"})


@dataclass(frozen=True)
class Identity:
    video_id: str
    channel_id: str
    title: str | None
    # Set when the folder stands in for the channel.
    profile: Profile | None = None


class FolderChannels:
    """Made-up channels, named after their folders so that a moved folder keeps its id."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ids: dict[Path, str] = {}

    def id_of(self, folder: Path) -> str:
        if folder not in self._ids:
            with self._store.transaction() as db:
                taken = {Path(row["folder"]): row["channel_id"] for row in db.rows("from folder_channels")}
                channel_id = taken.get(folder) or named_channel_id(folder.name)
                if any(c == channel_id and other != folder and other.exists() for other, c in taken.items()):
                    channel_id = taken.get(folder) or f"{channel_id}-{digest(folder)[:6]}"
                db.insert_new(FOLDER_CHANNELS, [{"folder": str(folder), "channel_id": channel_id}])
            self._ids[folder] = channel_id
        return self._ids[folder]


class Folder:
    """`listed` has `video_id`, `channel_id`, `title` and `origin` for each video in the folder's metadata."""

    def __init__(self, path: Path, captions: list[Path], listed: list[Row], channels: FolderChannels) -> None:
        self._channels = channels
        self._channel_of = {row["video_id"]: row["channel_id"] for row in listed}
        self._listed_channels = set(self._channel_of.values())
        self._by_info_file = {Path(row["origin"]).name.lower(): row["video_id"] for row in listed}
        self._by_title: dict[str, set[str]] = defaultdict(set)
        for row in listed:
            self._by_title[title_key(row["title"] or "")].add(row["video_id"])
        stems = {split_name(caption).stem for caption in captions}
        self._known_ids = self._channel_of.keys() | ids_among(stems)
        # As in episodes/some-guest/transcript.md, where the folder is the video.
        self._is_one_video = len(stems) == 1 and min(stems).lower() in _GENERIC_STEMS
        self._path = path

    def identify(self, path: Path, video_id: str | None = None, channel_id: str | None = None) -> Identity:
        """The ids are those that the file's own content states, if any."""
        stem = self._path.name if self._is_one_video else split_name(path).stem
        named_id, title = id_and_title(stem, self._known_ids)
        same_title = self._by_title.get(title_key(title or "") or "-", set())
        video_id = (
            video_id
            or self._by_info_file.get(f"{split_name(path).stem.lower()}.info.json")
            or named_id
            or (next(iter(same_title)) if len(same_title) == 1 else None)
        )
        channel_id = channel_id or self._channel_of.get(video_id)
        if not channel_id and len(self._listed_channels) == 1:
            (channel_id,) = self._listed_channels
        home = self._path.parent if self._is_one_video else self._path
        return Identity(
            video_id or LOCAL_PREFIX + digest(self._channels.id_of(home), stem)[:12],
            channel_id or self._channels.id_of(home),
            title,
            None if channel_id else Profile(home.name),
        )
