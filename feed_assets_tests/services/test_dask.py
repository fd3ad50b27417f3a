import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

from feed_assets.engine.workspace import Workspace
from feed_assets.store.lance import LanceIndex
from feed_assets_tests.samples import write_video
from feed_assets_tests.spoken import write_recording


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster():
    port = free_port()
    address, quiet = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    commands = [
        ["dask_scheduler", "--port", str(port)],
        *[["dask_worker", address, "--nthreads", "1", "--no-nanny"]] * 2,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", f"distributed.cli.{name}", *rest, *quiet], stderr=subprocess.DEVNULL)
        for name, *rest in commands
    ]
    with Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
        yield client, processes[1]
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_gives_what_local_threads_do(feed, tmp_path, cluster):
    client, doomed_worker = cluster
    for video in range(4):
        write_video(
            tmp_path / "talks", f"talk000000{video}", "A talk", [f"point {video} {n} " * 15 for n in range(150)]
        )
    feed("run", "talks", "--warehouse", "local")
    feed.configure(embedding={"dask_scheduler": client.scheduler.address})

    process = feed.start("run", "talks")
    while sum(map(len, client.processing().values())) < 4:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    doomed_worker.kill()

    assert process.wait() == 0, process.stdout.read()
    assert len(client.nthreads()) == 1
    assert LanceIndex(feed.root).open().to_arrow() == LanceIndex(tmp_path / "local").open().to_arrow()


def test_a_cluster_hears_what_local_threads_do(feed, tmp_path, cluster, embeddings):
    client, _ = cluster
    for name in ("glacier", "violin"):
        write_recording(tmp_path / "talks" / f"{name}.mp3", 3, name)
    feed("run", "talks", "--warehouse", "local")
    feed.configure(speech={"dask_scheduler": client.scheduler.address})

    feed("run", "talks")

    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 2
    segments = "from speech_segments order by all"
    with Workspace(tmp_path / "local").store.published() as db:
        assert feed.rows(segments) == db.connection.execute(segments).fetchall() != []
