"""Store observations whole, then bring `videos` and `channels` up to date with them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

from feed_assets.core.values import Row, digest, now, to_json
from feed_assets.sources.records import LOCAL_PREFIX, Observation, VideoFacts
from feed_assets.store.session import Json, Session, one_of
from feed_assets.store.tables.catalogue import VIDEOS
from feed_assets.store.tables.observations import (
    CAPTION_TRACKS,
    CHANNEL_OBSERVATIONS,
    RAW_OBSERVATIONS,
    VIDEO_FACTS,
    VIDEO_OBSERVATIONS,
)

# A flag describes the value of the observation that it came with.
_FLAG_OF = {"is_view_count_rounded": "view_count", "is_published_at_approximate": "published_at"}
_NEWEST = "(observed_at, received_at, observation_id)"
_IS_REAL_CHANNEL = f"not starts_with(channel_id, '{LOCAL_PREFIX}')"
_CHANGING_FACTS = frozenset({"view_count", "like_count", "live_status", "availability"})


@dataclass
class Receipt:
    """Ties together the batches of one import."""

    received_at: datetime = field(default_factory=now)
    copies: Counter[tuple[str, str]] = field(default_factory=Counter)


def observe(
    db: Session, run_id: str, observations: Sequence[Observation], receipt: Receipt | None = None
) -> list[Observation]:
    """Store them and return those kept: all but the forgotten. Payloads must be `sanitized` already."""
    forgotten = set(db.column("select forgotten_id from forgotten"))
    kept = [o for o in observations if o.channel_id not in forgotten and o.video_id not in forgotten]
    receipt = receipt or Receipt()
    received_at, copies = receipt.received_at, receipt.copies
    raw: list[Row] = []
    videos: list[Row] = []
    profiles: list[Row] = []
    tracks: list[Row] = []
    for seen in kept:
        payload = Json(to_json(seen.payload))
        content_id = digest(
            seen.source, seen.channel_id, seen.video_id, seen.scraped_at, sha256(payload.encode()).hexdigest()
        )
        # A row that a file repeats is kept each time, so that counts of rows are true.
        copies[seen.origin, content_id] += 1
        copy = copies[seen.origin, content_id]
        ids = {
            "observation_id": content_id if copy == 1 else f"{content_id}-{copy}",
            "channel_id": seen.channel_id,
            "video_id": seen.video_id,
        }
        place = {"source": seen.source, "origin": seen.origin}
        observed_at = seen.scraped_at or received_at
        times = {"observed_at": observed_at, "scraped_at": seen.scraped_at}
        raw.append(ids | place | {"kind": seen.kind, "observed_at": observed_at, "run_id": run_id, "payload": payload})
        if seen.video:
            facts = {name: getattr(seen.video, name) for name in VideoFacts.__slots__}
            videos.append(ids | place | times | facts | {"received_at": received_at})
        profiles += [ids | times | profile._asdict() for profile in seen.profiles]
        tracks += [ids | place | track._asdict() | {"received_at": received_at} for track in seen.tracks]
    db.insert_new(RAW_OBSERVATIONS, raw)
    db.upsert(VIDEO_OBSERVATIONS, videos)
    db.insert_new(CHANNEL_OBSERVATIONS, profiles)
    db.upsert(CAPTION_TRACKS, tracks)
    merge_videos(db, {row["video_id"] for row in videos})
    merge_channels(db, {row["channel_id"] for row in videos + profiles})
    return kept


def merge_videos(db: Session, video_ids: Collection[str]) -> None:
    """Derive these rows of `videos` again. Counts take the newest value; other facts the closest record's."""
    if not video_ids:
        return
    facts = []
    for column in VIDEO_FACTS:
        fact = _FLAG_OF.get(column.name, column.name)
        rank = f"(detail > 0, {_NEWEST})" if fact in _CHANGING_FACTS else f"(detail, {_NEWEST})"
        if fact == "platform":
            rank = f"(url is not null, {rank})"  # The observation that gives the link knows the platform.
        facts.append(f"arg_max_null({column.name}, {rank}) filter ({fact} is not null) as {column.name}")
    db.delete(VIDEOS, "video_id", video_ids)
    db.execute(
        f"""
        insert into videos by name
        select
            video_id,
            arg_max(channel_id, ({_IS_REAL_CHANNEL}, not is_channel_assumed, {_NEWEST})) as channel_id,
            {", ".join(facts)},
            min(received_at) as first_seen_at
        from video_observations
        where {one_of("video_id", video_ids)}
        group by video_id
        """
    )


def merge_channels(db: Session, channel_ids: Collection[str]) -> None:
    if not channel_ids:
        return
    listed = one_of("channel_id", channel_ids)
    db.execute(
        f"""
        insert into channels by name
        select channel_id, channel_id as name, now() as first_seen_at
        from (
            select channel_id from video_observations where {listed}
            union select channel_id from channel_observations where {listed}
        ) anti join channels using (channel_id);

        update channels set name = coalesce(newest.name, newest.handle, channels.name), handle = newest.handle
        from (
            select
                channel_id,
                arg_max(name, (observed_at, observation_id)) as name,
                arg_max(handle, (observed_at, observation_id)) as handle
            from channel_observations where {listed} group by channel_id
        ) as newest
        where channels.channel_id = newest.channel_id
        """
    )
