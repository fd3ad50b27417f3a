"""The vector index against an exact scan, on the larger archive that `scale` made, embedded by the real model."""

import random
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import LABELLED_SETS, Bench, feed, median_ms
from feed_assets import Warehouse
from feed_assets.core.concurrency import chunks
from feed_assets.core.values import parse_time
from feed_assets.reading.evaluation import read_questions
from feed_assets.services.embedding.local import unit
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.lookups import by_vector, probes
from feed_assets.stages.index.search import Searcher


def run(bench: Bench) -> None:
    folder = bench.folder("scale-real")
    bench.report("recall/build s", feed(folder, "run", bench.scratch / "scale-large" / "archive").seconds)
    vector_search(bench, folder)


def vector_search(bench: Bench, folder: Path) -> None:
    """Against an exact scan with the same filter."""
    questions = [q.question for name in LABELLED_SETS for q in read_questions(bench.data / name / "questions.jsonl")]
    questions = random.Random(0).sample(questions, 100)
    warehouse = Warehouse(folder / "warehouse")
    opened = Searcher(warehouse.workspace).open()
    assert opened
    vectors = [unit(opened.embedder.query(question)) for question in questions]
    channel_id, video_id = warehouse.sql("select channel_id, video_id from indexed_videos order by row_count desc").row(
        0
    )
    since = parse_time("2024-01-01")
    filters = {
        "": Filter(),
        " in a channel": Filter(channel_ids=(channel_id,)),
        " in a video": Filter(video_id),
        " since a date": Filter(since=since),
    }
    bench.report("recall/rows", opened.table.count_rows())
    for label, where in filters.items():

        def exact(vector: np.ndarray, where: Filter = where) -> list[dict]:
            scan = opened.table.search(vector).distance_type("dot").bypass_vector_index().limit(10)
            return (
                scan.where(" and ".join(where.conditions()) or "true")
                .select(["video_id", "position", "_distance"])
                .to_list()
            )

        def indexed(vector: np.ndarray, where: Filter = where) -> list[dict]:
            return by_vector(opened, vector, 10, " and ".join(where.conditions()), probes(opened, where))

        pairs = [
            [{(r["video_id"], r["position"]) for r in way(vector)} for way in (exact, indexed)] for vector in vectors
        ]
        recall = sum(len(a & b) for a, b in pairs) / sum(len(a) for a, _ in pairs)
        bench.report(f"recall/recall{label}", recall, at_least=0.95)
        # In turns, as a shared machine's speed drifts.
        turns = [
            (median_ms(lambda vector: exact(vector, Filter()), some[:2]), median_ms(indexed, some))
            for some in chunks(vectors * 2, 20)
        ]
        bench.report(f"recall/flat scan ms, beside the search{label}", median(scan_ms for scan_ms, _ in turns))
        bench.report(f"recall/vector search ms{label}", median(search_ms for _, search_ms in turns))
        times_as_fast = median(scan_ms / search_ms for scan_ms, search_ms in turns)
        bench.report(f"recall/times as fast as a flat scan{label}", times_as_fast, at_least=30)
    bench.report("recall/warm hybrid search ms", median_ms(warehouse.search, questions))
