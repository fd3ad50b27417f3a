from feed_assets.store.declare import CHANNEL_ID, OBSERVATION_ID, OBSERVED_AT, VIDEO_ID, Column, Table
from feed_assets.store.tables.observations import REPRESENTATION, SCRAPED_AT

TEXT_HASH = Column("text_hash", "VARCHAR", "The SHA-256 of the text")
VARIANT_ID = Column("variant_id", "VARCHAR", "A hash of the name and biography")

VIDEO_DOCUMENTS = Table(
    "video_documents",
    "One row per video with any text of its own. A channel's biography is never part of it.",
    ("video_id",),
    (VIDEO_ID, CHANNEL_ID, Column("text", "VARCHAR", "Title, a newline, then description; scrubbed"), TEXT_HASH),
)

CHANNEL_DOCUMENTS = Table(
    "channel_documents",
    "One row per distinct profile that a channel has shown.",
    ("channel_id", "variant_id"),
    (
        CHANNEL_ID,
        VARIANT_ID,
        Column("name", "VARCHAR", "The name, scrubbed"),
        Column("description", "VARCHAR", "The biography, scrubbed"),
        Column("text", "VARCHAR", "Name, a newline, then biography"),
    ),
)

CHANNEL_SIGHTINGS = Table(
    "channel_sightings",
    "One row per place and time at which a channel document was seen.",
    ("channel_id", "observation_id", "representation"),
    (
        CHANNEL_ID,
        VARIANT_ID,
        OBSERVATION_ID,
        Column("video_id", "VARCHAR", "The video whose row carried the profile, if any"),
        REPRESENTATION,
        OBSERVED_AT,
        SCRAPED_AT,
    ),
)

CORPUS_DOCUMENTS = Table(
    "corpus_documents",
    "One row per distinct video text, or chunk of one, in the training and evaluation corpus.",
    ("text_hash",),
    (
        TEXT_HASH,
        Column("text", "VARCHAR", "The text"),
        Column("token_count", "BIGINT", "Tokens, by the embedding model's tokenizer"),
        Column("split", "VARCHAR", "train, validation or test; null if its sources span several"),
        Column("review_reasons", "VARCHAR[]", "Why it is held out of the corpus; empty if it isn't"),
        Column("video_ids", "VARCHAR[]", "Every video that has this text"),
    ),
)
