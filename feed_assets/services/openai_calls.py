"""Calls through the `openai` library, to any server that speaks its API."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from feed_assets.core.secrets import required_secret, secret
from feed_assets.engine.run import Run
from feed_assets.services.ledger import Purchase
from feed_assets.services.paid_calls import Service, paid_call, unreadable_reply

if TYPE_CHECKING:
    import openai

R = TypeVar("R")
_KEY_OF_HOST = {"api.openai.com": "OPENAI_API_KEY", "generativelanguage.googleapis.com": "GEMINI_API_KEY"}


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
    service = Service(base_url, model)

    def keep_if_json(reply: R) -> float | None:
        # The library hands over any other content, such as a web page, as text.
        if isinstance(reply, str):
            raise unreadable_reply(service)
        return keep(reply)

    return paid_call(run, service, purchase, call, keep_if_json)


def provider_name(base_url: str, model: str) -> str:
    return f"{urlsplit(base_url).hostname}/{model}"


def bare_model_name(name: str) -> str:
    """Without what Gemini and Ollama add to it in their lists of models."""
    return name.removeprefix("models/").removesuffix(":latest")
