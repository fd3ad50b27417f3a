"""docs/benchmarks.png, from the figures that the other parts have left."""

from pathlib import Path

from matplotlib import pyplot

from benchmarks.harness import LABELLED_SETS, Bench

TOOLS = {
    "feed": "Feed Assets",
    "LlamaIndex": "LlamaIndex",
    "LlamaIndex ONNX": "LlamaIndex, ONNX",
    "CocoIndex": "CocoIndex",
}
TIMES = ("first run s", "unchanged run s", "one video added s", "warm search ms")


def run(bench: Bench) -> None:
    results = bench.results()
    figure, axes = pyplot.subplots(1, 5, figsize=(13, 2.2), sharey=True, layout="constrained")
    panels = {
        "{}, {}\n(lower is better)".format(*name.rsplit(" ", 1)): [results[f"{t}/{name}"] for t in TOOLS]
        for name in TIMES
    }
    panels["mean hit rate\n(higher is better)"] = [
        sum(results[f"{tool}/hit rate/{name}"] for name in LABELLED_SETS) / len(LABELLED_SETS) for tool in TOOLS
    ]
    for plot, (title, values) in zip(axes, panels.items(), strict=True):
        bars = plot.barh(list(TOOLS.values()), values, color=["#3566c4"] + ["#aab3c2"] * (len(TOOLS) - 1))
        plot.bar_label(bars, fmt="%.3g", padding=3, fontsize=9)
        plot.set_title(title, fontsize=9)
        plot.set(xticks=[], xmargin=0.2, frame_on=False)
    axes[0].invert_yaxis()
    figure.savefig(Path(__file__).parents[1] / "docs" / "benchmarks.png", dpi=100)
