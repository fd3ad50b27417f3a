"""The OpenAI-compatible servers: for language models, embeddings and speech."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

import openai

from feed_assets.core.settings import Settings
from feed_assets.core.settings.models import Model, Task
from feed_assets.core.values import Row
from feed_assets.operations.canary.probe import Differs, Result, finding, held, probe
from feed_assets.services.openai_calls import bare_model_name, openai_client
from feed_assets.services.proxies import MODEL_PRICE_SETTINGS, refuse_paid_proxy

_TIMEOUT_S = 10
_KINDS = {"models": "Model", "embedding": "Embedder", "speech": "Transcriber"}
_SCHEMA = {
    "type": "object",
    "properties": {"colour": {"type": "string", "enum": ["vermilion"]}},
    "required": ["colour"],
    "additionalProperties": False,
}


def probe_model_servers(settings: Settings) -> Iterator[Row]:
    chosen = filter(None, map(settings.models.of, get_args(Task)))
    for (name, url), model in {(m.model or "", url): m for m in chosen for url in m.urls}.items():
        yield (offered := _probe_offer(url, name, model.api_key_env, "models"))
        assumption = f"Model {name}: it keeps to a schema, and counts its tokens"
        if any(model.price(url)):
            yield finding(assumption, Result.UNTESTED, "a call isn't free; `feed ask` makes one, under the caps")
        elif held(offered):
            yield probe(assumption, partial(_answers, model, url), "Use a server with structured output")
    for section, served in (("embedding", settings.embedding), ("speech", settings.speech)):
        if served.base_url:
            yield _probe_offer(served.base_url, served.model, served.api_key_env, section)


def _probe_offer(url: str, name: str, key_name: str | None, section: str) -> Row:
    offers = partial(_offers, url, name, key_name, section)
    return probe(
        f"{_KINDS[section]} {name}: {url} offers it", offers, f"Check {section}.base_url, and that the server is up"
    )


def _offers(url: str, name: str, key_name: str | None, section: str) -> str:
    try:
        listed = openai_client(url, key_name, _TIMEOUT_S).models.list()
        offered = {bare_model_name(found.id): found for found in listed}
    except openai.NotFoundError as error:
        raise Differs("it answers, but has no list of models", Result.UNTESTED) from error
    except (openai.AuthenticationError, openai.PermissionDeniedError, openai.BadRequestError) as error:
        advice = f"correct {key_name or 'it'} in .env"
        raise Differs(f"it refused the key (HTTP {error.status_code}); {advice}") from error
    if bare_model_name(name) not in offered:
        some = ", ".join(sorted(offered)[:5])
        raise Differs(f"it doesn't list that model; set {section}.model to one that it does, such as {some}")
    if ends_on := getattr(offered[bare_model_name(name)], "shutdown_date", None):
        raise Differs(f"it shuts down on {ends_on}; name another in {section}.model before then", Result.WARNING)
    return "it is listed"


def _answers(model: Model, url: str) -> str:
    shape: Any = {"type": "json_schema", "json_schema": {"name": "Colour", "schema": _SCHEMA, "strict": True}}
    client = openai_client(url, model.api_key_env, model.timeout_s)
    if model.is_assumed_free(url):
        refuse_paid_proxy(client, MODEL_PRICE_SETTINGS)
    reply = client.chat.completions.create(
        model=model.model or "",
        messages=[{"role": "user", "content": json.dumps({"question": "Name a colour."})}],
        response_format=shape,
        max_tokens=512,
    )
    # The question doesn't name the one colour allowed, so only a server that enforces the schema gives it.
    if "vermilion" not in (reply.choices[0].message.content or ""):
        raise Differs("it ignored the schema, so some replies will be unusable; upgrade the server", Result.WARNING)
    if not reply.usage or not reply.usage.prompt_tokens:
        raise Differs(
            "it counts no tokens, so a prompt that it cuts goes unnoticed; keep models.window_characters small",
            Result.WARNING,
        )
    return f"it read {reply.usage.prompt_tokens} tokens"
