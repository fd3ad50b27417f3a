"""A channel of five hours' allowance, against the YouTube stand-in with a shortened hour."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import Bench
from benchmarks.live import prepared
from feed_assets import FeedError, Warehouse
from feed_assets_tests.stand_ins.youtube import YouTube

VIDEOS, VIDEOS_AN_HOUR, HOUR_S = 50, 10, 20


def run(bench: Bench) -> None:
    with YouTube() as youtube:
        youtube.add("Crumb", [f"Loaf {number}" for number in range(VIDEOS)])
        youtube.allowance, youtube.hour_s = VIDEOS_AN_HOUR, HOUR_S
        limits = {"requests_per_second": 10, "videos_per_hour": VIDEOS_AN_HOUR, "hour_s": HOUR_S}
        folder, environment = prepared(bench, youtube, **limits)
        command, options = [sys.executable, "-m", "feed_assets"], {"cwd": folder, "env": os.environ | environment}
        preview = subprocess.check_output([*command, "preflight", "@crumb", "--json"], **options)
        expected_s = json.loads(preview)[0]["fetching_s"]
        started, searchable_s = time.monotonic(), None
        with subprocess.Popen([*command, "run", "@crumb"], **options) as process:
            while process.poll() is None:
                time.sleep(1)
                if searchable_s is None and _is_searchable(folder):
                    searchable_s = time.monotonic() - started
        total_s = time.monotonic() - started
    transcripts = Warehouse(folder / "warehouse").sql("select count(*) from transcripts").item()
    bench.report("pace/transcripts from one command", transcripts, at_least=VIDEOS)
    bench.report("pace/refusals", youtube.refused_count, at_most=0)
    bench.report("pace/time taken over preflight's expected time", total_s / expected_s)
    bench.report("pace/share of the run before a first hit", (searchable_s or total_s) / total_s, at_most=0.25)


def _is_searchable(folder: Path) -> bool:
    with suppress(FeedError):
        return bool(Warehouse(folder / "warehouse").search("today we talk", mode="keyword"))
    return False
