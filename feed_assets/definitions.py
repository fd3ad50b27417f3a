"""The Dagster wiring."""

import dagster as dg

from feed_assets.defs import assets, automation, jobs
from feed_assets.defs.resources import WarehouseResource

defs = dg.Definitions(
    assets=[assets.channel_stages, assets.warehouse_stages],
    jobs=[jobs.update_channel, jobs.weekly_claims, jobs.add_source, jobs.override_verdict, jobs.release_video],
    sensors=[automation.new_channels],
    schedules=[automation.new_uploads, automation.claims_on_monday],
    resources={"warehouse": WarehouseResource()},
    # A process for each step costs seconds. Runs and threads give the parallelism.
    executor=dg.in_process_executor,
)
