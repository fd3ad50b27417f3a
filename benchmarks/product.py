"""Feed Assets on the labelled sets, with default settings."""

import shutil
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import LABELLED_SETS, Bench, feed, median_ms
from benchmarks.names import share_of_names
from feed_assets import Warehouse
from feed_assets.core.concurrency import chunks, in_threads
from feed_assets.reading.evaluation import compare_documents, hit_rate, read_questions
from feed_assets.services.embedding.local import embed_freely
from feed_assets.services.workers import usable_cores

ADDED_ID = "addedVideo0"
_FIRST_RUNS = 3
_HIT_RATES = {"tutorials": 0.45, "meetings": 0.83, "lectures": 0.86}


def add_video(archive: Path, source: Path) -> None:
    """A copy of a tutorial, under a new id, in the archive's first channel."""
    captions = sorted(source.rglob("*.vtt"))[0]
    info = sorted(archive.rglob("*.info.json"))[0]
    shutil.copyfile(captions, info.with_name(f"{ADDED_ID}.en.vtt"))
    old_id = info.name.removesuffix(".info.json")
    info.with_name(f"{ADDED_ID}.info.json").write_text(info.read_text().replace(old_id, ADDED_ID))


def run(bench: Bench) -> None:
    for name in LABELLED_SETS:
        folder = bench.folder(f"feed-{name}")
        shutil.copytree(bench.data / name / "archive", folder / "archive", copy_function=shutil.copyfile)
        feed(folder, "run", "archive")
        warehouse, questions = Warehouse(folder / "warehouse"), read_questions(bench.data / name / "questions.jsonl")
        bench.report(f"feed/hit rate/{name}", hit_rate(warehouse, questions)["hit_rate"], at_least=_HIT_RATES[name])
        bench.report(f"feed keyword/hit rate/{name}", hit_rate(warehouse, questions, "keyword")["hit_rate"])
    asked = [question.question for question in questions]
    bench.report("feed/warm search ms", median_ms(warehouse.search, asked * 2))
    bench.report("feed keyword/warm search ms", median_ms(lambda q: warehouse.search(q, mode="keyword"), asked * 2))
    _time_first_runs(bench, folder / "archive")
    bench.report("feed/documents compared", compare_documents(warehouse, questions))
    bench.report("feed/unchanged run s", median(feed(folder, "run", "archive").seconds for _ in range(3)), at_most=1)
    (folder / "archive").chmod(0o755)
    for channel in (folder / "archive").iterdir():
        channel.chmod(0o755)
    add_video(folder / "archive", bench.data / "tutorials")
    bench.report("feed/one video added s", feed(folder, "run", "archive").seconds)


def _time_first_runs(bench: Bench, archive: Path) -> None:
    """In turns with embedding alone, as a shared machine's speed drifts."""
    runs, ratios, shares_of_names = [], [], []
    for _ in range(_FIRST_RUNS):
        folder = bench.folder("first-run")
        first, warehouse = feed(folder, "run", archive), Warehouse(folder / "warehouse")
        passages = warehouse.sql("select text from passages")["text"].to_list()
        started = time.perf_counter()
        list(in_threads(embed_freely, chunks(passages, 500), usable_cores()))
        ratios.append(first.seconds / (time.perf_counter() - started))
        runs.append(first)
        shares_of_names.append(share_of_names(warehouse, first.seconds))
    bench.report("feed/first run s", median(first.seconds for first in runs))
    bench.report("feed/first run GB", max(first.peak_gb for first in runs))
    bench.report("feed/first run over embedding alone", median(ratios), at_most=1.25)
    bench.report("feed/what names add to a first run", median(shares_of_names), at_most=0.1)
