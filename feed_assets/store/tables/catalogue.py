from feed_assets.store.declare import BUDGET_ID, CHANNEL_ID, OBSERVED_AT, RUN_ID, VIDEO_ID, Column, Table
from feed_assets.store.tables.observations import ORIGIN, VIDEO_FACTS
from feed_assets.store.tables.registry import SOURCE_ID

CHANNELS = Table(
    "channels",
    "One row per channel. Dagster's partitions follow this table.",
    ("channel_id",),
    (
        CHANNEL_ID,
        Column("name", "VARCHAR", "The newest known name"),
        Column("handle", "VARCHAR", "The newest known @handle"),
        Column("first_seen_at", "TIMESTAMPTZ", "When the warehouse first met it"),
    ),
)

VIDEOS = Table(
    "videos",
    "One row per video, with the best known value of each fact. A later null never erases one.",
    ("video_id",),
    (VIDEO_ID, CHANNEL_ID, *VIDEO_FACTS, Column("first_seen_at", "TIMESTAMPTZ", "When the warehouse first met it")),
)

CATALOGUE_SNAPSHOTS = Table(
    "catalogue_snapshots",
    "One row per listing attempt, for each channel that it covered.",
    ("snapshot_id", "channel_id"),
    (
        Column("snapshot_id", "VARCHAR", "Identifies the attempt"),
        CHANNEL_ID,
        SOURCE_ID,
        ORIGIN,
        OBSERVED_AT,
        Column("status", "VARCHAR", "complete only with evidence that the listing is whole"),
        Column("reason", "VARCHAR", "The evidence, or why the listing may be short"),
        Column("video_count", "BIGINT", "Distinct videos listed"),
        Column("stated_count", "BIGINT", "How many the source says there are; null if it doesn't"),
        Column("page_count", "BIGINT", "Pages read from a live source"),
        Column("ended_by", "VARCHAR", "Why a live listing ended; docs/youtube.md lists the values"),
        Column("is_true_top_n", "BOOLEAN", "With top_n: the channel's true top, not just the top of what was seen"),
        BUDGET_ID,
        RUN_ID,
    ),
)
