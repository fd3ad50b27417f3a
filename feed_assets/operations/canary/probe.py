"""Trying one assumption."""

from collections.abc import Callable
from enum import StrEnum, auto

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import redact
from feed_assets.core.values import Row
from feed_assets.sources.faults import SourceFault

_CAUSE_CHARACTERS = 300


class Result(StrEnum):
    OK = auto()
    WARNING = auto()
    FAILED = auto()
    UNTESTED = auto()


class Differs(Exception):
    """The assumption doesn't hold, or can't be tried. The message says what to do."""

    def __init__(self, message: str, result: Result = Result.FAILED) -> None:
        super().__init__(message)
        self.result = result


def probe(
    assumption: str, attempt: Callable[[], str], advice: str, advice_by_kind: dict[FaultKind, str] | None = None
) -> Row:
    """`attempt` returns what it saw. The advice is for an error that it didn't expect."""
    try:
        return finding(assumption, Result.OK, attempt())
    except Differs as difference:
        return finding(assumption, difference.result, str(difference))
    except (SourceFault, Halt) as fault:
        cause, advice = str(fault), (advice_by_kind or {}).get(fault.kind, advice)
    except FeedError as error:
        return finding(assumption, Result.FAILED, str(error))
    except Exception as error:
        cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
    return finding(assumption, Result.FAILED, f"{redact(cause)[:_CAUSE_CHARACTERS].rstrip('.')}. {advice}")


def finding(assumption: str, result: Result, detail: str) -> Row:
    return {"check": assumption, "result": result.value, "detail": detail}


def held(row: Row) -> bool:
    return bool(row["result"] == Result.OK)
