from feed_assets.store.declare import CHANNEL_ID, RUN_ID, Table

UPDATE_REQUESTS = Table(
    "update_requests",
    "One row per channel that a job in the UI has changed, until its update starts.",
    ("channel_id",),
    (CHANNEL_ID, RUN_ID),
)
