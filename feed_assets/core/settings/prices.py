"""What hosted models cost today, from the dated table in the genai-prices package. Settings can override any price."""

import re
from datetime import UTC, date, datetime, time
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from feed_assets.core.values import now

OPENAI_URL = "https://api.openai.com/v1"
# Writing a prompt into the provider's cache costs this much more than reading it plainly.
CACHE_WRITE_FACTOR = 1.25

SHUTDOWNS = {
    "gpt-4.1-nano": date(2026, 10, 23),
    **dict.fromkeys(("gpt-5", "gpt-5-mini", "gpt-5-nano"), date(2026, 12, 11)),
    **dict.fromkeys(("gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-4o-mini"), date(2027, 1, 14)),
}

# Only their makers run these models, so a server that offers one is a proxy, and the maker bills.
_HOSTED_ONLY = {
    "openai": re.compile(r"(chat)?gpt-\d|o\d|text-embedding-(3|ada)-"),
    "google": re.compile(r"gemini-"),
    "anthropic": re.compile(r"claude-"),
    "x-ai": re.compile(r"grok-"),
    "deepseek": re.compile(r"deepseek-(chat|reasoner)$"),
    "mistral": re.compile(r"\w+tral-(.*-)?latest$|mistral-(medium|embed)"),
    "moonshotai": re.compile(r"moonshot-v|kimi-.*(latest|preview)$"),
    "perplexity": re.compile(r"sonar($|-pro|-reasoning|-deep)"),
    "voyageai": re.compile(r"voyage-"),
    "alibaba": re.compile(r"qwen[\d.]*-(max|plus|turbo|flash)"),
    "aws": re.compile(r"(\w+\.)?(amazon|anthropic)\."),
}
# How proxies name the paid service that they pass a call to, and how Ollama names the models of its cloud.
_ROUTED = re.compile(
    r"(accounts|azure|bedrock|cerebras|deepinfra|fireworks_ai|groq|openrouter|together_ai|vertex_ai)/|.*[:-]cloud$"
)
_SAMPLE_TOKENS = 1000


def is_own_server(base_url: str) -> bool:
    """On this machine or its private network."""
    host = urlsplit(base_url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".localhost"))


def is_hosted(model: str) -> bool:
    """Whether its name shows that someone bills for it, wherever it is reached."""
    return bool(_maker_of(model) or _ROUTED.match(model))


def is_self_hosted(model: str, base_url: str) -> bool:
    """Such a model is taken to be free, unless it is given a price or its server turns out to be a proxy."""
    return is_own_server(base_url) and not is_hosted(model)


def _maker_of(model: str) -> str | None:
    return next((maker for maker, names in _HOSTED_ONLY.items() if names.match(_without_route(model))), None)


def _without_route(model: str) -> str:
    return model.rpartition("/")[2]


def known_price(model: str, base_url: str) -> tuple[float, float] | None:
    """US dollars for a million tokens in, and a million out."""
    if is_self_hosted(model, base_url):
        return 0.0, 0.0
    return listed_price(model, base_url, now().date())


@cache
def listed_price(model: str, base_url: str, day: date) -> tuple[float, float] | None:
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=_SAMPLE_TOKENS, output_tokens=_SAMPLE_TOKENS)
    # Some prices fall at night. Noon has the higher one.
    noon = datetime.combine(day, time(12), UTC)
    try:
        cost = calc_price(usage, model, provider_api_url=base_url, genai_request_timestamp=noon)
    except LookupError:
        if not (maker := _maker_of(model)):
            return None
        try:
            cost = calc_price(usage, _without_route(model), provider_id=maker, genai_request_timestamp=noon)
        except LookupError:
            return None
    samples = 1_000_000 // _SAMPLE_TOKENS
    # The table lists some models without a price.
    return (float(cost.input_price * samples), float(cost.output_price * samples)) if cost.total_price else None
