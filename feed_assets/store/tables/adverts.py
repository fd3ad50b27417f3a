from feed_assets.store.declare import CHANNEL_ID, END_S, START_S, VIDEO_ID, Column, Table

START_CHAR = Column("start_char", "BIGINT", "Where it starts in transcripts.text, in characters from 0")
END_CHAR = Column("end_char", "BIGINT", "Where it ends there")
SPONSOR = Column("sponsor", "VARCHAR", "The first word of the sponsor's name, in lower case; null if unknown")

ADVERT_CANDIDATES = Table(
    "advert_candidates",
    "One row per stretch that looks like an advert in its own episode. `advert_spans` has those that are.",
    ("video_id", "start_char", "found_by"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        START_CHAR,
        END_CHAR,
        SPONSOR,
        Column("found_by", "VARCHAR", "opening, offer or chapter; or address, which counts only if its words recur"),
        Column("script", "VARCHAR", "Its words and those just before, to compare with other episodes"),
    ),
)

ADVERT_SPANS = Table(
    "advert_spans",
    "One row per sponsor read. Search, answers, names and claims leave these out.",
    ("video_id", "start_char"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        START_CHAR,
        END_CHAR,
        START_S,
        END_S,
        SPONSOR,
        Column("evidence", "VARCHAR[]", "What showed it: opening, offer, address, recurrence or chapter"),
        Column("text", "VARCHAR", "What is said"),
    ),
)
