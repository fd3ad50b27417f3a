"""Runs with Dagster's own event log, beside the same with ours. Ours must save a fifth to be kept."""

import sys
from pathlib import Path

from benchmarks.backfill import add_videos
from benchmarks.harness import Bench, feed, measure

_WITH_STOCK_LOG = (
    "from feed_assets.operations import dagster_home; from feed_assets.cli.main import main; "
    "dagster_home.EVENT_LOG = 'dagster._core.storage.event_log', 'SqliteEventLogStorage'; main()"
)


def run(bench: Bench) -> None:
    ten_channels = bench.folder("ten-channels")
    add_videos(ten_channels, range(10), 0)
    sources = {"the sample": Path(__file__).parents[1] / "examples" / "sample", "ten channels": ten_channels}
    for label, source in sources.items():
        stock = measure([sys.executable, "-c", _WITH_STOCK_LOG, "run", source], bench.folder("stock-log"))
        pooled = feed(bench.folder("pooled-log"), "run", source)
        bench.report(f"event log/share of a run saved, {label} (target 0.2)", 1 - pooled.seconds / stock.seconds)
