"""The kinds of fault. Logic tests the kind, and people read the sentence that is stored beside it."""

from enum import StrEnum, auto
from typing import NamedTuple


class FaultKind(StrEnum):
    # Any stage.
    FAILED = auto()
    BAD_SETUP = auto()
    RUN_LIMIT = auto()

    # Local files.
    UNREADABLE_FILE = auto()
    CONFLICT = auto()

    # A live source.
    BLOCKED = auto()
    DEFERRED = auto()
    UNAVAILABLE = auto()
    NOT_FOUND = auto()
    REQUEST_FAILED = auto()
    PARSER_FAILED = auto()
    MISSING_FIELDS = auto()
    # Past a limit of size or place, so it was not fetched.
    OUT_OF_BOUNDS = auto()

    # A listing.
    MISSING_TAB = auto()
    HANDLE_MOVED = auto()
    FORGOTTEN = auto()
    LIMIT_REACHED = auto()
    REPEATED_TOKEN = auto()
    CUT_SHORT = auto()
    COUNT_MISMATCH = auto()
    MAY_BE_SHORT = auto()
    INTERRUPTED = auto()

    # Money and paid services.
    NOT_CLEARED = auto()
    CAP_REACHED = auto()
    QUOTA_EXHAUSTED = auto()
    BAD_KEY = auto()
    OUTAGE = auto()
    MODEL_RETIRED = auto()
    ACTOR_ERROR = auto()
    UNRESOLVED = auto()

    # A model's reply.
    REFUSAL = auto()
    CUT_OFF = auto()
    TOO_LONG = auto()
    INVALID = auto()
    REJECTED = auto()

    # A proposal queue.
    REFUSED = auto()
    UNCLEAR = auto()
    ROUTE_RETIRED = auto()


# Recorded for people to look at. Running again would change nothing, so they don't fail a command.
NOTICES = frozenset(
    {
        FaultKind.CONFLICT,
        FaultKind.UNAVAILABLE,
        FaultKind.RUN_LIMIT,
        FaultKind.REFUSAL,
        FaultKind.HANDLE_MOVED,
        FaultKind.COUNT_MISMATCH,
        FaultKind.FORGOTTEN,
    }
)

# A source whose first listing ends so will never have a channel.
NOTHING_THERE = frozenset({FaultKind.NOT_FOUND, FaultKind.FORGOTTEN})


class Fault(NamedTuple):
    """Becomes a row of `failures`."""

    kind: FaultKind
    detail: str
