from feed_assets.store.declare import CHANNEL_ID, VIDEO_ID, Column, Table

# The clues that are counted for a possible name. Each has a column, such as `sure_count`.
CLUES = {
    "mention": "Mentions in the transcript, title and description",
    "sure": "Those with a capital that is more than the start of a sentence",
    "lower_case": "Times that the same words are written in lower case",
    "speaker": "1 if it labels a speaker",
    "common_noun": "Uses as a common noun, as after 'a' or 'your'",
    "definite": "Uses after 'the'",
    "person": "Uses among words that suggest a person",
    "organization": "Uses among words that suggest an organization",
    "product": "Uses among words that suggest a product",
    "place": "Uses among words that suggest a place",
}

NAME_CANDIDATES = Table(
    "name_candidates",
    "One row per possible name in a video, with the evidence for it. `entities` has those that are accepted.",
    ("video_id", "name_key"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("name_key", "VARCHAR", "As in `entities`"),
        Column("name", "VARCHAR", "Its commonest spelling in the video"),
        Column("spans", "JSON", "Each mention's offset in the transcript's text, and its length"),
        Column("likeness", "JSON", "How far the embedding model finds it like a person, a place, jargon and so on"),
        *(Column(f"{clue}_count", "BIGINT", comment) for clue, comment in CLUES.items()),
    ),
)

NAME_CONTEXTS = Table(
    "name_contexts",
    "One row per transcript: what its names depend on in the rest of its channel, so that runs redo only what changed.",
    ("video_id",),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("context_hash", "VARCHAR", "A hash of the channel's accepted names that matter to this video"),
        Column("evidence_hash", "VARCHAR", "A hash of the channel's evidence when those were judged"),
    ),
)
