"""What the operations that write have in common: plan the work, have it run, and clean up."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from feed_assets.core.values import Row
from feed_assets.engine.plan import plan_channels, plan_warehouse
from feed_assets.engine.run import Run
from feed_assets.operations.batches import Batch, Finished, channel_batches, run_batch
from feed_assets.operations.failures import open_failures
from feed_assets.operations.requests import clear_requests
from feed_assets.sources.registry import Source, channels_of, registered
from feed_assets.stages.catalogue.refresh import channels_that_lost_videos, drop_emptied_channels, refresh
from feed_assets.stages.graph import routine, stages
from feed_assets.stages.index.head_start import embed_files_as_they_are_read


class Executor(Protocol):
    """Runs planned stages. The CLI's records them in Dagster, and `DirectExecutor` only runs them."""

    def execute(self, run: Run, batch: Batch) -> None: ...


class DirectExecutor:
    """For follow-up work inside a Dagster run, which can't launch another."""

    def execute(self, run: Run, batch: Batch) -> None:
        run_batch(run, batch)


@dataclass(frozen=True)
class Updater:
    """Its run holds no channel's lock, so that the executor's runs can take them."""

    run: Run
    executor: Executor = field(default_factory=DirectExecutor)

    def update(self, sources: Sequence[Source], names: Collection[str], is_full: bool = False) -> list[str]:
        """Look at the sources again, bring their channels up to date, and return those."""
        _refresh(self.run, sources, names, is_full)
        with self.run.store.transaction() as db:
            channel_ids = channels_of(db, sources)
        self.update_channels(channel_ids, names)
        self.clean_up(names)
        return channel_ids

    def update_channels(self, channel_ids: Sequence[str], names: Collection[str]) -> None:
        for batch in channel_batches(self.run, plan_channels(self.run, stages(), channel_ids, names)):
            self.executor.execute(self.run, batch)

    def update_warehouse(self, names: Collection[str]) -> None:
        if needed := plan_warehouse(self.run, stages(), names):
            self.executor.execute(self.run, Batch(None, needed))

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


def update_in_batches(run: Run, channel_ids: Sequence[str], names: Collection[str], run_id: str) -> Iterator[Finished]:
    """What `feed run` does, for channels that were picked in the UI. Those with nothing to do come first."""
    if routine().issubset(names):
        clear_requests(run, channel_ids)
    if channel_ids:
        with run.store.transaction() as db:
            sources = registered(db, channel_ids) if "catalogue_snapshots" in names else []
        _refresh(run, sources, names)
        needed = plan_channels(run, stages(), channel_ids, names)
        yield Finished([channel_id for channel_id in channel_ids if channel_id not in needed])
        for batch in channel_batches(run, needed):
            yield run_batch(run, batch, run_id)
        Updater(run).clean_up(names)
    across_channels = plan_warehouse(run, stages(), names)
    yield run_batch(run, Batch(None, across_channels), run_id) if across_channels else Finished(None)


def _refresh(run: Run, sources: Sequence[Source], names: Collection[str], is_full: bool = False) -> None:
    if "lancedb_index" in names:
        embed_files_as_they_are_read(run)
    refresh(run, sources, is_full)
