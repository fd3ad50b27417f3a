"""Bring stages up to date: do what is missing, and record how far each got."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Set
from contextlib import contextmanager, nullcontext
from functools import partial

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.progress import progress_bar
from feed_assets.core.secrets import redact
from feed_assets.engine import completeness
from feed_assets.engine.difference import Difference, ItemCounts
from feed_assets.engine.failures import HALT_PREFIX, clear_failures, failure_row
from feed_assets.engine.results import remove_stale
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Graph, Progress, Reason, Stage, Status
from feed_assets.engine.turns import Report, Turn
from feed_assets.engine.work import Work
from feed_assets.store.session import Session
from feed_assets.store.tables.progress import FAILURES


def run_in_order(run: Run, graph: Graph, names: Collection[str]) -> Iterator[tuple[Stage, Report]]:
    """Each of these stages, as it ends. While a slow one works, those after it take turns at what it has done."""
    stages = [stage for name, stage in graph.items() if name in names]
    turns: dict[Stage, Turn] = {}

    def catch_up(later_stages: Sequence[Stage], held_back: Set[str]) -> None:
        for stage in later_stages:
            # One that has halted would only halt again, so it waits for its last turn.
            if not turns[stage].report.halt:
                _take_turn(run, graph, stage, turns[stage], held_back)

    for place, stage in enumerate(stages):
        turns[stage] = Turn(partial(catch_up, stages[place + 1 :]))
    for stage, turn in turns.items():
        _take_turn(run, graph, stage, turn, frozenset())
        _log(stage, turn.report)
        yield stage, turn.report


def _take_turn(run: Run, graph: Graph, stage: Stage, turn: Turn, held_back: Set[str]) -> None:
    turn.begin(held_back)
    report = turn.report
    difference = Difference(stage, run.workspace, run.channel_ids)
    channel_ids = list(run.channel_ids or ()) if stage.is_partitioned else []
    # Partitioned stages are covered by the run's channel locks.
    with nullcontext() if stage.is_partitioned else run.store.lock(f"stage-{stage.name}"):
        with _halting(report):
            stage.prepare(run)
            with _halting(report):
                _do_difference(run, difference, turn)
            stage.finish(run)
        with run.store.transaction() as db:
            counted = difference.count_items(db)
            known = completeness.stored(db, channel_ids)
            if stage.is_partitioned:
                report.statuses = completeness.assess(db, graph, stage, channel_ids, counted, known, report.halt)
                completeness.write(db, run, {stage.name: report.statuses}, known)
            _record_halt(db, run, stage, channel_ids, counted, report.halt)
    for channel_id, states in counted.by_state.items():
        counts = report.counts[channel_id]
        counts["unchanged"] = max(0, sum(states[state] for state in SETTLED) - counts["new"])


@contextmanager
def _halting(report: Report) -> Iterator[None]:
    try:
        yield
    except Halt as halt:
        report.halt = report.halt or halt
    except FeedError as error:
        report.halt = report.halt or Halt(FaultKind.BAD_SETUP, str(error))


def _record_halt(
    db: Session, run: Run, stage: Stage, channel_ids: list[str], counted: ItemCounts, halt: Halt | None
) -> None:
    subjects: dict[str, str | None] = {HALT_PREFIX + c: c for c in channel_ids} or {HALT_PREFIX: None}
    clear_failures(db, stage.name, list(subjects))
    if halt:
        unfinished = {key: c for key, c in subjects.items() if counted.by_state[c].keys() - SETTLED}
        fault, halted = Fault(halt.kind, halt.reason), (unfinished or subjects).items()
        db.insert(FAILURES, [failure_row(run, stage.name, key, fault, channel_id) for key, channel_id in halted])


def _do_difference(run: Run, difference: Difference, turn: Turn) -> None:
    stage = difference.stage
    with run.store.transaction() as db:
        due, stale = difference.due(db)
        items = [item for item in due if turn.takes(item)]
        if stage.is_partitioned:
            started = Progress(Status.IN_PROGRESS, Reason.RUNNING, "a run is working on it")
            completeness.write(db, run, {stage.name: {item.channel_id or "": started for item in items}}, {})
    remove_stale(run, stage, stale)
    # What its earlier turns took counts against the run's limit.
    within_limit = stage.within_run_limit(run, [*turn.tried.values(), *items])
    allowed = [item for item in within_limit if turn.tried.get(item.item_id) is not item]
    if allowed:
        with progress_bar(stage.name, len(allowed), stage.unit) as bar:
            Work(run, difference, turn, allowed, bar).do()
    if len(allowed) < len(items):
        raise Halt(FaultKind.RUN_LIMIT, f"{len(items) - len(allowed)} {stage.unit} are left for later runs")


def _log(stage: Stage, report: Report) -> None:
    total = sum(report.counts.values(), Counter[str]())
    if total["new"] or total["failed"]:
        log.info("%s: %d new, %d unchanged, %d failed", stage.name, total["new"], total["unchanged"], total["failed"])
    if report.halt:
        log.warning("%s stopped: %s", stage.name, redact(report.halt.reason))
