"""The registered sources, as an operator sees them."""

from pathlib import Path

from feed_assets.core.faults import NOTICES
from feed_assets.core.values import Row
from feed_assets.reading.status import sources_without_channel
from feed_assets.store.session import Session, one_of


def source_list(db: Session) -> list[Row]:
    sources = db.rows(
        """
        select source_id, kind, ref, is_active, expect, nullif(options::text, '{}') as options,
            string_agg(channels.name || ' (' || channel_id || ')', ', ' order by channels.name) as channels
        from sources left join source_channels using (source_id) left join channels using (channel_id)
        group by all order by is_active desc, ref
        """
    )
    errors = db.pairs(
        "select item_id, min(detail) from failures "
        f"where stage = 'catalogue_snapshots' and not {one_of('kind', NOTICES)} group by item_id"
    )
    reasons = {source["ref"]: source["reason"] for source in sources_without_channel(db)}
    return [
        {
            "ref": source["ref"],
            "state": _state(source, errors),
            "expect": source["expect"],
            "options": source["options"],
            "channels": source["channels"],
            "no channel yet": reasons.get(source["ref"]),
        }
        for source in sources
    ]


def _state(source: Row, errors: dict[str, str]) -> str:
    """`errors` are by a live source's id, or by a path."""
    if not source["is_active"]:
        return "only previewed, or removed"
    if source["kind"] == "path" and not Path(source["ref"]).exists():
        return "failing: it is no longer there"
    if error := errors.get(source["source_id"]) or errors.get(source["ref"]):
        return f"failing: {error}"
    return "kept up to date"
