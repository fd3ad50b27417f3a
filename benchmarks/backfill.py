"""Backfills, asked for as the Dagster UI asks and run by its daemon, beside the same work from the CLI."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from benchmarks.harness import Bench, feed
from feed_assets.stages.graph import routine
from feed_assets_tests.samples import write_video
from feed_assets_tests.stand_ins.models import ModelServer

_LAUNCH = """mutation ($given: LaunchBackfillParams!) {
    launchPartitionBackfill(backfillParams: $given) { ... on LaunchBackfillSuccess { backfillId } }
}"""
_STATUS = "query ($id: String!) { partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } } }"
# By the number of channels.
_UNCHANGED_TARGETS_S = {10: 15, 100: 45}
_VIDEOS_A_CHANNEL = 5


def run(bench: Bench) -> None:
    with ModelServer() as server:
        for count, target_s in _UNCHANGED_TARGETS_S.items():
            folder, name = bench.folder(f"backfill-{count}"), f"backfill/{count} channels"
            (folder / "feed.yaml").write_text(json.dumps({"embedding": {"base_url": server.base_url, "model": "any"}}))
            for video in range(_VIDEOS_A_CHANNEL):
                add_videos(folder, range(count), video)
            build_s = feed(folder, "run", "archive").seconds
            bench.report(f"{name}, nothing changed, s", time_backfill(folder), at_most=target_s)

            add_videos(folder, range(0, count, 2), _VIDEOS_A_CHANNEL)
            shutil.copytree(folder / "warehouse", folder / "copy")
            cli_s = feed(folder, "run", "--warehouse", "copy").seconds
            bench.report(f"{name}, a file added to half, feed run over the build", cli_s / build_s, at_most=1)
            bench.report(f"{name}, a file added to half, s", time_backfill(folder), at_most=1.3 * cli_s + 10)


def add_videos(folder: Path, channels: range, video: int) -> None:
    for channel in channels:
        lines = [f"In part {line} of talk {video}, we cross valley {channel} by the old road." for line in range(200)]
        video_id, channel_id = f"c{channel:04}v{video:05}", f"UC{channel:022}"
        write_video(folder / "archive" / str(channel), video_id, f"Talk {video}", lines, channel_id)


def time_backfill(folder: Path) -> float:
    """Of every channel, from the click until the UI says that it has succeeded."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "feed_assets", "ui", "--port", str(port)]
    ui = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=9), timeout=120)

    def ask(query: str, **variables: object) -> dict:
        (result,) = client.post("/graphql", json={"query": query, "variables": variables}).json()["data"].values()
        return result

    try:
        ask("{ version }")
        started = time.perf_counter()
        given = {"assetSelection": [{"path": [name]} for name in routine()], "allPartitions": True}
        backfill_id = ask(_LAUNCH, given=given)["backfillId"]
        while (status := ask(_STATUS, id=backfill_id)["status"]) == "REQUESTED":
            time.sleep(0.5)
        assert status == "COMPLETED_SUCCESS", status
        return time.perf_counter() - started
    finally:
        ui.send_signal(signal.SIGINT)
        ui.wait()
