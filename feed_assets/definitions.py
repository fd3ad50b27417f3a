"""The Dagster wiring."""

import dagster as dg

from feed_assets.defs import actions, assets, automation, jobs, specs
from feed_assets.defs.resources import WarehouseResource, located_database

defs = dg.Definitions(
    assets=[*specs.source_specs(), assets.channel_stages],
    jobs=[jobs.update_channel, jobs.weekly_claims, *actions.ACTIONS],
    sensors=[automation.new_channels],
    schedules=[automation.new_uploads, automation.claims_on_monday],
    resources={"warehouse": WarehouseResource(database=located_database())},
    # A process for each step costs seconds. Runs and threads give the parallelism.
    executor=dg.in_process_executor,
)
