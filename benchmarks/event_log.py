"""Runs with Dagster's own event log, beside the same with ours. Ours must save a fifth to be kept."""

import sys

from benchmarks.backfill import add_videos
from benchmarks.harness import Bench, feed, measure

_WITH_STOCK_LOG = (
    "from feed_assets.operations import dagster_home; from feed_assets.cli.main import main; "
    "dagster_home.EVENT_LOG = 'dagster._core.storage.event_log', 'SqliteEventLogStorage'; main()"
)


def run(bench: Bench) -> None:
    for count in (10, 100):
        source = bench.folder("channels")
        add_videos(source, range(count), 0)
        stock = measure([sys.executable, "-c", _WITH_STOCK_LOG, "run", source], bench.folder("stock-log"))
        pooled = feed(bench.folder("pooled-log"), "run", source)
        bench.report(
            f"event log/share of a run saved, {count} channels", 1 - pooled.seconds / stock.seconds, at_least=0.2
        )
