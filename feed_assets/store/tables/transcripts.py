from feed_assets.store.declare import CHANNEL_ID, END_S, OBSERVATION_ID, START_S, VIDEO_ID, Column, Table
from feed_assets.store.tables.observations import ORIGIN, SOURCE

POSITION = Column("position", "BIGINT", "Its place in the video, from 0")

TRANSCRIPTS = Table(
    "transcripts",
    "One row per video with a transcript.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("language", "VARCHAR", "The track's language code; null if unknown"),
        Column("is_generated", "BOOLEAN", "Made by speech recognition"),
        Column("is_timed", "BOOLEAN", "Whether its segments have times"),
        Column("is_cased", "BOOLEAN", "Whether it is written in sentences, with capitals that can be trusted"),
        Column("word_count", "BIGINT", "Words, split at white space"),
        Column("content_hash", "VARCHAR", "A hash of the segments' text and times"),
        Column("text_hash", "VARCHAR", "A hash of the text alone"),
        Column("reader_version", "BIGINT", "The version of the readers that made it; null for the first"),
        Column(
            "uncorrected_text_hash",
            "VARCHAR",
            "Its `text_hash` before we or its publisher corrected it, so that nothing is bought again; else null",
        ),
        SOURCE,
        ORIGIN,
        OBSERVATION_ID,
        Column("text", "VARCHAR", "The segments' text, joined with single spaces"),
    ),
)

TRANSCRIPT_SEGMENTS = Table(
    "transcript_segments",
    "One row per cue, with the repeats of rolling captions removed.",
    ("video_id", "position"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        POSITION,
        START_S,
        END_S,
        Column("speaker", "VARCHAR", "Who speaks, where the transcript says"),
        Column("text", "VARCHAR", "What is said"),
    ),
)

PASSAGES = Table(
    "passages",
    "One row per stretch of a transcript that search can return.",
    ("video_id", "position"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        POSITION,
        START_S,
        END_S,
        Column("text", "VARCHAR", "What is said"),
        Column("speaker", "VARCHAR", "Who says most of it, where the transcript says"),
        Column("is_advert", "BOOLEAN", "Whether it is in a sponsor read"),
    ),
)

QUARANTINE = Table(
    "quarantine",
    "One row per video that is kept, but left out of search by default, and of later paid stages.",
    ("video_id",),
    (VIDEO_ID, CHANNEL_ID, Column("reason", "VARCHAR", "Why it is held")),
)

RELEASES = Table(
    "releases",
    "One row per video that a person has released from quarantine for good.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("reason", "VARCHAR", "Why, if they said"),
        Column("released_by", "VARCHAR", "Who decided"),
        Column("released_at", "TIMESTAMPTZ", "When"),
    ),
)

INDEXED_VIDEOS = Table(
    "indexed_videos",
    "One row per video in the LanceDB index.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("row_count", "BIGINT", "Its rows there: passages and its document"),
        Column("vector", "BLOB", "The mean of its vectors, as 16-bit floats"),
    ),
)
