"""What each peer's script does with `search`: time every question, and write down its hits."""

import json
import time
from collections.abc import Callable
from pathlib import Path


def answer_all(search: Callable[[str, str | None], list[dict]]) -> None:
    answers = []
    for question, video_id in json.loads(Path("questions.json").read_text()):
        started = time.perf_counter()
        hits = search(question, video_id)
        answers.append({"hits": hits, "seconds": time.perf_counter() - started})
    Path("answers.json").write_text(json.dumps(answers))
