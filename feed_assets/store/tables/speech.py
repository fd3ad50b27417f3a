from feed_assets.store.declare import CHANNEL_ID, END_S, OBSERVATION_ID, START_S, VIDEO_ID, Column, Table
from feed_assets.store.tables.observations import RECEIVED_AT

MODEL = Column("model", "VARCHAR", "The speech model")
HEARD_BY = Column("heard_by", "VARCHAR", "Local or served, the model, and the language that it was told")

SPEECH_TRACKS = Table(
    "speech_tracks",
    "One row per recording that was transcribed to its end, even if no speech was found.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        OBSERVATION_ID,
        RECEIVED_AT,
        MODEL,
        HEARD_BY,
        Column("is_paid", "BOOLEAN", "Whether the server charged for it"),
        Column("language", "VARCHAR", "The language of most of its speech; null if the server names none"),
        Column("speech_s", "DOUBLE", "Seconds of it in which words were heard; null if none were"),
        Column("media_id", "VARCHAR", "For a local file, the observation of the file as it then was"),
    ),
)

SPEECH_PIECES = Table(
    "speech_pieces",
    "One row per stretch of a recording that a model has heard. Work goes on from these after an interruption.",
    ("piece_id", "video_id"),
    (
        Column("piece_id", "VARCHAR", "A hash of the sound, its times and heard_by"),
        VIDEO_ID,
        CHANNEL_ID,
        HEARD_BY,
        START_S,
        END_S,
        Column("work_s", "DOUBLE", "Seconds that one worker took over it"),
        Column("reply", "JSON", "What the model or server gave"),
    ),
)
