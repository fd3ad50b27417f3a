from feed_assets.store.declare import CHANNEL_ID, OBSERVATION_ID, OBSERVED_AT, RUN_ID, VIDEO_ID, Column, Table

SOURCE = Column("source", "VARCHAR", "What produced it, such as yt-dlp, apify or captions")
ORIGIN = Column("origin", "VARCHAR", "The file or address that it came from")
RECEIVED_AT = Column("received_at", "TIMESTAMPTZ", "When the warehouse received it")
REPRESENTATION = Column("representation", "VARCHAR", "Where in the row it stood: topLevel or a nested key")
SCRAPED_AT = Column("scraped_at", "TIMESTAMPTZ", "The time that the source itself states; null if none")

VIDEO_FACTS = (
    Column("title", "VARCHAR", "The title"),
    Column("description", "VARCHAR", "The description, or a listing's snippet of it"),
    Column("url", "VARCHAR", "The video's link; null if none is known"),
    Column("published_at", "TIMESTAMPTZ", "When it was published"),
    Column("is_published_at_approximate", "BOOLEAN", "The time comes from wording such as '2 years ago'"),
    Column("duration_s", "DOUBLE", "Length in seconds"),
    Column("view_count", "BIGINT", "Views; null if unknown"),
    Column("is_view_count_rounded", "BOOLEAN", "The count may come from wording such as '1.2K'"),
    Column("like_count", "BIGINT", "Likes; null if unknown"),
    Column("tab", "VARCHAR", "videos, shorts or streams"),
    Column("live_status", "VARCHAR", "As yt-dlp reports it: is_upcoming, is_live, was_live, not_live"),
    Column("availability", "VARCHAR", "As yt-dlp reports it: public, subscriber_only, private and so on"),
    Column("language", "VARCHAR", "The language spoken"),
    Column("chapters", "JSON", "A list of start_time, end_time and title"),
    Column("platform", "VARCHAR", "Where it is published, such as youtube; files if only a local file tells of it"),
    Column("media_url", "VARCHAR", "The address of its audio or video file; null if it has none"),
    Column("link_template", "VARCHAR", "A link to a moment in it, with {seconds} in place of the time"),
)

RAW_OBSERVATIONS = Table(
    "raw_observations",
    "One row per thing received, whole but for signed links and keys. Never updated.",
    ("observation_id",),
    (
        Column("observation_id", "VARCHAR", "A hash of what was received"),
        CHANNEL_ID,
        VIDEO_ID,
        Column("kind", "VARCHAR", "video, channel, captions, error or status"),
        SOURCE,
        ORIGIN,
        OBSERVED_AT,
        RUN_ID,
        Column("payload", "JSON", "The row as given, or a caption file's text as a JSON string"),
    ),
)

VIDEO_OBSERVATIONS = Table(
    "video_observations",
    "One row per sighting of a video, in common columns. These are also the metric snapshots.",
    ("observation_id", "video_id"),
    (
        OBSERVATION_ID,
        CHANNEL_ID,
        VIDEO_ID,
        SOURCE,
        ORIGIN,
        OBSERVED_AT,
        SCRAPED_AT,
        RECEIVED_AT,
        Column("detail", "BIGINT", "0 from a file name, 1 from a listing, 2 from the video's own record"),
        Column("is_channel_assumed", "BOOLEAN", "The channel is only that of its folder or playlist"),
        *VIDEO_FACTS,
        Column("has_subtitles", "BOOLEAN", "Whether the source says that captions exist"),
        Column("caption_languages", "VARCHAR[]", "The caption languages that the source lists"),
    ),
)

CHANNEL_OBSERVATIONS = Table(
    "channel_observations",
    "One row per sighting of a channel's profile.",
    ("observation_id", "channel_id", "representation"),
    (
        OBSERVATION_ID,
        CHANNEL_ID,
        Column("video_id", "VARCHAR", "The video whose row carried the profile, if any"),
        REPRESENTATION,
        OBSERVED_AT,
        SCRAPED_AT,
        Column("name", "VARCHAR", "The channel's name"),
        Column("handle", "VARCHAR", "Its @handle"),
        Column("description", "VARCHAR", "Its biography"),
    ),
)

CAPTION_TRACKS = Table(
    "caption_tracks",
    "One row per caption track, pointing to the newest text from each origin.",
    ("video_id", "origin", "language", "is_generated"),
    (
        OBSERVATION_ID,
        CHANNEL_ID,
        VIDEO_ID,
        SOURCE,
        ORIGIN,
        RECEIVED_AT,
        Column("format", "VARCHAR", "vtt, srt, json3, md, cues and so on"),
        Column("language", "VARCHAR", "The track's language code; null if unknown"),
        Column("is_generated", "BOOLEAN", "Made by speech recognition; null if the source doesn't say"),
        Column("is_original", "BOOLEAN", "Marked as being in the language spoken"),
        Column("may_be_dub", "BOOLEAN", "Version 1 fetched it, and it may be an automatic dub's; null once checked"),
        Column("payload_path", "VARCHAR[]", "The keys that lead to the track inside the payload"),
    ),
)
