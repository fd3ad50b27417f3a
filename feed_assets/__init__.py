"""YouTube channels and podcasts as knowledge that people can query."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from feed_assets.core.errors import FeedError
    from feed_assets.reading.warehouse import Warehouse
    from feed_assets.stages.index.hits import Hit

__all__ = ["FeedError", "Hit", "Warehouse"]
_MODULES = {"FeedError": "core.errors", "Hit": "stages.index.hits", "Warehouse": "reading.warehouse"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `feed --help` doesn't wait for NumPy and DuckDB."""
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
