from feed_assets.store.declare import CHANNEL_ID, Column, Table

SUMMARIES = Table(
    "summaries",
    "One row per video or channel that a model has summarized.",
    ("subject_id",),
    (
        Column("subject_id", "VARCHAR", "The video's or the channel's id"),
        CHANNEL_ID,
        Column("video_ids", "VARCHAR[]", "The videos that it draws on"),
        Column("input_hash", "VARCHAR", "A hash of those transcripts"),
        Column("model", "VARCHAR", "Who wrote it"),
        Column("text", "VARCHAR", "The statements that passed their checks, with numbered citations"),
        Column("citations", "JSON", "A list of number, video_id, title, start_s, url, text and speaker"),
        Column("dropped_count", "BIGINT", "Statements that failed their checks"),
        Column("written_at", "TIMESTAMPTZ", "When"),
    ),
)
