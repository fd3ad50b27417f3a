"""The fault matrix: each kind of request to each service, with each kind of failure.

A seeded sample runs by default. FEED_FAULTS=all runs every case, and FEED_FAULTS=7 takes the sample with seed 7.
"""

import json
import os
import random
import re
import shutil
from collections.abc import Callable
from typing import NamedTuple

from feed_assets.engine.workspace import Workspace
from feed_assets.store import schema
from feed_assets.store.lance import LanceIndex
from feed_assets_tests.faults.injection import FAILURES, failing

_CHOICE = os.environ.get("FEED_FAULTS", "0")
_SAMPLE_SIZE = 3
# These record attempts, so a troubled warehouse rightly has more in them.
HISTORY_TABLES = {
    *("raw_observations", "video_observations", "channel_observations", "catalogue_snapshots", "preflight_verdicts"),
    *("listing_checkpoints", "api_quota", "spend", "actor_runs", "purchases", "round_scorecards", "channel_sightings"),
}
_VARYING_COLUMNS = {
    "halting_source_ids",
    "listed_position",
    "run_id",
    "budget_id",
    "round_id",
    "attempts",
    "work_s",
    "input_hash",
    "observation_id",
    "origin",
}
_PYTHON_ERROR = re.compile(r"Traceback|(Key|Type|Attribute|Index|Assertion|Validation)Error")
# By test, what an untroubled run gave.
_clean_contents = {}
# By commands, a warehouse that they made.
_prepared = {}


class RequestKind(NamedTuple):
    name: str
    # Whether a stand-in's `Request` is of this kind.
    matches: Callable
    # The stages that can't be complete while it fails.
    affects: tuple = ()


class Case(NamedTuple):
    kind: RequestKind
    failure: str

    def __str__(self):
        return f"{self.kind.name}-{self.failure}"


def cases(*kinds):
    return sampled([Case(kind, failure) for kind in kinds for failure in FAILURES])


def sampled(every_case):
    if _CHOICE == "all":
        return every_case
    chance = random.Random(f"{_CHOICE} {every_case[0]}")
    return chance.sample(every_case, min(_SAMPLE_SIZE, len(every_case)))


class Matrix:
    """Runs a command under a fault, then with `--retry` and no fault, and compares that with a clean run."""

    def __init__(self, feed, test_name):
        self._feed, self._test_name = feed, test_name
        # A test may add tables that record attempts, and stand-ins whose `bill` the ledger must cover.
        self.history_tables = set(HISTORY_TABLES)
        self.varying_columns = set(_VARYING_COLUMNS)
        self.billing = []
        # More to assert once the fault has cleared, before the clean run makes requests of its own.
        self.after_recovery = lambda: None

    def prepare(self, *commands):
        """Run these first, or copy the warehouse that they made for an earlier case."""
        if commands in _prepared:
            shutil.copytree(_prepared[commands], self._feed.root)
            return
        for command in commands:
            self._feed(*command)
        _prepared[commands] = shutil.copytree(self._feed.root, self._feed.folder / "prepared")

    def check(self, case, server, *command):
        """Whatever the test has run before is the starting point, for the clean run too."""
        if hasattr(server, "bill") and server not in self.billing:
            self.billing.append(server)
        cause = case.failure if case.failure.isdigit() else ""
        self.check_under(failing(server, case.kind.matches, case.failure), case.kind.affects, cause, *command)

    def check_under(self, fault, affects, cause, *command):
        self.check_commands(fault, affects, cause, [command])

    def check_commands(self, fault, affects, cause, commands):
        """`fault` is a context manager that gives a list, which is empty until something has failed."""
        feed, start = self._feed, self._feed.folder / "starting-point"
        margin_usd = 0
        if feed.root.exists():
            shutil.copytree(feed.root, start)
            margin_usd = self._ledger_less_bill()
        with fault as failed:
            results = [feed(*command, status=None) for command in commands]
        troubled = next((result for result in results if result.status), results[0])
        assert failed, "the command made no such request"
        during = self._contents()
        if troubled.status != 0:
            _assert_reported(troubled, cause)
            complete = {row["stage"] for row in during["completeness"] if row["status"] == "complete"}
            assert not complete.intersection(affects)

        for command in commands:
            feed(*command, *([] if command[0] == "export" else ["--retry"]))

        self.after_recovery()
        recovered = self._contents()
        assert self._ledger_less_bill() >= margin_usd - 1e-9
        # Ids may hold a port or a path, and then only a clean run with this test's own servers can agree.
        if recovered != _clean_contents.get(self._test_name):
            _clean_contents[self._test_name] = self._clean_run(start, commands)
        clean = _clean_contents[self._test_name]
        _assert_same(recovered, clean)
        assert _findings(during) <= _findings(clean)
        if troubled.status == 0:
            _assert_same(during, clean)  # It may get round a fault, but not claim to have.

    def _ledger_less_bill(self):
        spent_usd = self._feed.value("select coalesce(sum(coalesce(charged_usd, reserved_usd)), 0) from spend")
        return spent_usd - sum(server.bill for server in self.billing)

    def _clean_run(self, start, commands):
        self._feed.root.rename(self._feed.folder / "recovered")
        if start.exists():
            start.rename(self._feed.root)
        for command in commands:
            self._feed(*command)
        return self._contents()

    def _contents(self):
        """Every table but for its history, times and run ids, and the index."""
        tables = {}
        with Workspace(self._feed.root).store.published() as db:
            for table in schema.tables():
                if table.name not in self.history_tables:
                    stable = [c.name for c in table.columns if c.name not in self.varying_columns and not _is_stamp(c)]
                    columns = ", ".join(f'"{name}"' for name in stable)
                    tables[table.name] = db.rows(f"select {columns} from {table.name} order by all")
        # Rounds differ in their ids and their number, so only how they ended is compared.
        of_rounds = [row for row in tables["work"] if row["stage"].startswith("round_")]
        tables["work"] = [row for row in tables["work"] if row not in of_rounds]
        tables["work of rounds"] = sorted({(row["stage"], row["state"]) for row in of_rounds})
        index = LanceIndex(self._feed.root).open()
        rows = [] if index is None else index.to_arrow().to_pylist()
        tables["index"] = sorted(rows, key=lambda row: (row["video_id"], row["position"]))
        return json.loads(json.dumps(tables, default=str).replace(str(self._feed.folder), ""))


def _is_stamp(column):
    return column.type == "TIMESTAMPTZ" and column.name != "published_at"


def _assert_reported(result, cause):
    assert result.status == 1, result.err
    assert "Failed (" in result.err, result.err
    assert cause in result.err, result.err
    assert not _PYTHON_ERROR.search(result.err), result.err


def _assert_same(contents, clean):
    for name, rows in clean.items():
        assert contents[name] == rows, f"{name} differs from a clean run's"


def _findings(contents):
    """What was found to have no captions or no words."""
    return {(row["stage"], row["item_id"]) for row in contents["work"] if row["state"] in ("captionless", "empty")}
