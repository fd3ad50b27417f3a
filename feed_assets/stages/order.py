"""The stages' names, in the order of `graph.py`, for `feed status`. Loading the stages would double its time."""

PARTITIONED = (
    "catalogue_snapshots",
    "preflight_verdicts",
    "shorts_metadata",
    "video_details",
    "caption_tracks",
    "speech_tracks",
    "transcripts",
    "advert_candidates",
    "advert_spans",
    "video_documents",
    "channel_documents",
    "relevance",
    "passages",
    "name_candidates",
    "lancedb_index",
    "entities",
    "assertions",
    "verifications",
    "claim_topics",
    "ledger_pages",
    "transcript_pages",
)
ACROSS_CHANNELS = ("related_videos", "vault", "corpus", "round_scorecards", "round_archive", "dossiers", "submissions")
