"""The check of evidence on labelled claims, with a model that agrees to everything."""

import json
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import Bench
from feed_assets.core.values import Row
from feed_assets.sources.captions.formats import read_captions
from feed_assets.stages.evidence.check import Objection, Statement, objection_to
from feed_assets.stages.evidence.transcript import Transcript
from feed_assets.stages.transcripts.timeline import Timeline

NEED_A_MODEL = ("neighbouring-number", "negation-flipped", "direction-flipped")


def run(bench: Bench) -> None:
    cases = [json.loads(line) for line in (bench.data / "checks" / "grounding.jsonl").read_text().splitlines()]
    started = time.process_time()
    objections = checked(bench.data, cases)
    seconds = time.process_time() - started
    totals, kept = Counter[str](), Counter[str]()
    for case, objection in zip(cases, objections, strict=True):
        group = "true" if case["supported"] else "for a model" if case["why"] in NEED_A_MODEL else "false"
        totals[group] += 1
        kept[group] += objection is None
        if group != "for a model" and (objection is None) != case["supported"]:
            print(f"wrong ({case['why']}): {case['claim']} [{objection.reason if objection else 'kept'}]")
    shares = {group: kept[group] / total for group, total in totals.items()}
    bench.report(f"grounding/kept, of {totals['true']} true claims", shares["true"], at_least=0.93)
    bench.report(f"grounding/kept, of {totals['false']} false ones that code can catch", shares["false"], at_most=0.1)
    bench.report(f"grounding/left to the model, of {totals['for a model']} other false ones", shares["for a model"])
    bench.report("grounding/CPU ms a claim, with reading the transcripts", seconds / len(cases) * 1000)


def checked(data: Path, cases: list[Row]) -> list[Objection | None]:
    transcripts: dict[str, Transcript] = {}
    objections = []
    for case in cases:
        if case["file"] not in transcripts:
            transcripts[case["file"]] = _transcript(data / case["file"], case)
        quote = transcripts[case["file"]].whole.find(case["quote"])
        objections.append(objection_to(Statement(case["claim"], [quote] if quote else [], case["source"])))
    return objections


def _transcript(path: Path, case: Row) -> Transcript:
    segments = read_captions(path.suffix[1:], path.read_text()).segments
    starts, ends, texts, speakers = map(list, zip(*segments, strict=True))
    timeline = Timeline.of(texts, starts, ends, [speaker or case["speaker"] for speaker in speakers])
    return Transcript(path.stem, timeline, case["title"])
