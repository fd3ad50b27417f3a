"""The registered sources, as an operator sees them."""

from feed_assets.core.values import Row
from feed_assets.reading.status import sources_without_channel
from feed_assets.store.session import Session


def source_list(db: Session) -> list[Row]:
    rows = db.rows(
        """
        select ref, if(is_active, 'kept up to date', 'only previewed, or removed') as state, expect,
            nullif(options::text, '{}') as options,
            string_agg(channels.name || ' (' || channel_id || ')', ', ' order by channels.name) as channels
        from sources left join source_channels using (source_id) left join channels using (channel_id)
        group by all order by state, ref
        """
    )
    reasons = {source["ref"]: source["reason"] for source in sources_without_channel(db)}
    return [row | {"no channel yet": reasons.get(row["ref"])} for row in rows]
