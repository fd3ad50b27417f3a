"""A whole `feed run` of recordings, index included, beside faster-whisper with the same weights."""

import json
import subprocess
from pathlib import Path

from benchmarks.harness import Bench, feed, measure
from benchmarks.peers import python_of
from feed_assets.core.settings.speech import DEFAULT_MODEL
from feed_assets.engine.workspace import Workspace
from feed_assets.services.speech.whisper.files import converted_folder

_SCRIPTS = Path(__file__).with_name("peer_scripts")
_TARGETS = {"default": 3, "batched": 1.3}


def run(bench: Bench) -> None:
    audio, python = bench.data / "speech" / "audio", python_of(bench, "whisper")
    peer_model, folder = _peer_model(bench, python), bench.folder("speech")
    converted_folder(DEFAULT_MODEL)

    own = feed(folder, "run", audio)
    with Workspace(folder / "warehouse").store.published() as db:
        audio_s = db.value("select sum(duration_s) from videos")
        texts = db.pairs(
            "select parse_filename(media_file, true), text from transcripts join recordings using (video_id)"
        )
    (folder / "own.json").write_text(json.dumps(texts))
    error_rates = {"own": _error_rate(bench, python, folder / "own.json")}
    bench.report("speech: seconds", own.seconds)
    bench.report("speech: times real time", audio_s / own.seconds)
    bench.report("speech: peak GB", own.peak_gb)
    bench.report("speech: WER", error_rates["own"])

    for variant, target in _TARGETS.items():
        output = folder / f"{variant}.json"
        peer = measure([python, _SCRIPTS / "with_faster_whisper.py", peer_model, audio, variant, output], folder)
        error_rates[variant] = _error_rate(bench, python, output)
        bench.report(f"speech: faster-whisper {variant}, seconds", peer.seconds)
        bench.report(f"speech: faster-whisper {variant}, peak GB", peer.peak_gb)
        bench.report(f"speech: faster-whisper {variant}, WER", error_rates[variant])
        bench.report(f"speech: times as fast as {variant}", peer.seconds / own.seconds, at_least=target)
    bench.report("speech: WER points above default", 100 * (error_rates["own"] - error_rates["default"]), at_most=1.5)


def _peer_model(bench: Bench, python: Path) -> Path:
    """Converted as faster-whisper's own published models are."""
    folder = bench.scratch / "whisper-model"
    if not folder.exists():
        options = ["--model", DEFAULT_MODEL, "--quantization", "float16", "--copy_files", "tokenizer.json"]
        subprocess.run([python.with_name("ct2-transformers-converter"), *options, "--output_dir", folder], check=True)
    return folder


def _error_rate(bench: Bench, python: Path, texts: Path) -> float:
    references = bench.data / "speech" / "reference"
    return float(subprocess.check_output([python, _SCRIPTS / "word_error_rate.py", references, texts]))
