"""The settings file that a warehouse last ran with, so that its caps and models hold from any folder."""

import json
import os
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.files import write_whole

SETTINGS_NAME = "feed.yaml"
PODCASTS_NAME = "podcasts.yaml"


def last_settings(root: Path) -> Path | None:
    """Version 1 kept no record, but its warehouse is usually beside the settings."""
    has_run = (root / "feed.duckdb").exists()
    candidates = _recorded(root) or ([root.with_name(SETTINGS_NAME)] if has_run and root.name else [])
    return next((path for path in candidates if path.is_file()), None)


def record_settings(root: Path, config: Path | None) -> None:
    """Called as a run starts. It refuses to run with the defaults in place of settings that have been lost."""
    recorded = _recorded(root)
    if config is None and Path(PODCASTS_NAME).is_file():
        config = Path(PODCASTS_NAME).resolve()
    if config:
        if recorded != [config, config]:
            places = {"relative": os.path.relpath(config, root), "absolute": str(config)}
            write_whole(_record_path(root), json.dumps(places))
    elif any(path.parent == Path.cwd().resolve() and not path.exists() for path in recorded):
        _record_path(root).unlink(missing_ok=True)  # It was deleted from this very folder.
    elif recorded and not last_settings(root):
        raise FeedError(
            f"This warehouse last ran with the settings in {recorded[-1]}, which is gone. Name them with --config; "
            "an empty file gives the defaults"
        )


def _recorded(root: Path) -> list[Path]:
    """Where the file is if it has moved with the warehouse, and where it was."""
    if not _record_path(root).is_file():
        return []
    places = json.loads(_record_path(root).read_text(encoding="utf-8"))
    return [(root / places["relative"]).resolve(), Path(places["absolute"])]


def _record_path(root: Path) -> Path:
    return root / "private" / "settings_file.json"
