from feed_assets.store.declare import CHANNEL_ID, RUN_ID, VIDEO_ID, Column, Table
from feed_assets.store.tables.registry import SOURCE_ID

SOURCE_VIDEOS = Table(
    "source_videos",
    "One row per live source and video that it has listed. A video that drops out of a listing stays.",
    ("source_id", "video_id"),
    (
        SOURCE_ID,
        VIDEO_ID,
        Column("tab", "VARCHAR", "The tab, or uploads, playlist, video or feed"),
        Column("listed_at", "TIMESTAMPTZ", "When the walk of a YouTube listing that first met it began"),
        Column("listed_position", "BIGINT", "Its place in that walk, which orders videos whose dates are rough"),
        Column("listed_published_at", "TIMESTAMPTZ", "Its date as that walk gave it"),
    ),
)

LISTING_CHECKPOINTS = Table(
    "listing_checkpoints",
    "One row per source and tab: the unbroken stretch of its feed that has been walked.",
    ("source_id", "tab"),
    (
        SOURCE_ID,
        Column("tab", "VARCHAR", "The tab, or uploads"),
        Column("newest_ids", "VARCHAR[]", "The videos at the top of the stretch"),
        Column("resume_token", "VARCHAR", "The page after the stretch; null if it reaches the feed's end"),
        Column("walked_at", "TIMESTAMPTZ", "When the walk from the top began"),
    ),
)

API_QUOTA = Table(
    "api_quota",
    "One row per day on which the YouTube Data API was called.",
    ("day",),
    (Column("day", "DATE", "In Pacific time"), Column("units", "BIGINT", "Quota units used")),
)

PREFLIGHT_VERDICTS = Table(
    "preflight_verdicts",
    "One row per verdict. `current_verdicts` has the one in force.",
    ("channel_id", "decided_at"),
    (
        CHANNEL_ID,
        Column("verdict", "VARCHAR", "GO, NO_GO or REVIEW"),
        Column("reasons", "VARCHAR[]", "Why"),
        Column("evidence", "JSON", "Scores, and the titles that fit best and worst"),
        Column("expect", "VARCHAR", "The text that the channel was checked against"),
        Column("forecast_usd", "DOUBLE", "The ceiling for all paid stages"),
        Column("expected_usd", "DOUBLE", "The likely cost"),
        Column("forecast", "JSON", "Both figures for each paid stage"),
        Column("overridden_by", "VARCHAR", "Who decided; null if the gate did"),
        Column("decided_at", "TIMESTAMPTZ", "When"),
        RUN_ID,
    ),
)

ACTOR_RUNS = Table(
    "actor_runs",
    "One row per intent to start an Apify actor, written before the start is sent.",
    ("spend_id",),
    (
        Column("spend_id", "VARCHAR", "Its row in spend"),
        CHANNEL_ID,
        Column("actor", "VARCHAR", "The actor's name"),
        Column("input", "JSON", "Its input, by which a lost run is found"),
        Column("state", "VARCHAR", "intended, started, collected, settled or abandoned"),
        Column("apify_run_id", "VARCHAR", "Apify's id for the run"),
        Column("status", "VARCHAR", "How Apify says that it ended"),
        Column("intended_at", "TIMESTAMPTZ", "When the intent was recorded"),
        Column("collected_at", "TIMESTAMPTZ", "When its dataset was stored"),
        Column("row_count", "BIGINT", "Rows in its dataset, error rows included"),
        Column("usd_per_item", "DOUBLE", "The price that the run stated, which later runs reserve by"),
    ),
)

PURCHASES = Table(
    "purchases",
    "One row per video, or channel's Shorts, asked of an actor run.",
    ("spend_id", "item_id"),
    (
        Column("spend_id", "VARCHAR", "Its row in spend and actor_runs"),
        Column("item_id", "VARCHAR", "The video's id, or the channel's with its selection"),
        CHANNEL_ID,
        Column("video_id", "VARCHAR", "The video, if it is one"),
        Column("result", "VARCHAR", "done, empty, captionless, error, missing or missing_but_billed; else null"),
        Column("detail", "VARCHAR", "The actor's error, verbatim"),
    ),
)

ROUND_ID = Column("round_id", "VARCHAR", "Identifies one pass through a scope file")

ROUNDS = Table(
    "rounds",
    "One row per pass through a scope file. Launching the file again resumes an unfinished one.",
    ("round_id",),
    (
        ROUND_ID,
        Column("name", "VARCHAR", "The round's name"),
        Column("path", "VARCHAR", "The scope file"),
        Column("sanity_query", "VARCHAR", "What to search for at the end"),
        Column("source_ids", "VARCHAR[]", "The sources in its scope"),
        Column("passed_batches", "VARCHAR[]", "Hashes of the batches that have passed validation"),
        Column("halt_reason", "VARCHAR", "Why it last stopped, if it did"),
        Column("started_at", "TIMESTAMPTZ", "When it was first launched"),
        Column("finished_at", "TIMESTAMPTZ", "When its last batch passed"),
        Column("halting_source_ids", "VARCHAR[]", "Sources that have halted it. One that is then removed stays out"),
    ),
)

ROUND_SCORECARDS = Table(
    "round_scorecards",
    "One row per finished round.",
    ("round_id",),
    (
        ROUND_ID,
        Column("name", "VARCHAR", "The round's name"),
        Column("scoped_count", "BIGINT", "Sources in scope"),
        Column("gated_count", "BIGINT", "Of those, how many were kept out: NO_GO, REVIEW or not found"),
        Column("selected_count", "BIGINT", "Videos selected from the rest"),
        Column("landed_count", "BIGINT", "Videos with a transcript"),
        Column("captionless_count", "BIGINT", "Videos that have no captions"),
        Column("quarantined_count", "BIGINT", "Videos that the lens held in quarantine at the end"),
        Column("spent_usd", "DOUBLE", "Spend on its channels during the round"),
        Column("forecast_usd", "DOUBLE", "The ceiling forecast for its cleared channels"),
        Column("fragment_count", "BIGINT", "LanceDB fragments at the end"),
        Column("sanity_query", "VARCHAR", "The closing search"),
        Column("sanity_hit_count", "BIGINT", "How many hits it had"),
        Column("summary", "VARCHAR", "All of this in words"),
        Column("sanity_match_count", "BIGINT", "How many of the hits have the query's words"),
        Column("sanity_hits", "JSON", "Each hit's video_id, and whether it has those words"),
    ),
)

ROUND_ARCHIVE = Table(
    "round_archive",
    "One row per round whose summary is in Pinecone.",
    ("round_id",),
    (
        ROUND_ID,
        Column("location", "VARCHAR", "The index and namespace"),
        Column("names_erased", "BOOLEAN", "It names what `feed forget` erased, and is yet to be deleted there"),
    ),
)
