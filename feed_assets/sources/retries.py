"""When a live video is tried again. Each state has its own rule."""

from datetime import datetime, timedelta

from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.values import now
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.sources.faults import SourceFault

# Automatic captions can appear some time after an upload.
RECHECKS = (timedelta(days=1), timedelta(days=7), timedelta(days=30))
RETRIES = (timedelta(0), timedelta(hours=1), timedelta(days=1), timedelta(days=7))
DEFERRAL = timedelta(hours=6)
UNAVAILABLE_RECHECK = timedelta(days=30)


def after(waits: tuple[timedelta, ...], attempts: int) -> datetime | None:
    return now() + waits[attempts] if attempts < len(waits) else None


def deferred(item: Item, why: str = "it is upcoming, live, private or for members only") -> Outcome:
    wait = min(DEFERRAL * 2 ** min(item.attempts, 8), UNAVAILABLE_RECHECK)
    return Outcome(item, state=State.DEFERRED, detail=why, retry_at=now() + wait)


def outcome_of(item: Item, fault: SourceFault) -> Outcome:
    if fault.kind == FaultKind.DEFERRED:
        return deferred(item, fault.detail)
    retry_at: datetime | None
    if fault.kind is FaultKind.BLOCKED:
        state, retry_at = State.BLOCKED, now()
    elif fault.kind is FaultKind.UNAVAILABLE:
        state, retry_at = State.FAILED, now() + UNAVAILABLE_RECHECK
    else:
        state, retry_at = State.FAILED, after(RETRIES, item.attempts) or now() + UNAVAILABLE_RECHECK
    return Outcome(item, state=state, detail=fault.detail, retry_at=retry_at, faults=[Fault(fault.kind, fault.detail)])
