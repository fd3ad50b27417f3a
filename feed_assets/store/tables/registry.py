from feed_assets.store.declare import CHANNEL_ID, VIDEO_ID, Column, Table

SOURCE_ID = Column("source_id", "VARCHAR", "A hash of the source's kind and reference")

SOURCES = Table(
    "sources",
    "One row per registered source: a path, channel, playlist or video.",
    ("source_id",),
    (
        SOURCE_ID,
        Column("kind", "VARCHAR", "path for local files; any other kind is fetched live"),
        Column("ref", "VARCHAR", "The absolute path, handle or id"),
        Column("name", "VARCHAR", "The name that a scope file gave it"),
        Column("expect", "VARCHAR", "What the channel should publish, for the gate"),
        Column("options", "JSON", "Selection policy and filters"),
        Column("is_active", "BOOLEAN", "Kept up to date; false if it was only preflighted, or was removed"),
        Column("added_at", "TIMESTAMPTZ", "When it was first registered"),
        Column("platform", "VARCHAR", "The connector that reads it, such as files or youtube"),
    ),
)

SOURCE_CHANNELS = Table(
    "source_channels",
    "One row per source and channel that it resolved to.",
    ("source_id", "channel_id"),
    (SOURCE_ID, CHANNEL_ID),
)

SOURCE_FILES = Table(
    "source_files",
    "One row per file in a local source, and how it ended. An unchanged one isn't read again.",
    ("path",),
    (
        Column("path", "VARCHAR", "The file's absolute path, or a hash where its name was erased"),
        Column("stamp", "VARCHAR", "Its size and change times when it was read"),
        Column("channel_id", "VARCHAR", "Its channel, if it has just one"),
        Column("video_id", "VARCHAR", "Its video, if it has just one"),
        Column("row_count", "BIGINT", "Rows in a listing or export"),
        Column("error_row_count", "BIGINT", "Rows with an error or errorCode"),
        Column("status_row_count", "BIGINT", "Other rows that describe no video or channel"),
        Column("outcome", "VARCHAR", "read, passed_over or failed"),
        Column("reason_code", "VARCHAR", "Why it was passed over, such as other_kind, notes or forgotten"),
        Column("reason", "VARCHAR", "Why it was passed over, or failed, in words"),
        Column("words_hash", "VARCHAR", "A hash of a transcript's words, or of a recording"),
        Column("reader_version", "BIGINT", "The version of the readers; a newer one reads the file again"),
    ),
)

VIDEO_WORDS = Table(
    "video_words",
    "One row per wording that a local video has had, by which its file is recognised after a move.",
    ("video_id", "words_hash"),
    (VIDEO_ID, Column("words_hash", "VARCHAR", "A hash of the words alone, whatever the format")),
)

VIDEO_ALIASES = Table(
    "video_aliases",
    "One row per other id of a video, such as the made-up one that it had before a listing gave its real one.",
    ("other_id",),
    (
        Column("other_id", "VARCHAR", "The other id"),
        VIDEO_ID,
        Column("is_stated", "BOOLEAN", "Its files state this id, but it keeps the one that it was first stored under"),
    ),
)

FOLDER_CHANNELS = Table(
    "folder_channels",
    "One row per folder that stands in for a channel, so that two folders with one name stay apart.",
    ("folder",),
    (Column("folder", "VARCHAR", "The folder's absolute path"), CHANNEL_ID),
)

FORGOTTEN = Table(
    "forgotten",
    "One row per mark that an erased channel or video has left. Runs don't take these in again.",
    ("forgotten_id",),
    (
        Column("forgotten_id", "VARCHAR", "The channel's or video's id, or a hash of its words, place or name"),
        Column("kind", "VARCHAR", "channel or video for an id; words, place, folder, name or file for a hash"),
        Column("forgotten_at", "TIMESTAMPTZ", "When it was erased"),
    ),
)
