"""The entry point: logging, and errors as messages that say what to do next."""

import atexit
import gc
import logging
import os
import sys

from feed_assets.cli import backups, browsing, claims, exports, ingest, searching, serving, sql, status, upkeep  # noqa: F401 - they register commands
from feed_assets.cli.app import app
from feed_assets.cli.output import warn
from feed_assets.core.errors import FeedError, Halt, is_ctrl_c, is_damaged_database, is_disk_full
from feed_assets.core.signals import INTERRUPTED_STATUS, ending_as_on_ctrl_c


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with tqdm.external_write_mode(sys.stderr):
            warn(self.format(record))


def main() -> None:
    # Loading the libraries and parsing make millions of objects and little garbage.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)  # Or Python spends half a second collecting them on its way out.
    # Transcripts come in every script, whatever the locale says.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    is_debugging = bool(os.environ.get("FEED_DEBUG"))
    log = logging.getLogger("feed_assets")
    log.setLevel(logging.DEBUG if is_debugging else logging.INFO)
    log.handlers, log.propagate = [_ToTerminal()], False
    try:
        with ending_as_on_ctrl_c():
            app(prog_name="feed")
    except Exception as error:
        if is_ctrl_c(error):
            sys.exit(INTERRUPTED_STATUS)
        if is_debugging:
            raise
        warn(f"Error: {_explained(error)}")
        sys.exit(2 if isinstance(error, FeedError) else 1)


def _explained(error: Exception) -> str:
    if isinstance(error, FeedError | Halt):
        return str(error)
    if is_disk_full(error):
        return "The disk is full, or can't be written. Nothing committed is lost: free some space and run it again"
    if is_damaged_database(error):
        return "A database file of the warehouse is damaged. `feed restore BACKUP` goes back to a backup"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"{type(error).__name__}: {error}\nTry `feed doctor`, or set FEED_DEBUG=1 to see the traceback"
