"""How each channel stands, and what has been spent."""

from collections.abc import Iterable
from dataclasses import asdict

from feed_assets.core.values import Row
from feed_assets.reading.advice import COMMANDS
from feed_assets.reading.health import (
    ChannelHealth,
    Health,
    channel_health,
    problems_across_channels,
    stray_file_problems,
)
from feed_assets.services.ledger import SPENT_USD, month_spend
from feed_assets.sources.registry import registered
from feed_assets.stages.order import PARTITIONED
from feed_assets.store.session import Session, one_of

# A channel is pending until these have run, however well the earlier stages went.
_NEEDED_STAGES = ("transcripts", "lancedb_index")


def channel_status(db: Session, channel_ids: Iterable[str] | None = None) -> list[Row]:
    these = "true" if channel_ids is None else one_of("channel_id", channel_ids)
    channels = db.rows(
        f"""
        select channel_id, name, coalesce(videos, 0) as videos, coalesce(transcripts, 0) as transcripts,
            coalesce(words, 0)::bigint as words, coalesce(quarantined, 0) as quarantined
        from channels
        left join (select channel_id, count(*) as videos from videos group by all) using (channel_id)
        left join (select channel_id, count(*) as transcripts, sum(word_count) as words from transcripts group by all)
            using (channel_id)
        left join (select channel_id, count(*) as quarantined from quarantine group by all) using (channel_id)
        where {these} order by transcripts desc, name, channel_id
        """
    )
    healths = channel_health(db, [channel["channel_id"] for channel in channels], COMMANDS)
    return [channel | _health_columns(health) for channel, health in zip(channels, healths, strict=True)]


def _health_columns(channel: ChannelHealth) -> Row:
    stages = {name: channel.of(name) for name in PARTITIONED if name in channel.stages or name in _NEEDED_STAGES}
    found = {stage.health for stage in stages.values()}
    return {
        "health": next((health for health in (Health.TROUBLE, Health.PENDING) if health in found), Health.OK),
        "problems": [asdict(problem) for problem in channel.problems()],
        "stages": {
            name: stage.progress._asdict() | {"health": stage.health, "videos": stage.videos}
            for name, stage in stages.items()
        },
    }


def sources_without_channel(db: Session) -> list[Row]:
    """Those that are kept up to date, but have never been listed."""
    return db.rows(
        """
        select sources.ref, coalesce(reason, 'nothing has been listed from it yet') as reason, retry_at
        from sources anti join source_channels using (source_id)
        left join unlisted_sources using (source_id)
        where is_active order by sources.ref
        """
    )


def warehouse_status(db: Session, month_cap_usd: float, channel_id: str | None = None) -> Row:
    """With a channel, all but the spend is about that one and its sources."""
    channel_ids = [channel_id] if channel_id else None
    failures = f"channel_failures where {one_of('channel_id', channel_ids)}" if channel_ids else "failures"
    problems = [] if channel_id else problems_across_channels(db, COMMANDS)
    problems += stray_file_problems(db, registered(db, channel_ids), COMMANDS)
    by_provider = db.pairs(f"select provider, {SPENT_USD} from spend group by all order by all")
    return {
        "channels": channel_status(db, channel_ids),
        "sources_without_channel": [] if channel_id else sources_without_channel(db),
        "problems": [asdict(problem) for problem in problems],
        "failures": db.pairs(f"select kind, count(*) from {failures} group by all order by all"),
        "spend": {
            "month_usd": month_spend(db),
            "month_cap_usd": month_cap_usd,
            "total_usd": sum(by_provider.values()),
            "unsettled_usd": db.value("select coalesce(sum(reserved_usd), 0) from spend where charged_usd is null"),
            "by_provider": by_provider,
        },
    }
