"""What every step that writes to the warehouse is wrapped in."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

import dagster as dg

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.log import log
from feed_assets.core.secrets import redact
from feed_assets.core.signals import ending_as_on_ctrl_c
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.run import Run, running
from feed_assets.operations.dagster_home import leave_marker

Context = dg.AssetExecutionContext | dg.OpExecutionContext


@contextmanager
def operating(context: Context, warehouse: WarehouseResource) -> Iterator[Run]:
    """Bad input or set-up fails the step with its sentence alone."""
    try:
        workspace = warehouse.workspace()
        workspace.check_settings()
        with (
            ending_as_on_ctrl_c(),
            closing(workspace.store),
            running(workspace, budget_id=_budget_id(context.run)) as run,
            logging_to(context),
        ):
            marker = leave_marker(run, context.run.run_id)
            try:
                yield run
            finally:
                marker.unlink(missing_ok=True)
    except (FeedError, Halt) as error:
        raise dg.Failure(redact(str(error)), allow_retries=False) from None


def _budget_id(run: dg.DagsterRun) -> str:
    """A backfill or a tick is one command, with one cap and one listing of each source. A re-execution is another."""
    if run.parent_run_id:
        return run.run_id
    return run.tags.get("dagster/backfill") or run.tags.get("dagster/tick") or run.run_id


@contextmanager
def logging_to(context: Context) -> Iterator[None]:
    class ToRunLog(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            context.log.log(record.levelno, redact(record.getMessage()))

    handler = ToRunLog(logging.INFO)
    log.setLevel(min(log.getEffectiveLevel(), logging.INFO))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
