"""The one billing path for services that answer at once: each attempt is on the ledger, and each fault has a kind."""

import re
import socket
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from feed_assets.core.concurrency import seen_through
from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import redact
from feed_assets.core.values import parse_seconds
from feed_assets.core.waiting import waiting_for
from feed_assets.engine.run import Run
from feed_assets.services.ledger import Ledger, NotBilled, Purchase

R = TypeVar("R")
ATTEMPTS = 3
_LONGEST_WAIT_S = 60
_MOST_LOST_REPLIES = 2
_BILLING_CODES = re.compile("insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit_exceeded")
# Gemini says these with a 400, which otherwise concerns one request.
_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _]key", re.I)
_BAD_SETUP = re.compile("FAILED_PRECONDITION")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too many tokens|input token count|prompt is too long", re.I)
# A gateway sends these when it gives up on a server that may still finish the work, and bill it.
_MAY_HAVE_WORKED = (502, 504, 520, 524)


class Service(NamedTuple):
    """Who is called, as messages name it."""

    address: str
    model: str | None = None


class RequestRejected(Exception):
    """This one request can't be made, though others may. `kind` is too_long, rejected or unclear."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


def paid_call(
    run: Run, service: Service, purchase: Purchase, call: Callable[[], R], keep: Callable[[R], float | None]
) -> R:
    """One call of a client library that doesn't retry by itself. `keep` is as in `Ledger.pay`."""
    ledger = Ledger(run)
    if purchase.ceiling_usd and ledger.lost_reply_count(purchase) >= _MOST_LOST_REPLIES:
        detail = f"the reply from {service.address} was lost twice, and may have been billed; --retry asks again"
        raise RequestRejected(FaultKind.UNCLEAR, detail)

    def pay() -> R:
        with waiting_for(f"{service.model} at {service.address}" if service.model else service.address):
            return ledger.pay(purchase, lambda: _with_retries(call, service), keep)

    return seen_through(pay) if purchase.ceiling_usd else pay()


def unreadable_reply(service: Service) -> Halt:
    return Halt(
        FaultKind.OUTAGE,
        f"{service.address} sent a reply that isn't its API's; check the address, which for most models ends in /v1",
    )


def _with_retries(call: Callable[[], R], service: Service) -> R:
    """Only a call that the server plainly turned down is tried again."""
    attempt = 0
    while True:
        attempt += 1
        try:
            return call()
        except Exception as error:
            response = getattr(error, "response", None)
            if response is None or response.is_success:
                raise _without_answer(error, service) from error
            problem = _explained(response, service)
            if response.status_code in _MAY_HAVE_WORKED:
                raise problem from error
            if attempt == ATTEMPTS or problem.kind is not FaultKind.OUTAGE:
                raise NotBilled(problem) from error
            asked_s = parse_seconds(response.headers.get("retry-after"))
            time.sleep(min(_LONGEST_WAIT_S, 0.5 * 2**attempt if asked_s is None else asked_s))


def _without_answer(error: Exception, service: Service) -> Exception:
    """Such a call is surely unbilled only if it never connected."""
    if any(map(_is_failure_to_connect, _causes(error))):
        return NotBilled(Halt(FaultKind.OUTAGE, f"{service.address} gave no answer: it can't be reached"))
    if isinstance(error, ValueError | TypeError | AttributeError | KeyError):
        return unreadable_reply(service)
    return Halt(FaultKind.OUTAGE, f"{service.address} gave no answer: {error}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _is_failure_to_connect(error: BaseException) -> bool:
    # The clients wrap different HTTP libraries, which name these two alike.
    is_named_so = type(error).__name__ in ("ConnectError", "ConnectTimeout")
    return is_named_so or isinstance(error, ConnectionRefusedError | socket.gaierror)


def _explained(response: Any, service: Service) -> Halt | RequestRejected:
    status, address = response.status_code, service.address
    said = " ".join(response.text.split())
    if status == 402 or _BILLING_CODES.search(said):
        return Halt(FaultKind.QUOTA_EXHAUSTED, f"the account at {address} is out of credit or quota (HTTP {status})")
    if status in (401, 403) or _BAD_KEY.search(said):
        return Halt(FaultKind.BAD_KEY, f"{address} refused the key (HTTP {status})")
    if service.model and (status in (404, 410) or "model_not_found" in said):
        return Halt(
            FaultKind.MODEL_RETIRED, f"{address} has no model {service.model!r}; if it was retired, name another"
        )
    if status in (408, 409, 429) or status >= 500:
        return Halt(FaultKind.OUTAGE, f"{address} is unavailable (HTTP {status})")
    # Redacted before it is cut, which could leave part of a key.
    detail = f"{address} rejected the request (HTTP {status}): {redact(said)[:500]}"
    if status not in (400, 413, 422) or _BAD_SETUP.search(said):
        return Halt(FaultKind.BAD_SETUP, detail)
    return RequestRejected(
        FaultKind.TOO_LONG if status == 413 or _TOO_LONG.search(said) else FaultKind.REJECTED, detail
    )
