from feed_assets.store.declare import CHANNEL_ID, RUN_ID, VIDEO_ID, Column, Table

STAGE = Column("stage", "VARCHAR", "The asset's name")
ITEM_ID = Column("item_id", "VARCHAR", "What the stage works on: a video, unless it says otherwise")
UPDATED_AT = Column("updated_at", "TIMESTAMPTZ", "When the row last changed")

SCHEMA_VERSION = Table(
    "schema_version",
    "One row: the warehouse's format.",
    ("version",),
    (
        Column("version", "BIGINT", "The number of the last migration"),
        Column("declarations_hash", "VARCHAR", "Tells when views and comments need writing again"),
    ),
)

WORK = Table(
    "work",
    "One row per stage and item that has been tried. What is missing here, or out of date, is to do.",
    ("stage", "item_id"),
    (
        STAGE,
        ITEM_ID,
        CHANNEL_ID,
        VIDEO_ID,
        Column("input_hash", "VARCHAR", "A hash of the input, the settings that matter and the version"),
        Column("state", "VARCHAR", "done, empty, captionless, skipped, deferred, blocked or failed"),
        Column("detail", "VARCHAR", "Why, unless it is simply done"),
        Column("attempts", "BIGINT", "Tries on this input"),
        Column("retry_at", "TIMESTAMPTZ", "When to try again; null for only when the input changes"),
        UPDATED_AT,
    ),
)

COMPLETENESS = Table(
    "completeness",
    "One row per channel and stage: how much of it is done.",
    ("channel_id", "stage"),
    (
        CHANNEL_ID,
        STAGE,
        Column("status", "VARCHAR", "not_started, in_progress, complete, partial or blocked"),
        Column("reason", "VARCHAR", "The evidence for complete, or what is missing"),
        Column("done_count", "BIGINT", "Items that are settled"),
        Column("total_count", "BIGINT", "Items known"),
        RUN_ID,
        UPDATED_AT,
        Column("reason_code", "VARCHAR", "The reason as a code, such as all_done, work_left or input_blocked"),
    ),
)

FAILURES = Table(
    "failures",
    "One row per open failure. It goes when the item next succeeds.",
    ("stage", "item_id", "kind", "detail"),
    (
        CHANNEL_ID,
        VIDEO_ID,
        STAGE,
        ITEM_ID,
        Column("kind", "VARCHAR", "The sort of fault, such as unreadable_file, conflict or blocked"),
        Column("detail", "VARCHAR", "What failed, and the cause"),
        Column("failed_at", "TIMESTAMPTZ", "When it last happened"),
        RUN_ID,
    ),
)
