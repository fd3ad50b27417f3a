import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

PARTS = (
    "product",
    "peers",
    "scale",
    "recall",
    "backfill",
    "event_log",
    "corpus",
    "live",
    "pace",
    "quality",
    "names",
    "adverts",
    "grounding",
    "readers",
    "speech",
    "long_speech",
    "plot",
)

parser = argparse.ArgumentParser(description="Measure Feed Assets beside its peers.")
parser.add_argument("data", type=Path, help="the folder of labelled sets that docs/benchmarks.md describes")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; else all")
parser.add_argument("--scratch", type=Path, default=Path(".benchmarks"), help="for environments and warehouses")
arguments = parser.parse_args()
arguments.scratch.mkdir(exist_ok=True)
for part in arguments.parts or PARTS:
    import_module(f"benchmarks.{part}").run(Bench(arguments.data.resolve(), arguments.scratch.resolve()))
