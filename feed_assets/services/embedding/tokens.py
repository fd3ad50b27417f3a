"""Counting tokens with the model's own tokenizer. Special-token strings count as plain text."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from feed_assets.core.errors import FeedError
from feed_assets.core.log import log
from feed_assets.core.settings.embedding import Embedding
from feed_assets.engine.cost import Job
from feed_assets.services.hub import cached_file, check_reachable

if TYPE_CHECKING:
    from tiktoken import Encoding
    from tokenizers import CompiledTokenizer


_VOCABULARY_TIMEOUT_S = 20
_FRAME_TOKENS = 2
CHARACTERS_A_TOKEN = 4
# A fast talker says this many times as much as the forecast expects.
CEILING_FACTOR = 1.6


def model_file(model: str, *names: str) -> Path:
    """The first of these files that the model has, from its folder, the local cache or Hugging Face."""
    if (folder := Path(model).expanduser()).is_dir():
        if found := [folder / name for name in names if (folder / name).is_file()]:
            return found[0]
        raise FeedError(f"The model folder {folder} has no {names[0]}")
    for name in names:
        if cached := cached_file(model, name):
            return cached

    from huggingface_hub import hf_hub_download

    check_reachable(model, names[0])
    problem: Exception | None = None
    for name in names:
        try:
            return Path(hf_hub_download(model, name))
        except Exception as error:
            problem = error
    raise FeedError(
        f"Can't get {names[0]} of {model} from huggingface.co ({type(problem).__name__}). Check the name "
        "and the connection, or set embedding.model to a folder that holds the model"
    )


@cache
def hub_tokenizer(model: str) -> "CompiledTokenizer":
    from tokenizers import Tokenizer

    return Tokenizer.from_file(model_file(model, "tokenizer.json")).compile()


@cache
def openai_encoding(model: str) -> "Encoding | None":
    """None if the model isn't OpenAI's, or its vocabulary can't be had."""
    import tiktoken

    if not model.startswith(("gpt-", "text-embedding-", "o1", "o3", "o4")):
        return None
    loaded: list[Encoding] = []

    def load() -> None:
        try:
            loaded.append(tiktoken.get_encoding("cl100k_base" if "embedding" in model else "o200k_base"))
        except (OSError, ValueError):
            log.debug("tiktoken's download failed", exc_info=True)

    # tiktoken downloads with no timeout of its own.
    download = threading.Thread(target=load, daemon=True)
    download.start()
    download.join(_VOCABULARY_TIMEOUT_S)
    if not loaded:
        log.warning("tiktoken's vocabulary can't be downloaded, so tokens for %s are overestimated", model)
    return loaded[0] if loaded else None


def count_served_tokens(model: str, text: str) -> int:
    """With tiktoken for OpenAI's models. For others, bytes are a bound that no tokenizer passes."""
    encoding = openai_encoding(model)
    return len(encoding.encode_ordinary(text)) if encoding else len(text.encode())


def token_counter(settings: Embedding) -> Callable[[str], int]:
    if settings.base_url and not settings.tokenizer:
        return lambda text: count_served_tokens(settings.model, text)
    tokenizer = hub_tokenizer(settings.tokenizer or settings.model)
    return lambda text: len(tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None))


def fitting(settings: Embedding, limit: int | None = None) -> Callable[[str], bool]:
    """Tells whether a text fits the model's window, or the given limit."""
    count, most = token_counter(settings), limit or settings.window
    return lambda text: len(text.encode()) + _FRAME_TOKENS <= most or count(text) <= most


def forecast_tokens(job: Job, model: str) -> tuple[float, float]:
    """A transcript's tokens at most, and as expected."""
    if job.text is not None and (encoding := openai_encoding(model)):
        count = len(encoding.encode_ordinary(job.text))
        return count * 1.05, count
    expected = job.characters / CHARACTERS_A_TOKEN
    return expected * CEILING_FACTOR, expected * job.chance
