"""Planned work, in batches of channels that go through their stages together."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from feed_assets.core.concurrency import chunks
from feed_assets.engine.plan import reassess_later_stages
from feed_assets.engine.run import Run, running
from feed_assets.engine.runner import run_in_order
from feed_assets.engine.turns import Report
from feed_assets.stages.graph import stages

# Each holds a lock file open.
_CHANNELS_A_BATCH = 200


@dataclass(frozen=True)
class Batch:
    # None for the stages across channels.
    channel_ids: list[str] | None
    names: Collection[str]


@dataclass(frozen=True)
class Finished:
    """What each stage that ran did, and how long it took."""

    channel_ids: list[str] | None
    reports: dict[str, Report] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


def channel_batches(run: Run, needed: Mapping[str, Collection[str]]) -> list[Batch]:
    """Local channels share a batch. A live one has its own, so that a refusal of it stops no other."""
    with run.store.transaction() as db:
        live = set(db.column("select channel_id from live_channels"))
    local_groups = chunks([channel_id for channel_id in needed if channel_id not in live], _CHANNELS_A_BATCH)
    groups = [*map(list, local_groups), *([channel_id] for channel_id in needed if channel_id in live)]
    return [Batch(group, {name for channel_id in group for name in needed[channel_id]}) for group in groups]


def run_batch(run: Run, batch: Batch, run_id: str | None = None) -> Finished:
    """In a run of its own, which holds the channels' locks and shares the budget of `run`."""
    finished = Finished(batch.channel_ids)
    with running(run.workspace, batch.channel_ids, run_id, run.budget_id, parent=run) as batch_run:
        started = time.monotonic()
        for stage, report in run_in_order(batch_run, stages(), batch.names):
            finished.reports[stage.name] = report
            finished.seconds[stage.name] = time.monotonic() - started
            started = time.monotonic()
        reassess_later_stages(batch_run, stages(), batch.names)
    return finished
