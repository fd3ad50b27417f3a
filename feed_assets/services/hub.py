"""Hugging Face: what is in its cache, and whether it can be reached. Its library retries for minutes when it can't."""

import time
from pathlib import Path

from feed_assets.core.errors import FeedError

_TIMEOUT_S = 8
# Each stage that needs a model asks, and one answer does for all of a run's.
_ANSWER_HOLDS_S = 60
_unreachable_at: dict[str, float] = {}


def cached_file(model: str, name: str) -> Path | None:
    """With no request. The library's download calls make one even when they are told to stay offline."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        path = try_to_load_from_cache(model, name)
    except HFValidationError:
        return None
    return Path(path) if isinstance(path, str) else None


def check_reachable(model: str, name: str) -> None:
    """Raises `FeedError` if nothing answers. Any answer will do, even that there is no such file."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    endpoint = constants.ENDPOINT
    if endpoint not in _unreachable_at or time.monotonic() - _unreachable_at[endpoint] > _ANSWER_HOLDS_S:
        try:
            get_hf_file_metadata(hf_hub_url(model, name), timeout=_TIMEOUT_S)
            return
        except (HfHubHTTPError, HFValidationError):
            return
        except Exception:  # The errors of the library's HTTP client, which changes between its versions.
            _unreachable_at[endpoint] = time.monotonic()
    raise FeedError(
        f"{endpoint} can't be reached, and the first run downloads its models from there. "
        "Connect and run again, or copy ~/.cache/huggingface from a machine that has them"
    )
