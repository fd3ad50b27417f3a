"""The peers, each in its own environment. Those that don't read captions are handed clean text, for free."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import LABELLED_SETS, Bench, measure, timelines
from benchmarks.product import ADDED_ID
from feed_assets.reading.evaluation import is_answered, read_questions
from feed_assets.stages.index.hits import Hit
from feed_assets.stages.transcripts.timeline import Timeline

_TORCH = "torch==2.13.0"
ENVIRONMENTS = {
    "llama": [
        _TORCH,
        "llama-index-core==0.14.26",
        "llama-index-vector-stores-lancedb==0.6.0",
        "llama-index-embeddings-huggingface==0.9.0",
        "onnxruntime==1.32.0",
        "pandas",
    ],
    "coco": [_TORCH, "cocoindex[lancedb]==1.0.26", "sentence-transformers"],
    "ytfts": ["yt-fts==0.1.62"],
    "whisper": [_TORCH, "faster-whisper==1.2.1", "transformers==5.27.1", "jiwer==4.0.0", "whisper-normalizer==0.1.15"],
}


class Peer(NamedTuple):
    environment: str
    script: str
    variant: str = ""


PEERS = {
    "LlamaIndex": Peer("llama", "with_llama_index.py"),
    "LlamaIndex ONNX": Peer("llama", "with_llama_index.py", "onnx"),
    "CocoIndex": Peer("coco", "with_cocoindex.py"),
    "yt-fts": Peer("ytfts", "with_yt_fts.py"),
}
_OFFLINE = {"COCOINDEX_DISABLE_USAGE_TRACKING": "1", "ANONYMIZED_TELEMETRY": "False", "HF_HUB_OFFLINE": "1"}


def run(bench: Bench) -> None:
    from huggingface_hub import snapshot_download

    snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=["*.json", "*.txt", "*.safetensors"])
    for name, peer in PEERS.items():
        if name in os.environ.get("PEERS", name).split(","):
            for labelled in LABELLED_SETS:
                _measure(bench, name, peer, labelled)
    _compare(bench)


def _compare(bench: Bench) -> None:
    results = bench.results()
    embedders = [name for name, peer in PEERS.items() if peer.environment != "ytfts"]
    for figure in ("first run s", "unchanged run s", "one video added s", "warm search ms"):
        if measured := [key for name in embedders if (key := f"{name}/{figure}") in results]:
            fastest = min(measured, key=results.__getitem__)
            bench.report_ratio(f"{fastest}, over ours", fastest, f"feed/{figure}", at_least=2)


def python_of(bench: Bench, environment: str) -> Path:
    python = bench.scratch / environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *ENVIRONMENTS[environment]], check=True)
    return python


def _measure(bench: Bench, name: str, peer: Peer, labelled: str) -> None:
    folder, archive = bench.folder(f"{name}-{labelled}"), bench.data / labelled / "archive"
    texts, questions = timelines(archive), read_questions(bench.data / labelled / "questions.jsonl")
    (folder / "text").mkdir()
    for video_id, timeline in texts.items():
        (folder / "text" / f"{video_id}.md").write_text(timeline.text)
    asked = [[question.question, question.video_id if question.within_video else None] for question in questions]
    (folder / "questions.json").write_text(json.dumps(asked))
    script = [python_of(bench, peer.environment), Path(__file__).with_name("peer_scripts") / peer.script]
    environment = _OFFLINE | {"VARIANT": peer.variant, "ARCHIVE": str(archive)}

    first = measure([*script, "ingest"], folder, **environment)
    measure([*script, "search"], folder, **environment)
    answers = json.loads((folder / "answers.json").read_text())
    hits = [[_hit(found, texts) for found in answer["hits"]] for answer in answers]
    bench.report(f"{name}/hit rate/{labelled}", sum(map(is_answered, questions, hits)) / len(questions))
    if labelled != "lectures":
        return
    bench.report(f"{name}/first run s", first.seconds)
    bench.report(f"{name}/first run GB", first.peak_gb)
    bench.report(f"{name}/warm search ms", median(answer["seconds"] for answer in answers[5:]) * 1000)
    if peer.environment != "ytfts":  # It updates only by listing the channel on YouTube.
        bench.report(f"{name}/unchanged run s", measure([*script, "ingest"], folder, **environment).seconds)
        added = next(iter(timelines(bench.data / "tutorials").values()))
        (folder / "text" / f"{ADDED_ID}.md").write_text(added.text)
        bench.report(f"{name}/one video added s", measure([*script, "ingest"], folder, **environment).seconds)


def _hit(found: dict, texts: dict[str, Timeline]) -> Hit:
    timeline, text = texts[found["video_id"]], found["text"]
    if "start_s" not in found:
        start = found.get("offset") or max(0, timeline.text.find(text))
        found |= {
            "start_s": timeline.time_at(start),
            "end_s": timeline.time_at(min(start + len(text), len(timeline.text))),
        }
    return Hit(found["video_id"], "", "", found["start_s"], found["end_s"], text, None, 0)
