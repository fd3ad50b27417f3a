"""Dagster stores what an operator typed before any of our code runs, so a private feed's address is taken out again."""

from pathlib import Path

import dagster as dg

from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.erasure.run_history import erase_from_run_history
from feed_assets.sources.connectors import shown_ref


def hide_token(instance: dg.DagsterInstance, typed: str) -> str:
    """Returns the text as it may be shown."""
    shown = shown_ref(typed)
    if shown != typed.strip():
        erase_from_run_history(Path(instance.root_directory), [], Mentions([], [typed.strip()], {}))
    return shown
