"""What a chat server's token counts say: the cost of a reply, and whether the whole prompt was read."""

from typing import Any, NamedTuple

from feed_assets.core.settings.prices import CACHE_WRITE_FACTOR, is_hosted, is_own_server, is_self_hosted

# The contexts that local servers are run with, and how close to one a prompt that was cut to fit it comes.
_USUAL_CONTEXTS = (2048, 4096, 8192, 16384, 32768)
_CONTEXT_MARGIN = 4


class Usage(NamedTuple):
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int = 0

    def cost_usd(self, price_in: float, price_out: float) -> float:
        surcharge = (CACHE_WRITE_FACTOR - 1) * self.cache_write_tokens
        return price_in * (self.input_tokens + surcharge) + price_out * self.output_tokens


def usage_of(reply: Any) -> Usage | None:
    """None if the server didn't count. The reply is then taken to have cost all that was reserved."""
    counts = reply.usage
    if not (input_tokens := _count(counts, "prompt_tokens")):
        return None
    # Gemini bills thinking as output, but shows it only in the total.
    output_tokens = max(_count(counts, "completion_tokens"), _count(counts, "total_tokens") - input_tokens)
    cache_write_tokens = _count(getattr(counts, "prompt_tokens_details", None), "cache_write_tokens")
    return Usage(input_tokens, output_tokens, cache_write_tokens) if output_tokens else None


def ceiling_usd(request: str, output_tokens: int, price_in: float, price_out: float) -> float:
    """Bytes bound tokens, so this can't fall short."""
    most = len(request.encode())
    return Usage(most, output_tokens, cache_write_tokens=most).cost_usd(price_in, price_out)


def reply_limit(model: str, base_url: str, tokens: int) -> dict[str, int]:
    """Ollama reads only the older name, which OpenAI's newer models refuse."""
    if is_self_hosted(model, base_url):
        return {"max_completion_tokens": tokens, "max_tokens": tokens}
    return {"max_completion_tokens": tokens}


def was_prompt_cut(base_url: str, model: str, question: str, usage: Usage) -> bool:
    """Ollama cuts a prompt to its context without an error. The hosted models refuse one instead."""
    if is_hosted(model):
        return False
    # No tokenizer makes fewer tokens than there are words.
    has_too_few = usage.input_tokens < len(question.split())
    fills_context = any(abs(usage.input_tokens - size) <= _CONTEXT_MARGIN for size in _USUAL_CONTEXTS)
    return has_too_few or (fills_context and is_own_server(base_url))


def _count(counts: Any, name: str) -> int:
    value = getattr(counts, name, None)
    return value if isinstance(value, int) and value > 0 else 0
