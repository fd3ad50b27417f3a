"""The warehouse's Dagster home, which the CLI and the UI share. Nothing here imports Dagster."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml

from feed_assets.core.files import write_whole
from feed_assets.core.values import Row
from feed_assets.engine.run import Run, live_run_ids
from feed_assets.engine.workspace import Workspace

EVENT_LOG = "feed_assets.defs.event_log", "PooledEventLog"


def instance_settings(home: str) -> Row:
    """The checkout's `dagster.yaml` holds the same, for `warehouse/dagster`."""

    def stored(module: str, name: str, folder: str) -> Row:
        return {"module": module, "class": name, "config": {"base_dir": f"{home}/{folder}"}}

    return {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        # Or each run prints every one of its events in the terminal.
        "python_logs": {"python_log_level": "INFO"},
        "concurrency": {"runs": {"max_concurrent_runs": 3}},
        "run_queue": {"dequeue_interval_seconds": 1},
        "run_storage": stored("dagster._core.storage.runs", "SqliteRunStorage", "history"),
        "event_log_storage": stored(*EVENT_LOG, "history"),
        "schedule_storage": stored("dagster._core.storage.schedules", "SqliteScheduleStorage", "schedules"),
        # Raw output is not kept, since libraries may print what must not be stored.
        "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    }


@contextmanager
def prepared_home(workspace: Workspace) -> Iterator[Path]:
    """Open Dagster's databases inside this. If their creation was cut short, it starts again."""
    home = workspace.root / "dagster"
    being_made, settings_file = workspace.store.private / "making-dagster-home", home / "dagster.yaml"
    with workspace.store.lock("dagster-home"):
        if being_made.exists():
            shutil.rmtree(home, ignore_errors=True)
        if not home.exists():
            being_made.touch()
        text = "# Written by `feed`, which undoes any edit.\n" + yaml.safe_dump(instance_settings(str(home)))
        if not settings_file.exists() or settings_file.read_text(encoding="utf-8") != text:
            write_whole(settings_file, text)
        yield home
        being_made.unlink(missing_ok=True)


def leave_marker(run: Run, dagster_run_id: str) -> Path:
    """If it is still there when `run` has ended, the next command or sensor tick fails the Dagster run."""
    marker = run.store.private / "launched" / dagster_run_id
    write_whole(marker, run.run_id)
    return marker


def abandoned_launches(workspace: Workspace) -> list[Path]:
    """Each is named for a Dagster run, and holds the id of our run that was doing its work and has ended."""
    # Read before the live runs are, so that one which starts meanwhile isn't taken for dead.
    launchers = launches(workspace)
    live = live_run_ids(workspace.store)
    return [marker for marker, launcher in launchers.items() if launcher not in live]


def launches(workspace: Workspace) -> dict[Path, str]:
    launchers = {}
    for marker in (workspace.store.private / "launched").glob("[!.]*"):
        with suppress(FileNotFoundError):
            launchers[marker] = marker.read_text()
    return launchers
