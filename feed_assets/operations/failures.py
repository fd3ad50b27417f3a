"""The open failures that concern some sources."""

from collections.abc import Sequence

from feed_assets.core.faults import NOTICES
from feed_assets.core.values import Row
from feed_assets.sources.registry import Source
from feed_assets.store.session import Session, one_of, under


def open_failures(db: Session, sources: Sequence[Source] | None = None) -> list[Row]:
    """All of them, or those of these sources and of the stages across channels."""
    condition = "true"
    if sources is not None:
        source_ids = [source.source_id for source in sources]
        condition = " or ".join(
            [
                f"channel_id in (select channel_id from source_channels where {one_of('source_id', source_ids)})"
                " and not (stage = 'catalogue_snapshots' and kind = 'unreadable_file')",
                one_of("item_id", source_ids),
                "channel_id is null and stage <> 'catalogue_snapshots'",
                *(under("item_id", source.ref) for source in sources if not source.is_live),
            ]
        )
    # Nothing more is done for a channel that is refused, so its failures can't be mended and needn't be.
    is_refused = "coalesce(channel_id in (select channel_id from current_verdicts where verdict = 'NO_GO'), false)"
    return db.rows(
        "select channel_id, video_id, stage, kind, detail, "
        f"not ({one_of('kind', NOTICES)} or {is_refused}) as is_error "
        f"from failures where {condition} order by is_error desc, stage, item_id"
    )
