"""How commands run operations: in this process, recorded in the history that the UI shows."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from feed_assets.core.values import Row
from feed_assets.engine.run import Run, running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.batches import Batch
from feed_assets.operations.dagster_home import abandoned_launches
from feed_assets.operations.updater import Updater

if TYPE_CHECKING:
    from dagster import DagsterInstance


class DagsterExecutor:
    """Dagster is loaded only once there is something for it to do."""

    def __init__(self, workspace: Workspace, cleanup: ExitStack) -> None:
        self._workspace, self._cleanup = workspace, cleanup
        self._instance: DagsterInstance | None = None

    def open(self) -> "DagsterInstance":
        from feed_assets.defs.launch import open_instance

        if self._instance is None:
            self._instance = self._cleanup.enter_context(open_instance(self._workspace))
        return self._instance

    def execute(self, run: Run, batch: Batch) -> None:
        from feed_assets.defs.launch import materialize

        materialize(self.open(), run, batch)


@contextmanager
def updating(workspace: Workspace, **overrides: Row) -> Iterator[Updater]:
    """`overrides` are the command's options by settings section; those that are None weren't given."""
    given = {name: {k: v for k, v in values.items() if v is not None} for name, values in overrides.items()}
    workspace = replace(workspace, overrides={name: values for name, values in given.items() if values})
    workspace.check_settings()
    with closing(workspace.store), running(workspace) as run, ExitStack() as cleanup:
        executor = DagsterExecutor(workspace, cleanup)
        if abandoned_launches(workspace):
            executor.open()  # Opening it fails those runs.
        yield Updater(run, executor)
