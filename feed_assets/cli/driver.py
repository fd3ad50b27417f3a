"""What the commands that write have in common: plan, materialize, report."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import typer

from feed_assets.cli.output import warn
from feed_assets.core.values import Row
from feed_assets.engine.failures import open_failures
from feed_assets.engine.plan import plan_channels, plan_warehouse
from feed_assets.engine.run import Run, running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.dagster_home import abandoned_launches
from feed_assets.sources.registry import Source, channels_of
from feed_assets.stages.catalogue.refresh import channels_that_lost_videos, drop_emptied_channels, refresh

if TYPE_CHECKING:
    from dagster import DagsterInstance

_FAILURES_SHOWN = 10


class Driver:
    """Dagster takes seconds to load, so it is loaded only once there is something for it to do."""

    def __init__(self, run: Run, cleanup: ExitStack) -> None:
        self.run, self._cleanup = run, cleanup

    @cached_property
    def instance(self) -> "DagsterInstance":
        from feed_assets.defs.launch import open_instance

        return self._cleanup.enter_context(open_instance(self.run.workspace))

    def update(self, sources: Sequence[Source], stages: Collection[str], is_full: bool = False) -> list[str]:
        """Look at the sources again, bring their channels up to date, and return those."""
        refresh(self.run, sources, is_full)
        with self.run.store.transaction() as db:
            channel_ids = channels_of(db, sources)
            former = [c for c in channels_that_lost_videos(db) if c not in channel_ids and "lancedb_index" in stages]
        self.update_channels(channel_ids + former, stages)
        drop_emptied_channels(self.run)
        return channel_ids

    def update_channels(self, channel_ids: Sequence[str], stages: Collection[str]) -> None:
        if needed := plan_channels(self.run, channel_ids, stages):
            from feed_assets.defs.launch import materialize_channels

            materialize_channels(self.instance, self.run, needed)

    def update_warehouse(self, stages: Collection[str]) -> None:
        if needed := plan_warehouse(self.run, stages):
            from feed_assets.defs.launch import materialize_warehouse

            materialize_warehouse(self.instance, self.run, needed)

    def failures(self, sources: Sequence[Source] | None, stages: Collection[str]) -> list[Row]:
        with self.run.store.transaction() as db:
            return [failure for failure in open_failures(db, sources) if failure["stage"] in stages]


@contextmanager
def driving(workspace: Workspace, **overrides: Row) -> Iterator[Driver]:
    """`overrides` are the command's options by settings section; those that are None weren't given."""
    given = {name: {k: v for k, v in values.items() if v is not None} for name, values in overrides.items()}
    workspace = replace(workspace, overrides={name: values for name, values in given.items() if values})
    workspace.settings  # noqa: B018 - a bad setting is named before anything is written
    with closing(workspace.store), running(workspace) as run, ExitStack() as cleanup:
        driver = Driver(run, cleanup)
        if abandoned_launches(workspace):
            driver.instance  # noqa: B018 - opening it fails those runs
        yield driver


def conclude(failures: list[Row], is_halted: bool = False) -> None:
    """Name what went wrong, and exit with status 1 if any work failed or was halted."""
    distinct = list(dict.fromkeys((f["is_error"], f["stage"], f["kind"], f["detail"]) for f in failures))
    for is_error, stage, kind, detail in distinct[:_FAILURES_SHOWN]:
        warn(f"{'Failed' if is_error else 'Note'} ({stage}, {kind}): {detail}")
    if len(distinct) > _FAILURES_SHOWN:
        warn(f"There are {len(distinct) - _FAILURES_SHOWN} more: feed sql 'from failures'")
    if is_halted or any(failure["is_error"] for failure in failures):
        raise typer.Exit(1)
