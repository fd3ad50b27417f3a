"""The rows that outlast a restore: payments, what they bought, what was sent out, erasures, and orders to stop."""

from typing import NamedTuple

from feed_assets.sources.observe import merge_channels, merge_videos
from feed_assets.store.declare import Table
from feed_assets.store.restores import last_change
from feed_assets.store.session import Session
from feed_assets.store.tables.claims import CLAIM_RULINGS, SUBMISSIONS
from feed_assets.store.tables.live import ACTOR_RUNS, API_QUOTA, PREFLIGHT_VERDICTS, PURCHASES, SOURCE_VIDEOS
from feed_assets.store.tables.money import MODEL_REPLIES, SPEND
from feed_assets.store.tables.observations import (
    CAPTION_TRACKS,
    CHANNEL_OBSERVATIONS,
    RAW_OBSERVATIONS,
    VIDEO_OBSERVATIONS,
)
from feed_assets.store.tables.podcasts import EPISODES
from feed_assets.store.tables.readings import MODEL_READINGS
from feed_assets.store.tables.registry import FORGOTTEN
from feed_assets.store.tables.speech import SPEECH_PIECES, SPEECH_TRACKS


class Lasting(NamedTuple):
    table: Table
    # SQL. Of two rows with one key, the one with the greater value stays.
    progress: str = "0"
    condition: str = "true"


# Its source may no longer list such a video, so what describes it lasts too.
_IS_TRANSCRIBED = """
    video_id in (
        select video_id from other.source_videos
        where source_id in (select source_id from sources) and video_id in (
            select video_id from other.speech_tracks union select video_id from other.purchases where result = 'done'
        )
    )
"""
_IS_BOUGHT = f"""
    observation_id in (
        select observation_id from other.raw_observations
        where source = 'speech' or origin in (select actor from other.actor_runs)
            or (kind = 'video' and {_IS_TRANSCRIBED})
    )
"""
LASTING = (
    Lasting(FORGOTTEN),
    Lasting(
        PREFLIGHT_VERDICTS, condition="overridden_by is not null and channel_id in (select channel_id from channels)"
    ),
    Lasting(SPEND, "settled_at is not null"),
    Lasting(ACTOR_RUNS, "list_position(['intended', 'started', 'collected', 'abandoned', 'settled'], state)"),
    Lasting(PURCHASES, "case when result is null then 0 when result = 'missing' then 1 else 2 end"),
    Lasting(API_QUOTA, "units"),
    Lasting(MODEL_REPLIES, "asked_at"),
    Lasting(MODEL_READINGS),
    Lasting(CLAIM_RULINGS),
    Lasting(SUBMISSIONS, "submitted_at"),
    Lasting(SPEECH_PIECES),
    Lasting(SPEECH_TRACKS, "received_at"),
    Lasting(SOURCE_VIDEOS, condition=f"{_IS_TRANSCRIBED} and source_id in (select source_id from sources)"),
    Lasting(EPISODES, condition=_IS_TRANSCRIBED),
    Lasting(RAW_OBSERVATIONS, condition=_IS_BOUGHT),
    Lasting(VIDEO_OBSERVATIONS, condition=_IS_BOUGHT),
    Lasting(CHANNEL_OBSERVATIONS, condition=_IS_BOUGHT),
    Lasting(CAPTION_TRACKS, "received_at", _IS_BOUGHT),
)


def take_lasting_rows(db: Session) -> None:
    """From the database that is attached as `other`, which may be newer or older than this one."""
    for lasting in LASTING:
        _take(db, lasting)
    db.execute("delete from purchases where spend_id in (select spend_id from actor_runs where state = 'abandoned')")
    _keep_removals(db)
    merge_videos(db, set(db.column(f"select video_id from video_observations where {_IS_BOUGHT}")))
    merge_channels(db, set(db.column(f"select channel_id from video_observations where {_IS_BOUGHT}")))


def _keep_removals(db: Session) -> None:
    """Or a schedule would go on spending on a source that was removed after the backup."""
    if last_change(db, "other") >= last_change(db):
        removed = "select source_id from other.sources where not is_active"
        db.execute(f"update sources set is_active = false where source_id in ({removed})")


def _take(db: Session, lasting: Lasting) -> None:
    name = lasting.table.name
    key = ", ".join(f'"{column}"' for column in lasting.table.key)
    same_key = " and ".join(f'ours."{column}" is not distinct from theirs."{column}"' for column in lasting.table.key)
    db.execute(
        f"""
        delete from {name} where rowid in (
            select ours.place
            from (select rowid as place, {key}, {lasting.progress} as progress from {name}) as ours
            join (select {key}, {lasting.progress} as progress from other.{name} where {lasting.condition}) as theirs
                on {same_key}
            where theirs.progress > ours.progress
        );
        insert into {name} by name
        select theirs.* from (from other.{name} where {lasting.condition}) as theirs
        anti join {name} as ours on {same_key}
        """
    )
