"""The figures and reasons that the UI shows beside a result."""

from collections import Counter
from typing import Any

import dagster as dg

from feed_assets.engine.stage import Stage
from feed_assets.operations.batches import Finished
from feed_assets.reading.health import ChannelHealth, Health
from feed_assets.store.session import Session, one_of

Metadata = dict[str, Any]


def channel_facts(db: Session, stage: Stage, channels: list[ChannelHealth], finished: Finished) -> dict[str, Metadata]:
    """What the UI shows of each channel's partition, by its id."""
    table, report = stage.tables[0], finished.reports.get(stage.name)
    common = stage_facts(db, stage, finished) | {"all channels": _all_channels(db, stage)}
    these = one_of("channel_id", [channel.channel_id for channel in channels])
    rows = (
        db.pairs(f"select channel_id, count(*) from {table.name} where {these} group by all")
        if table.has("channel_id")
        else None
    )
    facts = {}
    for channel in channels:
        own = channel.of(stage.name)
        metadata: Metadata = {"status": own.progress.status.value, "reason": own.progress.reason}
        if own.problem:
            metadata["next step"] = own.problem.next_step
        if videos := own.videos or (own.problem and own.problem.videos):
            metadata["videos without a result"] = dg.MetadataValue.text("; ".join(videos))
        if own.health is not Health.IDLE:
            counts = report.counts[channel.channel_id] if report else Counter(unchanged=own.progress.done_count)
            metadata |= stage.facts(db, channel.channel_id) | {
                name: counts[name] for name in ("new", "unchanged", "failed")
            }
            if rows is not None:
                metadata["dagster/partition_row_count"] = rows.get(channel.channel_id, 0)
            metadata |= common
        facts[channel.channel_id] = metadata
    return facts


def stage_facts(db: Session, stage: Stage, finished: Finished) -> Metadata:
    return {
        "dagster/row_count": db.value(f"select count(*) from {stage.tables[0].name}"),
        "seconds": round(finished.seconds.get(stage.name, 0.0), 3),
    }


def _all_channels(db: Session, stage: Stage) -> str:
    """The asset's page shows its latest event, which would otherwise speak of one channel only."""
    return db.value(
        """
        select concat(sum(done_count), ' of ', sum(total_count), ' ', $unit, ' in ', count(*), ' channels')
        from completeness where stage = $stage and total_count > 0
        """,
        stage=stage.name,
        unit=stage.unit,
    )
