"""A backfill of every channel, asked for as the Dagster UI asks, and run by its daemon."""

import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from feed_assets.stages.graph import routine

_LAUNCH = """mutation ($given: LaunchBackfillParams!) {
    launchPartitionBackfill(backfillParams: $given) { ... on LaunchBackfillSuccess { backfillId } }
}"""
_STATUS = "query ($id: String!) { partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } } }"


def time_backfill(folder: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ui = subprocess.Popen(
        [sys.executable, "-m", "feed_assets", "ui", "--port", str(port)], cwd=folder, stderr=subprocess.DEVNULL
    )
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=8), timeout=120)

    def ask(query: str, **variables: object) -> dict:
        (result,) = client.post("/graphql", json={"query": query, "variables": variables}).json()["data"].values()
        return result

    try:
        given = {"assetSelection": [{"path": [name]} for name in routine()], "allPartitions": True}
        backfill_id = ask(_LAUNCH, given=given)["backfillId"]
        started = time.perf_counter()
        while (status := ask(_STATUS, id=backfill_id)["status"]) == "REQUESTED":
            time.sleep(1)
        assert status == "COMPLETED_SUCCESS", status
        return time.perf_counter() - started
    finally:
        ui.send_signal(signal.SIGINT)
        ui.wait()
