"""How long each command, page and MCP tool takes on a warehouse that `scale` has built."""

import shutil
from pathlib import Path
from statistics import median
from urllib.parse import quote

from starlette.testclient import TestClient

from benchmarks.harness import Bench, feed, median_ms
from feed_assets import Warehouse
from feed_assets.reading.evaluation import read_questions
from feed_assets.servers.mcp import Tools
from feed_assets.servers.web.app import make_app
from feed_assets.store.lance import LanceIndex
from feed_assets_tests.samples import write_video

UPDATES = 32
VIDEO, CHANNEL = "video000002", f"UC{0:022}"


def time_responses(bench: Bench, size: str, folder: Path) -> None:
    time_servers(bench, size, folder)
    time_commands(bench, size, folder)
    time_updates(bench, size, folder)
    bench.report(f"{size}/feed restore s", feed(folder, "restore", "backup", "--yes").seconds)


def time_servers(bench: Bench, size: str, folder: Path) -> None:
    warehouse = Warehouse(folder / "warehouse", folder / "feed.yaml")
    name = warehouse.names(limit=1)[0]["name"]
    pages = {
        "home": "/",
        "search": "/?q=how+do+layers+blend",
        "search for a phrase": "/?q=%22blend+mode%22",
        "search with a name": f"/?q=layers&name={quote(name)}",
        "transcript": f"/video/{VIDEO}?t=90&q=layers",
        "summary": f"/summary/{VIDEO}",
        "channel's summary": f"/summary/{CHANNEL}",
        "names": "/names",
        "commonest name": f"/name/{quote(name)}",
        "channels": "/channels",
        "channel": f"/channel/{CHANNEL}",
    }
    client, tools = TestClient(make_app(warehouse), base_url="http://127.0.0.1"), Tools(warehouse)
    calls = {
        "search": lambda _: tools.search("layers"),
        "transcript": lambda _: tools.transcript(VIDEO),
        "names": lambda _: tools.names(),
        "mentions": lambda _: tools.mentions(name),
        "ask": lambda _: tools.ask("layers"),
        "summary": lambda _: tools.summary(VIDEO),
        "status": lambda _: tools.status(),
        "sql": lambda _: tools.sql("from channels"),
    }
    with warehouse.kept_open():
        for label, address in pages.items():
            taken = median_ms(lambda address: client.get(address).raise_for_status(), [address] * 5)
            bench.report(f"{size}/page: {label}, ms", taken, at_most=150)
        for label, call in calls.items():
            bench.report(f"{size}/MCP {label} ms", median_ms(call, range(3)))


def time_commands(bench: Bench, size: str, folder: Path) -> None:
    for command in (
        "--help",
        "status",
        "sql from/**/channels",
        "search layers",
        "ask layers",
        f"show {VIDEO}",
        "names",
        "mentions photoshop",
        "doctor",
        "preflight archive",
        f"summary {VIDEO}",
        "export transcripts out",
        "export vault vault",
        "export corpus out",
    ):
        words = command.split()
        label = " ".join(words[:2]) if words[0] == "export" else words[0]
        bench.report(f"{size}/feed {label} s", feed(folder, *words).seconds)
    shutil.rmtree(folder / "out")
    _add_video(folder, 0)
    feed(folder, "run", "archive")
    bench.report(f"{size}/vault after one new video, s", feed(folder, "export", "vault", "vault").seconds, at_most=2)
    bench.report(f"{size}/feed forget s", feed(folder, "forget", "video000001", "--yes").seconds, at_most=6.3)
    bench.report(f"{size}/feed backup s", feed(folder, "backup", "backup").seconds)


def time_updates(bench: Bench, size: str, folder: Path) -> None:
    seconds = []
    for number in range(1, UPDATES + 1):
        _add_video(folder, number)
        seconds.append(feed(folder, "run", "archive").seconds)
    bench.report(f"{size}/update s", median(seconds))
    bench.report(f"{size}/slowest update s", max(seconds))
    bench.report(f"{size}/fragments", LanceIndex(folder / "warehouse").fragment_count(), at_most=49)
    warehouse = Warehouse(folder / "warehouse", folder / "feed.yaml")
    questions = [question.question for question in read_questions(bench.data / "lectures" / "questions.jsonl")]
    bench.report(f"{size}/warm hybrid search ms", median_ms(warehouse.search, questions))


def _add_video(folder: Path, number: int) -> None:
    """The cues of one that is there, backwards."""
    cues = (folder / "archive" / "1" / f"video{85 + number:06}.en.vtt").read_text().split("\n\n")[1:]
    lines = [cue.strip().splitlines()[-1] for cue in reversed(cues)]
    write_video(folder / "archive" / "0", f"added{number:06}", lines[0], lines, CHANNEL, 3)
