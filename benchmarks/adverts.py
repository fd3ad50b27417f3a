"""Finding sponsor reads, against the model-labelled ones."""

import json
from pathlib import Path

from benchmarks.harness import Bench
from feed_assets import Warehouse
from feed_assets.engine.run import running
from feed_assets.operations.sources import read_arguments
from feed_assets.operations.updater import Updater
from feed_assets.sources.registry import register

_STAGES = {"catalogue_snapshots", "transcripts", "advert_candidates", "advert_spans"}


def run(bench: Bench) -> None:
    podcast = _with_adverts(bench, "podcast", bench.data / "as-saved" / "lennys-podcast")
    labels = [json.loads(line) for line in (bench.data / "checks" / "adverts.jsonl").read_text().splitlines()]
    labelled, marked = set(), set()
    for video_id, origin, text in podcast.sql("select video_id, origin, text from transcripts").rows():
        own = [label for label in labels if origin.endswith(label["file"])]
        # The labels are in order, and an episode may have the same read twice.
        end = 0
        for label in own:
            start = text.index(label["first_words"], end)
            end = text.index(label["last_words"], start) + len(label["last_words"])
            labelled |= _words(video_id, text, start, end)
        spans = podcast.sql(f"select start_char, end_char from advert_spans where video_id = '{video_id}'")
        for start, end in spans.rows() if own else ():
            marked |= _words(video_id, text, start, end)
    bench.report("adverts/words covered", len(labelled & marked) / len(labelled), at_least=0.85)
    bench.report("adverts/marked words that are adverts", len(labelled & marked) / len(marked), at_least=0.95)
    lectures = _with_adverts(bench, "lectures", bench.data / "lectures" / "archive")
    bench.report("adverts/spans in lectures", lectures.sql("from advert_spans").height, at_most=0)


def _with_adverts(bench: Bench, name: str, source: Path) -> Warehouse:
    warehouse = Warehouse(bench.folder(f"adverts-{name}"))
    with running(warehouse.workspace) as run:
        with run.store.transaction() as db:
            sources = register(db, read_arguments([str(source)], None, {})[0])
        Updater(run).update(sources, _STAGES)
    return warehouse


def _words(video_id: str, text: str, start: int, end: int) -> set[tuple[str, int]]:
    return {(video_id, at) for at in range(start, end) if text[at] != " " and text[at - 1 : at] in ("", " ")}
