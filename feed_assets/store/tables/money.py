from feed_assets.store.declare import BUDGET_ID, CHANNEL_ID, RUN_ID, Column, Table
from feed_assets.store.tables.progress import STAGE

SPEND = Table(
    "spend",
    "One row per paid call. Until it is settled, its reservation counts against the caps.",
    ("spend_id",),
    (
        Column("spend_id", "VARCHAR", "Identifies the call"),
        Column("provider", "VARCHAR", "Who is paid"),
        STAGE,
        CHANNEL_ID,
        Column("reserved_usd", "DOUBLE", "The most that the call could cost"),
        Column("charged_usd", "DOUBLE", "What it cost; null while that is unknown"),
        Column("reserved_at", "TIMESTAMPTZ", "When the intent was recorded"),
        Column("settled_at", "TIMESTAMPTZ", "When the charge was recorded"),
        BUDGET_ID,
        RUN_ID,
        Column("request_hash", "VARCHAR", "Identifies what was asked, so that lost replies to it can be counted"),
    ),
)

MODEL_REPLIES = Table(
    "model_replies",
    "One row per question put to a model or a search service, so that none is asked twice.",
    ("input_hash",),
    (
        Column("input_hash", "VARCHAR", "A hash of the model, instructions, input and reply format"),
        Column("task", "VARCHAR", "What it was asked for"),
        Column("model", "VARCHAR", "Who answered"),
        CHANNEL_ID,
        Column("video_ids", "VARCHAR[]", "The videos whose words were in the question"),
        Column("outcome", "VARCHAR", "ok, refusal, cut_off, too_long or invalid. An outage is never stored"),
        Column("content", "VARCHAR", "The reply, as given"),
        Column("input_tokens", "BIGINT", "As the server counted"),
        Column("output_tokens", "BIGINT", "As the server counted, with any thinking"),
        Column("token_limit", "BIGINT", "The most output that was allowed"),
        Column("asked_at", "TIMESTAMPTZ", "When"),
    ),
)
