from feed_assets.store.declare import CHANNEL_ID, OBSERVATION_ID, VIDEO_ID, Column, Table

MODEL_READINGS = Table(
    "model_readings",
    "One row per transcript and task for which a model has read it all, so that it is read once.",
    ("video_id", "task"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("task", "VARCHAR", "claims, names or relevance"),
        Column("model", "VARCHAR", "Who read it"),
        Column("brief_hash", "VARCHAR", "A hash of the focus or voices; null until a version 1 reading is first used"),
        Column("text_hash", "VARCHAR", "The transcript's. The reading holds while this or the observation is the same"),
        OBSERVATION_ID,
        Column("reply_hashes", "VARCHAR[]", "Its rows of model_replies, one for each window"),
        Column("is_from_version_1", "BOOLEAN", "Its claims are checked by code alone, until `feed claims --confirm`"),
    ),
)

REJECTED_NAMES = Table(
    "rejected_names",
    "One row per name that a model offered for a video and that the transcript doesn't support.",
    ("video_id", "name"),
    (VIDEO_ID, CHANNEL_ID, Column("name", "VARCHAR", "What was offered"), Column("reason", "VARCHAR", "Why not")),
)
