"""The corpus from 20,000 and 200,000 generated export rows: read, index and export."""

import json
import random

from benchmarks.harness import Bench, feed, timelines
from benchmarks.scale import WordVectors
from feed_assets_tests.samples import short_row


def run(bench: Bench) -> None:
    texts = [timeline.text for timeline in timelines(bench.data / "meetings" / "archive").values()]
    words, chance = " ".join(texts).split(), random.Random(0)

    def phrase(length: int) -> str:
        return " ".join(words[(start := chance.randrange(len(words) - length)) : start + length])

    with WordVectors(texts) as server:
        for count in (20_000, 200_000):
            folder = bench.folder(f"corpus-{count}")
            embedding = {"base_url": server.url, "model": "words", "tokenizer": "Xenova/all-MiniLM-L6-v2"}
            (folder / "feed.yaml").write_text(json.dumps({"embedding": embedding}))
            # A tenth of the rows see a video again, and each channel has 500.
            numbers = (number - (number % 10 == 9) for number in range(count))
            rows = [
                short_row(f"v{n:010}", f"UC{n // 500:022}", title=phrase(8), description=phrase(40)) for n in numbers
            ]
            (folder / "rows.json").write_text(json.dumps(rows))
            steps = [feed(folder, "run", "rows.json"), feed(folder, "export", "corpus", "out")]
            bench.report(f"corpus {count}/s", sum(step.seconds for step in steps))
            bench.report(f"corpus {count}/GB", max(step.peak_gb for step in steps), at_most=2)
    bench.report_ratio("corpus/time at ten times the size", "corpus 200000/s", "corpus 20000/s", at_most=12)
