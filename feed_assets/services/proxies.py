"""A server on a private network counts as free, so one that passes calls on to a paid service must be found first."""

from typing import TYPE_CHECKING

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind

if TYPE_CHECKING:
    from openai import OpenAI

MODEL_PRICE_SETTINGS = "models.usd_per_million_input and usd_per_million_output, or those under models.stages"
_TIMEOUT_S = 5
# LiteLLM lists every model as OpenAI's. A server that runs its own models names itself, as `vllm` or `llamacpp`.
_PAID_OWNERS = frozenset(
    """anthropic aws azure bedrock cerebras cohere deepinfra deepseek fireworks gemini google groq mistral mistralai
    moonshot openai openrouter perplexity system together vertex xai""".split()
)


def refuse_paid_proxy(client: "OpenAI", price_settings: str) -> None:
    """Halts if the server's list of models, which is free to read, shows one that is paid for."""
    for listed in _listed_models(client):
        owner = str(listed.get("owned_by")).lower().partition("_")[0]
        if owner in _PAID_OWNERS or listed.get("pricing"):
            raise Halt(
                FaultKind.BAD_SETUP,
                f"{client.base_url} looks like a proxy for a paid service, so nothing was sent to it. "
                f"Set {price_settings}; 0 means that it is free",
            )


def _listed_models(client: "OpenAI") -> list[dict[str, object]]:
    """Empty if the server has no such list. If it is down, the call that follows says so."""
    import openai

    try:
        return [dict(listed) for listed in client.models.list(timeout=_TIMEOUT_S).data]
    except (openai.OpenAIError, AttributeError, TypeError, ValueError):
        return []
