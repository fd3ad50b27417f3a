"""Correcting colours that have gone out of date with no Dagster run, as when a stage is switched off."""

from collections import defaultdict
from enum import Enum

import dagster as dg

from feed_assets.defs.event_log import withdraw_materializations, withdraw_plans
from feed_assets.defs.partitions import CHANNELS, sync_partitions
from feed_assets.engine.difference import Difference
from feed_assets.engine.stage import Reason
from feed_assets.engine.workspace import Workspace
from feed_assets.reading.advice import JOBS
from feed_assets.reading.health import Health, StageHealth, channel_health
from feed_assets.stages.graph import stages


def correct_colours(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Take back each green or red that the stage's health no longer bears out."""
    keys = sync_partitions(instance, workspace)
    with workspace.store.transaction() as db:
        channels = channel_health(db, list(keys), JOBS)
        idle = [
            name
            for name, stage in stages().items()
            if not stage.is_partitioned and not Difference(stage, workspace).count_items(db).by_state
        ]
    not_green: dict[str, list[str | None]] = defaultdict(list, {name: [None] for name in idle})
    not_red: dict[str, list[str | None]] = defaultdict(list, {name: [None] for name in idle})
    for name in (name for name, stage in stages().items() if stage.is_partitioned):
        colours = instance.get_status_by_partition(dg.AssetKey(name), list(keys.values()), CHANNELS) or {}
        for channel in channels:
            key, own = keys[channel.channel_id], channel.of(name)
            if not _is_outdated(colours.get(key), own):
                continue
            not_red[name].append(key)
            if own.health is not Health.OK:
                not_green[name].append(key)
            metadata = {"status": own.progress.status.value, "reason": own.progress.reason}
            instance.report_runless_asset_event(dg.AssetObservation(name, partition=key, metadata=metadata))
    withdraw_materializations(instance, not_green)
    withdraw_plans(instance, None, not_red)


def _is_outdated(colour: Enum | None, stage: StageHealth) -> bool:
    if colour is None or stage.progress.reason_code is Reason.RUNNING:
        return False
    is_wrongly_green = colour.name == "MATERIALIZED" and stage.health is not Health.OK
    is_wrongly_red = colour.name == "FAILED" and stage.health is not Health.TROUBLE
    return is_wrongly_green or is_wrongly_red
