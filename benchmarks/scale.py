"""Warehouses of 850 and 8,500 generated transcripts, with vectors from a fast stand-in endpoint."""

import base64
import json
import math
import random
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.harness import LABELLED_SETS, Bench, feed, timelines
from benchmarks.responses import time_responses
from feed_assets.services.embedding.local import embed_freely
from feed_assets_tests.samples import write_video
from feed_assets_tests.stand_ins.server import Request, StandIn

WORDS_A_VIDEO = 2900
VIDEOS_A_CHANNEL = 85
_MOST_GROWTH = {"build s": 12, "unchanged run s": 2, "update s": 2}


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
        if request.method == "GET":
            return {"data": [{"id": "words", "owned_by": "local"}]}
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
            time_responses(bench, size, folder)
    for figure, most in _MOST_GROWTH.items():
        bench.report_ratio(f"large over small/{figure}", f"large/{figure}", f"small/{figure}", at_most=most)
    bench.report_ratio("slowest large update over a small one", "large/slowest update s", "small/update s", at_most=2)


def _build(bench: Bench, size: str, folder: Path) -> None:
    built = feed(folder, "run", "archive")
    bench.report(f"{size}/build s", built.seconds)
    bench.report(f"{size}/build GB", built.peak_gb, at_most=3)
    bench.report(
        f"{size}/disk GB", sum(path.stat().st_size for path in (folder / "warehouse").rglob("*")) / 1e9, at_most=2.5
    )
    bench.report(f"{size}/unchanged run s", min(feed(folder, "run", "archive").seconds for _ in range(3)))
