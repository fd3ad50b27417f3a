"""The jobs that materialize assets."""

import dagster as dg

from feed_assets.stages.graph import routine, stages

update_channel = dg.define_asset_job(
    "update_channel", dg.AssetSelection.assets(*routine()), description="Bring channels up to date, as `feed run` does."
)

weekly_claims = dg.define_asset_job(
    "weekly_claims",
    dg.AssetSelection.assets(*(stages().keys() - {"corpus", "submissions"})),
    description="Fetch a podcast's new episodes, extract and verify their claims, and draft dossiers.",
)
