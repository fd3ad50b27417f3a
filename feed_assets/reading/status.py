"""Completeness and spend."""

from collections.abc import Iterable

from feed_assets.core.values import Row
from feed_assets.services.ledger import SPENT_USD, month_spend
from feed_assets.store.session import Session, grouped, one_of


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
    statuses = grouped(db.rows(f"select * exclude (run_id, updated_at) from completeness where {these}"), "channel_id")
    for channel in channels:
        rows = sorted(statuses[channel["channel_id"]], key=lambda row: row["stage"])
        channel["stages"] = {
            row["stage"]: {k: v for k, v in row.items() if k not in ("stage", "channel_id")} for row in rows
        }
    return channels


def warehouse_status(db: Session, month_cap_usd: float) -> Row:
    by_provider = db.pairs(f"select provider, {SPENT_USD} from spend group by all order by all")
    return {
        "channels": channel_status(db),
        "failures": db.pairs("select kind, count(*) from failures group by all order by all"),
        "spend": {
            "month_usd": month_spend(db),
            "month_cap_usd": month_cap_usd,
            "total_usd": sum(by_provider.values()),
            "unsettled_usd": db.value("select coalesce(sum(reserved_usd), 0) from spend where charged_usd is null"),
            "by_provider": by_provider,
        },
    }
