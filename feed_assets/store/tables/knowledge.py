from feed_assets.store.declare import CHANNEL_ID, VIDEO_ID, Column, Table

RELEVANCE = Table(
    "relevance",
    "One row per transcript scored against the lens.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("voices", "VARCHAR[]", "The voices heard in it, strongest first"),
        Column("score", "DOUBLE", "The best strength times weight among those, with the top weight as 1"),
        Column("fidelity", "DOUBLE", "From 0 to 1: how far a real end user is speaking, not a seller or narrator"),
        Column("scorer", "VARCHAR", "embeddings, or the model's name"),
    ),
)

VIDEO_VOICES = Table(
    "video_voices",
    "One row per scored video and voice of the lens.",
    ("video_id", "voice"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("voice", "VARCHAR", "The voice's name"),
        Column("strength", "DOUBLE", "From 0 to 1"),
        Column("weight", "DOUBLE", "The voice's strategic weight"),
    ),
)

ENTITIES = Table(
    "entities",
    "One row per name in a video.",
    ("video_id", "name_key"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("name", "VARCHAR", "Its best spelling"),
        Column("name_key", "VARCHAR", "The same for plain variants: case, dots, hyphens, accents, possessives"),
        Column("kind", "VARCHAR", "person, organization, product, place or concept; rules only guess at it"),
        Column("extractor", "VARCHAR", "rules, learned, vocabulary, settings, or the model's name"),
        Column("surface_forms", "VARCHAR[]", "How the transcript writes it, short forms included"),
        Column("mention_count", "BIGINT", "How often it is said"),
        Column("mention_times_s", "DOUBLE[]", "When, in seconds; empty if the transcript is untimed"),
    ),
)

VIDEO_LINKS = Table(
    "video_links",
    "One row per video and each of its closest others, up to eight. `related_videos` ranks them.",
    ("video_id", "related_video_id"),
    (
        VIDEO_ID,
        Column("related_video_id", "VARCHAR", "The neighbour"),
        Column("score", "DOUBLE", "Similarity, raised by shared names"),
        Column("similarity", "DOUBLE", "The cosine of the two videos' mean vectors"),
        Column("shared_names", "VARCHAR[]", "Uncommon names that both mention"),
    ),
)

VAULT_EXPORTS = Table(
    "vault_exports",
    "One row per vault that runs keep up to date.",
    ("path",),
    (
        Column("path", "VARCHAR", "Its folder"),
        Column("page_count", "BIGINT", "Pages that belong there"),
        Column("kept_pages", "VARCHAR[]", "Pages left alone because a person wrote or edited them"),
    ),
)
