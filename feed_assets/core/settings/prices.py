"""What is known of hosted models. Settings can override any price."""

from datetime import date
from ipaddress import ip_address
from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"

# US dollars for a million tokens in, and a million out.
PRICES = {
    "gpt-4.1": (2.0, 8.0),
    "gpt-4.1-mini": (0.4, 1.6),
    "gpt-5.4-mini": (0.75, 4.5),
    "gpt-5.6-luna": (0.2, 1.2),
    "gpt-6-luna": (0.1, 0.5),
    "gemini-3.8-flash": (0.75, 3.75),
    "gemini-3.1-pro-preview": (2.0, 12.0),
    "text-embedding-3-small": (0.02, 0.0),
    "text-embedding-3-large": (0.13, 0.0),
}

SHUTDOWNS = {
    "gpt-4.1-nano": date(2026, 10, 23),
    **dict.fromkeys(("gpt-5", "gpt-5-mini", "gpt-5-nano"), date(2026, 12, 11)),
    **dict.fromkeys(("gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-4o-mini"), date(2027, 1, 14)),
}


def is_own_server(base_url: str) -> bool:
    """On this machine or its private network, where an unlisted model is taken to be free."""
    host = urlsplit(base_url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".localhost"))


def known_price(model: str, base_url: str) -> tuple[float, float] | None:
    return PRICES.get(model) or ((0.0, 0.0) if is_own_server(base_url) else None)
