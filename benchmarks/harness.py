"""Timing whole processes, and reporting figures."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from feed_assets.sources.captions.formats import read_captions
from feed_assets.stages.transcripts.timeline import Timeline

LABELLED_SETS = ("tutorials", "meetings", "lectures")


class Measured(NamedTuple):
    seconds: float
    peak_gb: float


@dataclass
class Bench:
    data: Path
    scratch: Path

    def report(self, name: str, value: Any, at_least: float | None = None, at_most: float | None = None) -> None:
        """Print a figure beside its target, and keep it in results.json beside the scratch folders."""
        value = float(f"{value:.4g}") if isinstance(value, float) else value
        target = ""
        if at_least is not None:
            target = f"  (target: at least {at_least:.4g}, {'met' if value >= at_least else 'MISSED'})"
        elif at_most is not None:
            target = f"  (target: at most {at_most:.4g}, {'met' if value <= at_most else 'MISSED'})"
        print(f"{name}: {value}{target}", flush=True)
        (self.scratch / "results.json").write_text(json.dumps(self.results() | {name: value}, indent=1))

    def report_ratio(self, name: str, over: str, under: str, **target: float) -> None:
        """Of two figures, if the parts that give them have been run."""
        results = self.results()
        if over in results and under in results:
            self.report(name, results[over] / results[under], **target)

    def results(self) -> dict[str, Any]:
        path = self.scratch / "results.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def folder(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        (self.scratch / name).mkdir(parents=True)
        return self.scratch / name


def measure(command: Iterable[object], folder: Path, **environment: str) -> Measured:
    # A child's peak memory starts at its parent's, so a small process in between does the measuring.
    timer = (
        "import resource, subprocess, sys, time; started = time.perf_counter(); "
        "ended = subprocess.run(sys.argv[1:], stdout=sys.stderr); "
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); "
        "sys.exit(ended.returncode)"
    )
    with tempfile.TemporaryFile("w+") as log:
        arguments = [sys.executable, "-c", timer, *map(str, command)]
        ended = subprocess.run(arguments, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE, stderr=log)
        if ended.returncode:
            log.seek(0)
            raise RuntimeError(f"{arguments[3:]} failed:\n{log.read()[-3000:]}")
    seconds, kilobytes = map(float, ended.stdout.split())
    return Measured(seconds, kilobytes / 1e6)


def feed(folder: Path, *arguments: object, **environment: str) -> Measured:
    return measure([sys.executable, "-m", "feed_assets", *arguments], folder, **environment)


def median_ms(work: Callable[[Any], object], values: Iterable[Any]) -> float:
    times = []
    for value in values:
        started = time.perf_counter()
        work(value)
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def timelines(archive: Path) -> dict[str, Timeline]:
    """Each VTT file's clean text, by video id."""
    return {
        path.name.removesuffix(".en.vtt"): Timeline.of_segments(read_captions("vtt", path.read_text()).segments)
        for path in sorted(archive.rglob("*.en.vtt"))
    }
