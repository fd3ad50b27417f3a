"""An existing `podcasts.yaml`, as the settings that it stands for. Keys that mean nothing here are ignored."""

import os
import re
from pathlib import Path
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.claims import Podcast
from feed_assets.core.settings.prices import is_hosted
from feed_assets.core.values import Row

_LIMITS = (
    "max_assertions_per_episode",
    "min_confidence",
    "quality_threshold",
    "max_episodes_per_run",
    "backlog_batch_size",
)


def as_settings(document: Any, path: Path) -> Row:
    try:
        podcasts = [_expanded(_podcast(entry), path) for entry in document["podcasts"] or ()]
        given = document.get("settings") or {}
        loom = _expanded(_only(given, ("loom_url", "loom_fallback_urls", "loom_model")), path)
    except (KeyError, TypeError, AttributeError) as error:
        raise FeedError(f"{path} needs a list named podcasts, each with a channel and a focus") from error
    channels = [Podcast.from_values(podcast, path) for podcast in podcasts]
    values: Row = {"claims": {"channels": channels, **_only(given, _LIMITS)}}
    if loom.get("loom_url"):
        model = {"base_url": loom["loom_url"], "model": loom.get("loom_model")}
        model["fallback_urls"] = loom.get("loom_fallback_urls")
        if not is_hosted(str(model["model"])):  # No key is sent to it, so it can't bill.
            model |= {"usd_per_million_input": 0, "usd_per_million_output": 0}
        values["models"] = {"stages": dict.fromkeys(("claims", "verify", "draft", "judge"), model)}
    return values


def _podcast(entry: Row) -> Row:
    # Later files call the curated folder `pages_dir`.
    renamed = {"ontology_dir": entry["pages_dir"]} if "pages_dir" in entry else {}
    return _only(entry | renamed, Podcast.model_fields)


def _only(values: Row, keys: Any) -> Row:
    return {key: value for key, value in values.items() if key in keys}


def _expanded(value: Any, path: Path) -> Any:
    def variable(found: re.Match[str]) -> str:
        if (text := os.environ.get(found[1]) or found[2]) is None:
            raise FeedError(f"{path} uses ${{{found[1]}}}, which is not set")
        return text

    if isinstance(value, dict):
        return {key: _expanded(item, path) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, path) for item in value]
    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", variable, value) if isinstance(value, str) else value
