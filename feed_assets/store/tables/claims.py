from feed_assets.store.declare import CHANNEL_ID, START_S, VIDEO_ID, Column, Table

FINGERPRINT = Column("fingerprint", "VARCHAR", "16 hex digits of the SHA-256 of the normalized source and claim")
VIDEO_IDS = Column("video_ids", "VARCHAR[]", "The episodes that it draws on")
TOPIC_SLUG = Column("topic_slug", "VARCHAR", "The topic's name in lower case, with hyphens")

CLAIM_EVIDENCE = Table(
    "claim_evidence",
    "One row per claim made in an episode, with the words that back it. `assertions` has each claim once.",
    ("video_id", "fingerprint"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        FINGERPRINT,
        Column("claim", "VARCHAR", "The claim, as one sentence"),
        Column("source", "VARCHAR", "The study, report, organization or person behind it"),
        Column("kind", "VARCHAR", "study, quantity, quote or event"),
        Column("confidence", "DOUBLE", "The model's, from 0 to 1"),
        Column("topics", "VARCHAR[]", "The model's terms for what it is about"),
        Column("quote", "VARCHAR", "The transcript's own words"),
        START_S,
        Column("url", "VARCHAR", "A link to the quote"),
        Column("speaker", "VARCHAR", "Who says the quote, where the transcript tells"),
        Column("is_confirmed", "BOOLEAN", "A model ruled that the passage supports it; false if none was asked"),
    ),
)

REJECTED_CLAIMS = Table(
    "rejected_claims",
    "One row per claim that a model offered and that was not kept.",
    ("video_id", "fingerprint"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        FINGERPRINT,
        Column("claim", "VARCHAR", "What was offered"),
        Column("reason", "VARCHAR", "Why it was not kept"),
        Column("reason_code", "VARCHAR", "The same as a code, such as number_not_said; docs/claims.md lists them"),
        Column("quote", "VARCHAR", "The quote that was offered"),
    ),
)

CLAIM_RULINGS = Table(
    "claim_rulings",
    "One row per claim and quote on which a model has ruled, so that it is asked once.",
    ("video_id", "statement_hash"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        Column("statement_hash", "VARCHAR", "A hash of the claim, source and quote, as the model gave them"),
        Column("is_supported", "BOOLEAN", "Whether the passage supports the claim"),
        Column("model", "VARCHAR", "Who ruled"),
    ),
)

CLAIM_WORDINGS = Table(
    "claim_wordings",
    "One row per distinct wording, tied to the claim that it states.",
    ("fingerprint",),
    (
        FINGERPRINT,
        Column("claim_fingerprint", "VARCHAR", "The fingerprint of the claim's first wording"),
        Column("relation", "VARCHAR", "first, repeat, or detail when it adds to the claim and becomes its wording"),
        Column("sequence", "BIGINT", "The order in which wordings were taken in"),
    ),
)

VERIFICATIONS = Table(
    "verifications",
    "One row per wording checked against a web search.",
    ("fingerprint",),
    (
        FINGERPRINT,
        CHANNEL_ID,
        VIDEO_ID,
        Column("verdict", "VARCHAR", "supported, contradicted or not_found"),
        Column("reason", "VARCHAR", "The model's reason"),
        Column("source_urls", "VARCHAR[]", "The search results that the verdict rests on"),
        Column("verified_at", "TIMESTAMPTZ", "When"),
    ),
)

CLAIM_TOPICS = Table(
    "claim_topics",
    "One row per claim in an episode and topic that it belongs to.",
    ("video_id", "fingerprint", "topic_slug"),
    (
        VIDEO_ID,
        CHANNEL_ID,
        FINGERPRINT,
        Column("topic", "VARCHAR", "The page's title, or the term for which no page exists"),
        TOPIC_SLUG,
        Column("page", "VARCHAR", "The curated page's path; null if there is none"),
        Column("matched_by", "VARCHAR", "title, alias or meaning; null with no page"),
    ),
)

LEDGER_PAGES = Table(
    "ledger_pages",
    "One row per episode whose evidence page has been written.",
    ("video_id",),
    (VIDEO_ID, CHANNEL_ID, Column("path", "VARCHAR", "The page")),
)

TRANSCRIPT_PAGES = Table(
    "transcript_pages",
    "One row per episode whose transcript page is in output_dir.",
    ("video_id",),
    (VIDEO_ID, CHANNEL_ID, Column("path", "VARCHAR", "The page, which may be one that the earlier pipeline wrote")),
)

DOSSIERS = Table(
    "dossiers",
    "One row per topic with enough evidence, and how its proposed edit fared.",
    ("topic_slug",),
    (
        TOPIC_SLUG,
        Column("topic", "VARCHAR", "The topic's title"),
        Column("status", "VARCHAR", "candidate_survivor, candidate_rejected or candidate_deferred"),
        Column("reasons", "VARCHAR[]", "Why it was rejected or deferred"),
        Column("proposal_key", "VARCHAR", "A hash of its claims' fingerprints and the target page"),
        VIDEO_IDS,
        Column("path", "VARCHAR", "The dossier's file"),
        Column("dossier", "JSON", "The whole dossier"),
    ),
)

SUBMISSIONS = Table(
    "submissions",
    "One row per proposal handed to the queue, written before it is sent.",
    ("proposal_key",),
    (
        Column("proposal_key", "VARCHAR", "The dossier's key"),
        TOPIC_SLUG,
        Column("status", "VARCHAR", "submitted, no_class, refused, or unclear when no answer came"),
        Column("detail", "VARCHAR", "The queue's id for it, or what stood in the way"),
        Column("submitted_at", "TIMESTAMPTZ", "When"),
    ),
)
