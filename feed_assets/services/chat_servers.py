"""Which of a language model's servers a run uses."""

import threading
from typing import Any

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.log import log
from feed_assets.core.settings.models import Model
from feed_assets.core.settings.prices import OPENAI_URL, SHUTDOWNS
from feed_assets.core.values import now
from feed_assets.services.openai_calls import openai_client
from feed_assets.services.proxies import MODEL_PRICE_SETTINGS, refuse_paid_proxy

_PROBE_TIMEOUT_S = 5


class ChatServers:
    """Each model's server is chosen once, and a failure to find one is remembered too."""

    def __init__(self) -> None:
        self._chosen: dict[tuple[object, ...], tuple[str, Any] | Halt] = {}
        self._choosing = threading.Lock()

    def of(self, model: Model) -> tuple[str, Any]:
        """Its address and a client."""
        key = (model.model, model.api_key_env, model.usd_per_million_input, *model.urls)
        with self._choosing:
            if key not in self._chosen:
                try:
                    self._chosen[key] = first_that_answers(model)
                except Halt as halt:
                    self._chosen[key] = halt
        if isinstance(server := self._chosen[key], Halt):
            raise server
        return server


def first_that_answers(model: Model) -> tuple[str, Any]:
    import openai

    if (shutdown := SHUTDOWNS.get(model.model or "")) and model.urls[0].rstrip("/") == OPENAI_URL:
        if shutdown <= now().date():
            raise Halt(
                FaultKind.MODEL_RETIRED, f"OpenAI shut {model.model} down on {shutdown}; name another in models.model"
            )
        log.warning("OpenAI shuts %s down on %s. Name another in models.model", model.model, shutdown)
    for url in model.urls:
        client = openai_client(url, model.api_key_env, model.timeout_s)
        try:
            if model.fallback_urls:
                client.models.with_raw_response.list(timeout=_PROBE_TIMEOUT_S)
        except (openai.APIConnectionError, openai.InternalServerError):
            continue
        except openai.APIStatusError:
            pass  # It is up, and a real call will say what is wrong.
        if url != model.urls[0]:
            log.warning("%s doesn't answer; using the fallback %s", model.urls[0], url)
        if model.is_assumed_free(url):
            refuse_paid_proxy(client, MODEL_PRICE_SETTINGS)
        return url, client
    raise Halt(FaultKind.OUTAGE, f"none of these servers answers: {', '.join(model.urls)}")
