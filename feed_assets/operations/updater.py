"""What the operations that write have in common: plan the work, have it run, and clean up."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from feed_assets.core.values import Row
from feed_assets.engine.plan import plan_channels, plan_warehouse, reassess_later_stages
from feed_assets.engine.run import Run, running
from feed_assets.engine.runner import run_in_order
from feed_assets.engine.stage import Stage
from feed_assets.engine.turns import Report
from feed_assets.operations.failures import open_failures
from feed_assets.sources.registry import Source, channels_of
from feed_assets.stages.catalogue.refresh import channels_that_lost_videos, drop_emptied_channels, refresh
from feed_assets.stages.graph import stages


class Executor(Protocol):
    """Runs planned stages. The CLI's records them in Dagster, and `DirectExecutor` only runs them."""

    def run_channels(self, run: Run, needed: Mapping[str, Collection[str]]) -> None:
        """`needed` has the names of the stages to run, by channel."""

    def run_warehouse(self, run: Run, names: Collection[str]) -> None: ...


class DirectExecutor:
    """For follow-up work inside a Dagster run, which can't launch another."""

    def run_channels(self, run: Run, needed: Mapping[str, Collection[str]]) -> None:
        for channel_id, names in needed.items():
            with running(run.workspace, [channel_id], budget_id=run.budget_id) as channel_run:
                list(run_stages(channel_run, names))

    def run_warehouse(self, run: Run, names: Collection[str]) -> None:
        list(run_stages(run, names))


def run_stages(run: Run, names: Collection[str]) -> Iterator[tuple[Stage, Report]]:
    yield from run_in_order(run, stages(), names)
    reassess_later_stages(run, stages(), names)


@dataclass(frozen=True)
class Updater:
    """Its run holds no channel's lock, so that the executor's runs can take them."""

    run: Run
    executor: Executor = field(default_factory=DirectExecutor)

    def update(self, sources: Sequence[Source], names: Collection[str], is_full: bool = False) -> list[str]:
        """Look at the sources again, bring their channels up to date, and return those."""
        refresh(self.run, sources, is_full)
        with self.run.store.transaction() as db:
            channel_ids = channels_of(db, sources)
        self.update_channels(channel_ids, names)
        self.clean_up(names)
        return channel_ids

    def update_channels(self, channel_ids: Sequence[str], names: Collection[str]) -> None:
        if needed := plan_channels(self.run, stages(), channel_ids, names):
            self.executor.run_channels(self.run, needed)

    def update_warehouse(self, names: Collection[str]) -> None:
        if needed := plan_warehouse(self.run, stages(), names):
            self.executor.run_warehouse(self.run, needed)

    def clean_up(self, names: Collection[str]) -> None:
        """Drop what channels hold of videos that have moved to another, and then the channels left empty."""
        with self.run.store.transaction() as db:
            former = channels_that_lost_videos(db)
        if former and "lancedb_index" in names:
            self.update_channels(former, names)
        drop_emptied_channels(self.run)

    def failures(self, sources: Sequence[Source] | None, names: Collection[str]) -> list[Row]:
        with self.run.store.transaction() as db:
            return [failure for failure in open_failures(db, sources) if failure["stage"] in names]
