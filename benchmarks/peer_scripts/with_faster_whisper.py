"""Transcribe a folder with faster-whisper: MODEL FOLDER default|batched OUTPUT."""

import json
import sys
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel

model, folder, variant, output = sys.argv[1:]
if variant == "batched":
    transcriber = BatchedInferencePipeline(WhisperModel(model, compute_type="int8"))
else:
    transcriber = WhisperModel(model)
texts = {}
for path in sorted(Path(folder).iterdir()):
    segments, _ = transcriber.transcribe(str(path))
    texts[path.stem] = " ".join(segment.text for segment in segments)
Path(output).write_text(json.dumps(texts))
