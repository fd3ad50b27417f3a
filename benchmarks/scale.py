"""Warehouses of 850 and 8,500 generated transcripts, with vectors from a fast stand-in endpoint."""

import base64
import json
import math
import random
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.harness import LABELLED_SETS, Bench, feed, median_ms, timelines
from benchmarks.product import add_video
from benchmarks.responses import time_responses
from feed_assets import Warehouse
from feed_assets.core.values import parse_time
from feed_assets.reading.evaluation import read_questions
from feed_assets.services.embedding.local import embed_freely, unit
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.lookups import by_vector, probes
from feed_assets.stages.index.search import Searcher
from feed_assets.store.lance import LanceIndex
from feed_assets_tests.samples import write_video
from feed_assets_tests.stand_ins.server import Request, StandIn

WORDS_A_VIDEO = 2900
VIDEOS_A_CHANNEL = 85


class WordVectors(StandIn):
    """A text's vector is the sum of the real model's vectors of its words, weighted by their rarity."""

    def __init__(self, texts: list[str]) -> None:
        super().__init__()
        counts = Counter(word for text in texts for word in text.lower().split())
        words = [word for word, _ in counts.most_common(12_000)]
        self.place = {word: place for place, word in enumerate(words)}
        vectors = embed_freely(words)
        weights = np.array([math.log(counts.total() / counts[word]) ** 2 for word in words], np.float32)
        self.vectors = (vectors - vectors.mean(axis=0)) * weights[:, None]

    def answer(self, request: Request) -> dict:
        self.requests.clear()
        sums = (
            self.vectors[[self.place.get(w, 0) for w in text.lower().split()]].sum(axis=0)
            for text in request.json["input"]
        )
        return {"data": [{"index": n, "embedding": base64.b64encode(vector).decode()} for n, vector in enumerate(sums)]}


def generate(archive: Path, sources: list[list[str]], channel_count: int) -> None:
    """Each video is a fresh draw of seven-word lines from two real transcripts, so that it has a subject."""
    chance = random.Random(channel_count)
    for number in range(channel_count * VIDEOS_A_CHANNEL):
        channel, words = number // VIDEOS_A_CHANNEL, chance.choice(sources) + chance.choice(sources)
        starts = [chance.randrange(len(words) - 7) for _ in range(WORDS_A_VIDEO // 7)]
        lines = [" ".join(words[start : start + 7]) for start in starts]
        date = f"{2016 + number % 10}0601"
        write_video(
            archive / str(channel), f"video{number:06}", lines[0], lines, f"UC{channel:022}", 3, upload_date=date
        )


def run(bench: Bench) -> None:
    texts = [line.text for name in LABELLED_SETS for line in timelines(bench.data / name / "archive").values()]
    with WordVectors(texts) as server:
        for size, channel_count in (("small", 10), ("large", 100)):
            folder = bench.folder(f"scale-{size}")
            generate(folder / "archive", [text.split() for text in texts], channel_count)
            (folder / "feed.yaml").write_text(json.dumps({"embedding": {"base_url": server.url, "model": "words"}}))
            _build(bench, size, folder)
            vector_search(bench, size, folder)
            time_responses(bench, size, folder)


def _build(bench: Bench, size: str, folder: Path) -> None:
    built = feed(folder, "run", "archive")
    bench.report(f"{size}/build s", built.seconds)
    bench.report(f"{size}/build GB", built.peak_gb)
    bench.report(f"{size}/disk GB", sum(path.stat().st_size for path in (folder / "warehouse").rglob("*")) / 1e9)
    bench.report(f"{size}/fragments", LanceIndex(folder / "warehouse").fragment_count())
    bench.report(f"{size}/unchanged run s", min(feed(folder, "run", "archive").seconds for _ in range(3)))
    add_video(folder / "archive", bench.data / "tutorials")
    bench.report(f"{size}/one video added s", feed(folder, "run", "archive").seconds)


def vector_search(bench: Bench, size: str, folder: Path) -> None:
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
    bench.report(f"{size}/rows", opened.table.count_rows())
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
        bench.report(f"{size}/recall{label}", sum(len(a & b) for a, b in pairs) / sum(len(a) for a, _ in pairs))
        bench.report(f"{size}/vector search ms{label}", median_ms(indexed, vectors))
        if not label:
            bench.report(f"{size}/flat scan ms", median_ms(exact, vectors[:20]))
    bench.report(f"{size}/warm hybrid search ms", median_ms(warehouse.search, questions))
