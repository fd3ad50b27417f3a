"""The vector index against an exact scan, on the larger archive that `scale` made, embedded by the real model."""

from benchmarks.harness import Bench, feed
from benchmarks.scale import vector_search


def run(bench: Bench) -> None:
    folder = bench.folder("scale-real")
    bench.report("real/build s", feed(folder, "run", bench.scratch / "scale-large" / "archive").seconds)
    vector_search(bench, "real", folder)
