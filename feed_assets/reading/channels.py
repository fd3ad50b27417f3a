"""Channels, as a reader browses them."""

import re
from collections import Counter

from feed_assets.core.values import Row
from feed_assets.store.session import Session

_CLAIMS_SHOWN = 30


def list_channels(db: Session) -> list[Row]:
    return db.rows(
        """
        select channel_id, name, coalesce(video_count, 0) as video_count,
            coalesce(transcript_count, 0) as transcript_count, newest_on
        from channels
        left join (
            select channel_id, count(*) as video_count, max(published_at)::date as newest_on from videos group by all
        ) using (channel_id)
        left join (select channel_id, count(*) as transcript_count from transcripts group by all) using (channel_id)
        order by transcript_count desc, name, channel_id
        """
    )


def describe_channel(db: Session, channel_id: str, limit: int, offset: int) -> Row:
    (channel,) = db.rows("select channel_id, name, handle from channels where channel_id = $id", id=channel_id)
    states = db.pairs("select video_id, state from transcript_coverage where channel_id = $id", id=channel_id)
    videos = db.rows(
        "select video_id, coalesce(title, video_id) as title, published_at::date as published_on, duration_s, url "
        "from videos where channel_id = $id order by published_at desc, title, video_id limit $most offset $skipped",
        id=channel_id,
        most=limit,
        skipped=offset,
    )
    listing = db.rows(
        "select status, reason from completeness where channel_id = $id and stage = 'catalogue_snapshots'",
        id=channel_id,
    )
    has_claims = db.value("select count(*) from claim_evidence where channel_id = $id", id=channel_id)
    claims = (
        "select claim, status, source, quote, episode_date, video_id, start_s from assertions where channel_id = $id "
        f"order by episode_date desc, confidence desc, claim limit {_CLAIMS_SHOWN}"
    )
    return channel | {
        "video_count": len(states),
        "coverage": dict(Counter(states.values()).most_common()),
        "listing": listing[0] if listing else None,
        "videos": [video | {"state": states[video["video_id"]]} for video in videos],
        "claims": db.rows(claims, id=channel_id) if has_claims else [],
    }


def channels_named_in(db: Session, text: str) -> list[str]:
    aliases = db.rows("from channel_aliases where contains(lower($text), known_as) order by channel_id", text=text)
    named = [row for row in aliases if re.search(rf"(?<!\w){re.escape(row['known_as'])}(?!\w)", text.lower())]
    return list(dict.fromkeys(row["channel_id"] for row in named))
