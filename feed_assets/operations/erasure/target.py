"""What one erasure covers: every id, file and source that a video or a channel has had."""

from dataclasses import dataclass
from pathlib import Path, PurePath

from feed_assets.core.errors import FeedError
from feed_assets.sources.connectors import bare_ref
from feed_assets.sources.files.caption_files import WHOLE_FILE_SOURCES
from feed_assets.sources.files.folders import home_of
from feed_assets.sources.files.tombstones import Mark, Tombstones, version_1_marks
from feed_assets.sources.lookup import find_channel, videos_at
from feed_assets.sources.records import LOCAL_PREFIX
from feed_assets.store.session import Session, one_of

# A restore keeps what was paid for, even where the backup doesn't know the video.
_PAID_BUT_UNKNOWN = """
    select distinct video_id, channel_id from (
        select video_id, channel_id from purchases
        union all select video_id, channel_id from speech_pieces
        union all select video_id, channel_id from speech_tracks
        union all select unnest(video_ids), channel_id from model_replies
    )
    anti join videos using (video_id)
    where video_id is not null and video_id not in (select other_id from video_aliases)
"""


@dataclass(frozen=True)
class Target:
    kind: Mark
    target_id: str
    name: str
    # With their former ids.
    video_ids: list[str]
    # The channels that go whole: the one that was named, and made-up ones that have held nothing else.
    erased_channel_ids: list[str]
    # The channels that lose videos, and stay.
    kept_channel_ids: list[str]
    # The files that hold or describe nothing else, wherever they have been.
    paths: list[str]

    @property
    def of_its_videos(self) -> str:
        """A SQL condition on `video_id`."""
        return one_of("video_id", self.video_ids)

    @property
    def of_its_channels(self) -> str:
        """A SQL condition on `channel_id`, for the channels that go whole."""
        return one_of("channel_id", self.erased_channel_ids)


def find_target(db: Session, text: str) -> Target:
    given_id = _video_at(db, text) or bare_ref(text, "video")
    titles = db.pairs(
        "select video_id, title from videos "
        "where video_id = $id or video_id in (select video_id from video_aliases where other_id = $id)",
        id=given_id,
    )
    if titles:
        video_id = given_id if given_id in titles else min(titles)
        return _target(db, Mark.VIDEO, video_id, titles[video_id] or video_id, [video_id])
    unknown = db.pairs(_PAID_BUT_UNKNOWN)
    if given_id in unknown:
        return _target(db, Mark.VIDEO, given_id, given_id, [given_id])
    if channel_id := find_channel(db, text) or (text if text in unknown.values() else None):
        name = db.value("select name from channels where channel_id = $id", id=channel_id) or channel_id
        video_ids = db.column("select video_id from videos where channel_id = $id", id=channel_id)
        video_ids += [video_id for video_id in unknown if unknown[video_id] == channel_id]
        return _target(db, Mark.CHANNEL, channel_id, name, video_ids)
    # Erasing again finishes an erasure that was interrupted.
    if kind := db.value("select kind from forgotten where forgotten_id = $id", id=given_id):
        return _target(db, Mark(kind), given_id, given_id, [given_id] if kind == Mark.VIDEO else [])
    raise FeedError(f"The warehouse has no channel or video {text!r}")


def _video_at(db: Session, link: str) -> str | None:
    found = videos_at(db, link)
    if len(found) > 1:
        raise FeedError(f"{link!r} could be any of {', '.join(found[:5])}. Give the id")
    return found[0] if found else None


def stored_ids(db: Session) -> set[str]:
    """Of every video and channel that there is anything to erase of."""
    unknown = db.pairs(_PAID_BUT_UNKNOWN)
    known = db.column("select video_id from videos union select channel_id from channels")
    return {*known, *unknown, *unknown.values()}


def _target(db: Session, kind: Mark, target_id: str, name: str, current_ids: list[str]) -> Target:
    other_ids = db.column(
        f"select other_id from video_aliases where {one_of('video_id', current_ids)} "
        "and other_id not in (select video_id from videos)"
    )
    video_ids = sorted({*current_ids, *other_ids, *_left_by_version_1(db)})
    these = one_of("video_id", video_ids)
    held_by = db.column(f"select distinct channel_id from raw_observations where {these} and channel_id is not null")
    in_use = set(db.column(f"select distinct channel_id from videos where not {these}"))
    erased = {c for c in held_by if c.startswith(LOCAL_PREFIX) and c not in in_use and not _is_live(db, c)}
    if kind is Mark.CHANNEL:
        erased.add(target_id)
    kept = set(db.column(f"select channel_id from videos where {these}")) - erased
    paths = _own_paths(db, these) + (_unread_paths(db, target_id) if kind is Mark.CHANNEL else [])
    return Target(kind, target_id, name, video_ids, sorted(erased), sorted(kept), paths)


def _is_live(db: Session, channel_id: str) -> bool:
    return bool(db.value("select count(*) from live_channels where channel_id = $id", id=channel_id))


def _own_paths(db: Session, these: str) -> list[str]:
    """A transcript's place may since have been taken by another video, and an export may describe others too."""
    origins = db.column(
        f"""
        (
            select origin from raw_observations where {these}
            union select origin from video_observations where {these}
            union select path from source_files where {these}
        )
        except select path from source_files where not {these}
        except select origin from video_observations where not {these} and not {one_of("source", WHOLE_FILE_SOURCES)}
        """
    )
    return sorted(origin for origin in origins if origin and Path(origin).is_absolute())


def _unread_paths(db: Session, channel_id: str) -> list[str]:
    """The files in a folder's channel that couldn't be read. Their names may be its titles."""
    folders = db.pairs("select folder, channel_id from folder_channels")
    owners = {Path(folder): owner_id for folder, owner_id in folders.items()}
    unread = db.column("select path from source_files where outcome = 'failed' and video_id is null order by path")
    homes = {path: home_of(Path(path).parent, Path(Path(path).anchor), owners) for path in unread}
    return [path for path, home in homes.items() if owners.get(home) == channel_id]


def _left_by_version_1(db: Session) -> list[str]:
    """It missed the captions that a forgotten video had stored under an earlier id."""
    tombstones = Tombstones(db)
    orphans = db.rows(
        "select video_id, origin from raw_observations anti join videos using (video_id) where kind = 'captions'"
    )
    return [row["video_id"] for row in orphans if tombstones.has(*version_1_marks(PurePath(row["origin"])).values())]
