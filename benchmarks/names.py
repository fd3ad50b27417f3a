"""Keyless names against their labels, and what they add to a first run."""

import json
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.harness import Bench, feed
from feed_assets import Warehouse
from feed_assets.stages.names.mentions import name_key

# The first rows of names.jsonl were read while the rules were written, and the rest were not.
READ_RECORDINGS = 10
SAME_KIND = {"product": "organization"}

Pairs = set[tuple[str, str]]


def run(bench: Bench) -> None:
    _recordings(bench)
    _checks(bench)
    _podcast(bench)


def _recordings(bench: Bench) -> None:
    labelled = [json.loads(line) for line in (bench.data / "names" / "names.jsonl").read_text().splitlines()]
    expected = {(row["video_id"], name["name"].casefold()) for row in labelled for name in row["names"]}
    unread = {row["video_id"] for row in labelled[READ_RECORDINGS:]}
    for case, target in (("as written", 0.76), ("lower-cased", 0.55)):
        folder = bench.folder("names")
        for path in (bench.data / "names" / "archive").glob("*/*"):
            is_lowered = case == "lower-cased" and path.suffix == ".vtt"
            Path(folder, path.name).write_text(path.read_text().lower() if is_lowered else path.read_text())
        feed(folder, "run", ".")
        # The labels list "Okafor" beside "Amara Okafor", where we keep one name with two forms.
        for counted, column in (("forms said", "unnest(surface_forms)"), ("joined names only", "name")):
            rows = Warehouse(folder / "warehouse").sql(f"select video_id, {column} from entities").rows()
            found = {(video_id, name.casefold()) for video_id, name in rows}
            bench.report(f"names/F1 {case}, {counted}", _f1(found, expected), at_least=target)
            bench.report(
                f"names/F1 {case}, {counted}, unread half", _f1(_within(found, unread), _within(expected, unread))
            )


def _f1(found: Pairs, expected: Pairs) -> float:
    return 2 * len(found & expected) / (len(found) + len(expected))


def _within(pairs: Pairs, video_ids: set[str]) -> Pairs:
    return {pair for pair in pairs if pair[0] in video_ids}


def _checks(bench: Bench) -> None:
    checks = json.loads((bench.data / "checks" / "names.json").read_text())
    lines = (bench.data / "checks" / "adverts.jsonl").read_text().splitlines()
    folder = bench.folder("names")
    feed(folder, "run", *sorted({bench.data / json.loads(line)["file"] for line in lines}))
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    sql = "select name, surface_forms, kind, mention_count from entities"
    for name, forms, kind, count in Warehouse(folder / "warehouse").sql(sql).rows():
        for key in set(map(name_key, [name, *forms])):
            kinds[key][SAME_KIND.get(kind, kind)] += count
    found = [name for name in checks["must"] if name_key(name["name"]) in kinds]
    right = [
        name
        for name in found
        if kinds[name_key(name["name"])].most_common(1)[0][0] == SAME_KIND.get(name["kind"], name["kind"])
    ]
    bench.report("names/found of 40", len(found), at_least=37)
    bench.report("names/right kind of 40", len(right), at_least=30)
    bench.report("names/non-names taken of 60", sum(name_key(n) in kinds for n in checks["junk"]), at_most=6)


def _podcast(bench: Bench) -> None:
    folder = bench.folder("names")
    started = time.perf_counter()
    feed(folder, "run", bench.data / "as-saved" / "lennys-podcast")
    whole_s = time.perf_counter() - started
    warehouse = Warehouse(folder / "warehouse")
    bench.report("names/added to a first run", share_of_names(warehouse, whole_s), at_most=0.1)
    top = warehouse.sql("select name, kind from names order by mention_count desc, name limit 100").rows()
    bench.report("names/top 100, to be read (target 10 junk at most)", ", ".join(f"{n} ({kind})" for n, kind in top))


def share_of_names(warehouse: Warehouse, whole_s: float) -> float:
    """At most what they added to a first run: embedding goes on during the first of their two stages."""
    ended_s = dict(warehouse.sql("select stage, epoch(max(updated_at)) from completeness group by stage").rows())
    names_s = ended_s["name_candidates"] - ended_s["passages"] + ended_s["entities"] - ended_s["lancedb_index"]
    return names_s / (whole_s - names_s)
