"""Calls through the `openai` library: each attempt is on the ledger, and each fault has its own name."""

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import required_secret, secret
from feed_assets.core.values import parse_seconds
from feed_assets.engine.run import Run
from feed_assets.services.ledger import Ledger, NotBilled, Purchase, unanswered_call

if TYPE_CHECKING:
    import openai

R = TypeVar("R")
ATTEMPTS = 3
_LONGEST_WAIT_S = 60
_KEY_OF_HOST = {"api.openai.com": "OPENAI_API_KEY", "generativelanguage.googleapis.com": "GEMINI_API_KEY"}
_BILLING_CODES = ("insufficient_quota", "credit_balance_exhausted", "billing_not_active", "spend_limit_exceeded")


class RequestRejected(Exception):
    """The server won't take this one request, such as one that is too long. Others may do."""


def openai_client(base_url: str, key_name: str | None, timeout_s: float) -> "openai.OpenAI":
    """A key goes only to the server that it was named for."""
    import openai

    key_name = key_name or _KEY_OF_HOST.get(urlsplit(base_url).hostname or "")
    key = required_secret(key_name, base_url) if key_name else None
    if not key and base_url == os.environ.get("OPENAI_BASE_URL"):
        key = secret("OPENAI_API_KEY")
    # The library would retry a call that timed out, and that may be billed twice.
    return openai.OpenAI(base_url=base_url, api_key=key or "none", timeout=timeout_s, max_retries=0)


def billed(
    run: Run, base_url: str, model: str, purchase: Purchase, call: Callable[[], R], keep: Callable[[R], float | None]
) -> R:
    """One call of the `openai` client, through the ledger."""
    return Ledger(run).pay(purchase, lambda: _with_retries(call, base_url, model), keep)


def provider_name(base_url: str, model: str) -> str:
    return f"{urlsplit(base_url).hostname}/{model}"


def _with_retries(call: Callable[[], R], base_url: str, model: str) -> R:
    """Only a call that the server plainly turned down is tried again."""
    import openai

    attempt = 0
    while True:
        attempt += 1
        try:
            reply = call()
        except openai.APIStatusError as error:
            problem = _explained(error, base_url, model)
            if attempt == ATTEMPTS or not isinstance(problem, Halt) or problem.kind is not FaultKind.OUTAGE:
                raise NotBilled(problem) from error
            asked_s = parse_seconds(error.response.headers.get("retry-after"))
            time.sleep(min(_LONGEST_WAIT_S, 0.5 * 2**attempt if asked_s is None else asked_s))
        except (openai.APIError, ValueError) as error:
            raise unanswered_call(error, f"{base_url} gave no answer: {error}") from error
        else:
            if isinstance(reply, str):
                raise Halt(FaultKind.OUTAGE, f"{base_url} did not answer in JSON; check that the address ends in /v1")
            return reply


def _explained(error: "openai.APIStatusError", base_url: str, model: str) -> Exception:
    status, code = error.status_code, str(error.code or error.type or "")
    if status == 402 or code.endswith(_BILLING_CODES):
        return Halt(FaultKind.QUOTA_EXHAUSTED, f"the account at {base_url} is out of credit or quota ({code})")
    if status in (401, 403):
        return Halt(FaultKind.BAD_KEY, f"{base_url} refused the key (HTTP {status})")
    if status in (404, 410) or code == "model_not_found":
        return Halt(FaultKind.MODEL_RETIRED, f"{base_url} has no model {model!r}; if it was retired, name another")
    if status in (408, 409, 429) or status >= 500:
        return Halt(FaultKind.OUTAGE, f"{base_url} is unavailable (HTTP {status})")
    return RequestRejected(f"{base_url} rejected the request: {error.message}")
