"""The ways in which work stops. Each message names the cause and, where it can, what to do next."""

import errno

from feed_assets.core.faults import FaultKind


class FeedError(Exception):
    """Bad usage, input or set-up. Commands print the message and exit with status 2."""


class NotInWarehouse(FeedError):
    """No video or channel has this id, link or name."""


class Halt(Exception):
    """A stage can't go on for now: a cap, an outage, a block. What is left waits for the next run."""

    def __init__(self, kind: FaultKind, reason: str) -> None:
        super().__init__(kind, reason)
        self.kind = kind
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


def is_disk_full(error: BaseException) -> bool:
    """DuckDB, LanceDB and SQLite each say it in their own way."""
    wordings = ("No space left on device", "disk is full", "Disk quota exceeded", "File too large", "disk I/O error")
    return getattr(error, "errno", None) == errno.ENOSPC or any(words in str(error) for words in wordings)


def is_ctrl_c(error: BaseException) -> bool:
    """DuckDB swallows the interruption of a query, or of reading a table of ours, and raises an error of its own."""
    if isinstance(error, RuntimeError):
        return str(error) == "Query interrupted"
    return str(error).rstrip().endswith(("failed: KeyboardInterrupt:", "failed: DagsterExecutionInterruptedError:"))


def is_damaged_database(error: BaseException) -> bool:
    """DuckDB's words for a bad block, a bad header and a file that is cut short."""
    wordings = ("Corrupt database file", "not a valid DuckDB database file", "Could not read enough bytes from file")
    return any(words in str(error) for words in wordings)
