"""What a file's place says of its video: its name, the folders above it, and the metadata beside it."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from feed_assets.core.values import Row
from feed_assets.sources.files.file_names import (
    Named,
    is_sidecar,
    likely_id,
    read_name,
    split_name,
    title_key,
    title_keys,
)
from feed_assets.sources.youtube.ids_in_names import channel_in_name, ids_among

# A file with such a name takes its title from its folder, as in episodes/some-guest/transcript.md.
_GENERIC_STEM = re.compile(
    r"(?:(?:full|raw|clean|auto)[ _-]?)?(?:transcripts?|transcription|subtitles?|subs|captions?|index|readme|audio"
    r"|video|media|output|recording|episode|main|)",
    re.IGNORECASE,
)
# These divide a channel, and name none.
_SEASON = re.compile(r"(?:season|series|staffel|saison|temporada)[ _.-]?\d{1,4}|specials", re.IGNORECASE)
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-_.]?[01]\d)?")
_DIVISION = re.compile(
    r"transcripts?|subtitles|subs|captions|episodes|videos|shorts|streams|audio|vtt|srt|txt", re.IGNORECASE
)


@dataclass(frozen=True)
class Place:
    """The ids are those that names and metadata state. `home` is the folder that stands in for the channel."""

    folder: Path
    stem: str
    home: Path
    # Its path from the home folder, from which an id is made up.
    label: str
    video_id: str | None
    channel_id: str | None
    channel_name: str | None
    title: str | None
    published_at: datetime | None
    is_listed: bool


def home_of(folder: Path, root: Path, settled: Collection[Path]) -> Path:
    """The nearest folder that names a channel. One that is `settled` has been a channel before, and stays one."""
    while folder not in settled and root in folder.parents:
        is_part = _SEASON.fullmatch(folder.name) or _PERIOD.fullmatch(folder.name)
        is_named_above = folder.parent != root or channel_in_name(root.name)[0]
        if not (is_part or (_DIVISION.fullmatch(folder.name) and is_named_above)):
            break
        folder = folder.parent
    return folder


class Folder:
    """`stems` are those of its transcripts and recordings.

    `listed` has `video_id`, `channel_id`, `title` and `origin` for each video that metadata here or above describes.
    """

    def __init__(
        self, path: Path, root: Path, stems: Collection[str], listed: list[Row], settled: Collection[Path]
    ) -> None:
        self._path = path
        self._listed = {row["video_id"]: row for row in listed}
        self._channel_ids = {row["channel_id"] for row in self._listed.values()}
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        self._by_title: dict[str, set[str]] = defaultdict(set)
        for row in listed:
            origin = Path(row["origin"])
            if origin.parent == path and is_sidecar(origin):
                self._by_stem[split_name(origin).stem.lower()].add(row["video_id"])
            self._by_title[title_key(row["title"] or "")].add(row["video_id"])
        self._beside = {row["video_id"] for row in listed if Path(row["origin"]).parent == path}
        self._known_ids = self._listed.keys() | ids_among([likely_id(stem) for stem in stems])
        self._named = read_name(path.name, self._listed)
        self._is_one_video = self._holds_one_video(root, stems)
        self._home = home_of(path.parent if self._is_one_video else path, root, settled)

    def _holds_one_video(self, root: Path, stems: Collection[str]) -> bool:
        if all(map(_GENERIC_STEM.fullmatch, stems)) and (len(stems) == 1 or self._named.video_id):
            return bool(stems)
        if len(stems) != 1:
            return False
        (stem,) = stems
        if self._named.video_id:
            return read_name(stem).video_id in (None, self._named.video_id)
        return root in self._path.parents and not set(title_keys(stem)).isdisjoint(title_keys(self._path.name))

    def place_of(self, stem: str) -> Place:
        named = self._read(stem)
        takes_folder_name = self._is_one_video and _GENERIC_STEM.fullmatch(stem)
        video_id = (
            _only(self._by_stem.get(stem.lower()))
            or named.video_id
            or (_only(self._beside) if takes_folder_name else None)
            or self._listed_by_title(self._path.name if takes_folder_name else stem)
        )
        listed = self._listed.get(video_id, {})
        channel_id, channel_name = channel_in_name(self._home.name)
        listed_channel_id = listed.get("channel_id") or _only(self._channel_ids)
        label = (self._path if takes_folder_name else self._path / stem).relative_to(self._home)
        return Place(
            self._path,
            stem,
            self._home,
            label.as_posix(),
            video_id,
            listed_channel_id or channel_id,
            None if listed_channel_id else channel_name or None,
            listed.get("title") or named.title,
            named.published_at,
            bool(listed),
        )

    def _read(self, stem: str) -> Named:
        named = read_name(stem, self._known_ids)
        if not self._is_one_video:
            return named
        title = self._named.title if _GENERIC_STEM.fullmatch(stem) else named.title or self._named.title
        return Named(named.video_id or self._named.video_id, title, named.published_at or self._named.published_at)

    def _listed_by_title(self, name: str) -> str | None:
        matches = (self._by_title[key] for key in title_keys(name) if key in self._by_title)
        return _only(next(matches, None))


def _only(values: set[str] | None) -> str | None:
    return min(values) if values and len(values) == 1 else None
