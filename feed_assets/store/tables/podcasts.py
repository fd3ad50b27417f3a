from feed_assets.store.declare import CHANNEL_ID, VIDEO_ID, Column, Table
from feed_assets.store.tables.registry import SOURCE_ID

FEED_STATES = Table(
    "feed_states",
    "One row per podcast source: where its feed is now, and what the last look at it found.",
    ("source_id",),
    (
        SOURCE_ID,
        CHANNEL_ID,
        Column("address", "VARCHAR", "The feed's address after any moves, with its token hidden"),
        Column("is_local", "BOOLEAN", "It is on a private or loopback address, so it may name others"),
        Column("etag", "VARCHAR", "For the next conditional request; null if the last listing fell short"),
        Column("last_modified", "VARCHAR", "Likewise"),
        Column("content_hash", "VARCHAR", "A hash of its first page; null if the last listing fell short"),
        Column("reader_version", "BIGINT", "The version of the reader; a newer one reads the feed again"),
        Column("evidence", "VARCHAR", "What shows that every episode is listed; null if nothing does"),
        Column("show_keys", "VARCHAR[]", "Hashes of the show's podcast:guid and of each address that it has had"),
    ),
)

EPISODES = Table(
    "episodes",
    "One row per podcast episode, with what its feed says beyond the columns of `videos`.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("source_id", "VARCHAR", "The feed that last described it"),
        Column("season", "BIGINT", "Its season, if it states one"),
        Column("number", "BIGINT", "Its episode number, if it states one"),
        Column("page_url", "VARCHAR", "Its web page"),
        Column("people", "JSON", "Hosts and guests: a list of name and role"),
        Column("transcripts", "JSON", "The publisher's transcripts: a list of url, type and language; null if none"),
        Column("chapters_url", "VARCHAR", "The publisher's chapters file"),
        Column("entry_hash", "VARCHAR", "A hash of its entry in the feed"),
        Column("episode_keys", "VARCHAR[]", "Hashes of its guid, audio, title and date, by which it is recognised"),
    ),
)
