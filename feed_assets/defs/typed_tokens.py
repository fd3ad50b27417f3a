"""Dagster stores what an operator typed before any of our code runs, so a private feed's address is taken out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from feed_assets.engine.run import Run
from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.erasure.run_history import erase_from_run_history
from feed_assets.sources.connectors import live_reference, shown_ref
from feed_assets.sources.registry import Source, as_registered


def hide_token(instance: dg.DagsterInstance, typed: str) -> str:
    """Returns the text as it may be shown."""
    shown = shown_ref(typed)
    if shown != typed.strip():
        _erase(instance, typed)
    return shown


@contextmanager
def hiding_if_private(instance: dg.DagsterInstance, run: Run, typed: str) -> Iterator[None]:
    """Some addresses are known to be secret only once their feed has been read."""
    try:
        yield
    finally:
        if reference := live_reference(typed):
            with run.store.transaction() as db:
                (stored,) = as_registered(db, [Source(*reference)])
            if stored.ref != reference.ref:
                _erase(instance, typed)


def _erase(instance: dg.DagsterInstance, typed: str) -> None:
    erase_from_run_history(Path(instance.root_directory), [], Mentions([], [typed.strip()], {}))
