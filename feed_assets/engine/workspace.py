"""One warehouse folder with its settings: what every capability is handed."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from feed_assets.core.errors import FeedError
from feed_assets.core.secrets import load_env_file
from feed_assets.core.settings import Settings, load_settings
from feed_assets.engine.last_settings import PODCASTS_NAME, SETTINGS_NAME, last_settings
from feed_assets.store.database import Store

# One for each warehouse in a process, so that its threads share a connection.
_stores: WeakValueDictionary[Path, Store] = WeakValueDictionary()


@dataclass(frozen=True)
class Workspace:
    root: Path
    config: Path | None = None
    # Settings that one command's options replace.
    overrides: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def locate(cls, warehouse: str | Path | None = None, config: str | Path | None = None) -> "Workspace":
        """Arguments win over FEED_WAREHOUSE and FEED_CONFIG, which win over the current folder.

        With no settings named or at hand, it takes those that the warehouse last ran with.
        """
        load_env_file(Path(".env"))
        root = Path(warehouse or os.environ.get("FEED_WAREHOUSE") or "warehouse").expanduser().resolve()
        if root.is_file():
            raise FeedError(f"{root} is a file. The warehouse is a folder, the one that holds feed.duckdb")
        path = _settings_file(root, config or os.environ.get("FEED_CONFIG"))
        if path:
            load_env_file(path.with_name(".env"))
        return cls(root, path)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.config, self.overrides)

    def check_settings(self) -> None:
        """So that a bad setting is named before anything is written."""
        _ = self.settings

    @cached_property
    def store(self) -> Store:
        return _stores.setdefault(self.root, Store(self.root))


def _settings_file(root: Path, named: str | Path | None) -> Path | None:
    path = Path(named or SETTINGS_NAME).expanduser().resolve()
    if path.is_file():
        return path
    if named:
        raise FeedError(f"The settings file {path} doesn't exist. `feed init` writes one")
    return None if Path(PODCASTS_NAME).is_file() else last_settings(root)
