"""SIGKILL at seeded moments, Ctrl-C and a full disk. The next run must give what an untroubled one would.

FEED_CRASH_RUNS=100 tries that many moments, in first runs and updates by turns.
"""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from feed_assets.engine.run import live_run_ids
from feed_assets.engine.workspace import Workspace
from feed_assets.store import schema
from feed_assets.store.lance import LanceIndex
from feed_assets_tests.samples import write_archive, write_video

RANDOM_MOMENTS = int(os.environ.get("FEED_CRASH_RUNS", "4"))
# Runs `feed`, and kills itself when the named function returns for the nth time.
DYING = """
import os, pkgutil, sys
from feed_assets.cli.main import main
place, name, count = sys.argv.pop(1).split(",")
owner, calls = pkgutil.resolve_name(place), []
original = getattr(owner, name)
def dying(*arguments, **options):
    calls.append(original(*arguments, **options))
    return calls[-1] if len(calls) < int(count) else os.kill(os.getpid(), 9)
setattr(owner, name, dying)
main()
"""


def contents(root):
    """Every table but for its times and run ids, and the index."""
    varying = ("run_id", "budget_id", "attempts")
    tables = {}
    with Workspace(root).store.published() as db:
        for table in schema.tables():
            columns = [
                c.name
                for c in table.columns
                if c.name not in varying and (c.type != "TIMESTAMPTZ" or c.name == "published_at")
            ]
            # The index's hashes include an id that is new in each warehouse.
            hidden = "replace (if(stage = 'lancedb_index', '', input_hash) as input_hash)" * (table.name == "work")
            tables[table.name] = db.rows(
                f"select * {hidden} from (select {', '.join(columns)} from {table.name}) order by all"
            )
    index = LanceIndex(root).open()
    assert all(index.index_stats(found.name).num_unindexed_rows == 0 for found in index.list_indices())
    return tables | {"index": sorted(index.to_arrow().to_pylist(), key=lambda row: (row["video_id"], row["position"]))}


@pytest.fixture(scope="module")
def untroubled(tmp_path_factory):
    """An archive, what a run of it gives, and how long that takes."""
    folder = tmp_path_factory.mktemp("untroubled")
    archive, chance = write_archive(folder / "archive"), random.Random(0)
    words = "tide moon harbour anchor sail rope Lisbon wind keel chart".split()
    for number in range(12):
        lines = [" ".join(chance.choices(words, k=8)) for _ in range(150)]
        write_video(
            archive / "sailing", f"sailing{number:04}", f"Leg {number}", lines, f"UCsailing{number % 2}".ljust(24, "_")
        )
    return timed_run(archive, folder / "w")


@pytest.fixture(scope="module")
def untroubled_update(untroubled, tmp_path_factory):
    """The same for a second archive, which retitles some of the first's videos and adds others."""
    folder = tmp_path_factory.mktemp("update")
    for number in range(8, 16):
        lines = [f"Day {day} of leg {number}, off Porto." for day in range(150)]
        channel_id = f"UCsailing{number % 2}".ljust(24, "_")
        write_video(folder / "more", f"sailing{number:04}", f"Leg {number} again", lines, channel_id)
    return timed_run(folder / "more", shutil.copytree(untroubled[0].parent / "w", folder / "w"))


def timed_run(archive, root):
    started = time.monotonic()
    command = [sys.executable, "-m", "feed_assets", "run", archive, "--warehouse", root]
    subprocess.run(command, cwd=root.parent, check=True)
    return archive, time.monotonic() - started, contents(root)


def assert_recovers(feed, untroubled):
    archive, _, expected = untroubled
    feed("status", status=None)
    if (feed.root / "feed.duckdb").exists():
        assert feed.value("select count(*) from completeness where status = 'in_progress'") == 0

    feed("run", archive)

    assert contents(feed.root) == expected
    assert live_run_ids(Workspace(feed.root).store) == []
    with closing(sqlite3.connect(feed.root / "dagster" / "history" / "runs.db")) as history:
        assert {status for (status,) in history.execute("select status from runs")} <= {"SUCCESS", "FAILURE"}


@pytest.mark.parametrize("seed", range(RANDOM_MOMENTS))
def test_a_kill_at_a_random_moment(feed, untroubled, untroubled_update, seed):
    if seed % 2:
        shutil.copytree(untroubled[0].parent / "w", feed.root)
    archive, duration_s, _ = expected = untroubled_update if seed % 2 else untroubled
    process = feed.start("run", archive)
    time.sleep(random.Random(seed).uniform(0.05, 0.95) * duration_s)
    process.kill()
    if process.wait() == 0:
        pytest.skip("the run ended before the kill")
    assert_recovers(feed, expected)


@pytest.mark.parametrize(
    "moment",
    [
        pytest.param("feed_assets.store.lance:LanceIndex,replace,1", id="between the LanceDB and DuckDB commits"),
        pytest.param("feed_assets.store.lance:LanceIndex,_compact,1", id="while building the indexes"),
        pytest.param("shutil,copyfile,1", id="while publishing"),
        pytest.param("feed_assets.defs.event_log:PooledEventLog,_init_db,1", id="while making the Dagster home"),
    ],
)
def test_a_kill_at_a_delicate_moment(feed, untroubled, moment):
    assert (
        subprocess.run([sys.executable, "-c", DYING, moment, "run", untroubled[0]], capture_output=True).returncode
        == -9
    )
    assert_recovers(feed, untroubled)


def test_ctrl_c_stops_cleanly(feed, untroubled):
    process = feed.start("run", untroubled[0])
    next(line for line in process.stdout if line.startswith("passages:"))
    process.send_signal(signal.SIGINT)

    assert "Traceback" not in process.communicate()[0]
    assert process.returncode == 130
    assert feed.value("select count(*) from transcripts") == 15
    assert_recovers(feed, untroubled)


def test_a_write_that_finds_no_room_gives_a_message_and_loses_nothing(feed, untroubled):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (Path(untroubled[0].parent / "w/feed.duckdb").stat().st_size // 2,) * 2
        )

    process = feed.start("run", untroubled[0], preexec_fn=limit_file_size)
    output = process.communicate()[0]

    assert (process.returncode, "Traceback" in output) == (1, False), output
    assert "free some space" in output
    assert_recovers(feed, untroubled)
