"""Bring one stage up to date: do what is missing, commit in batches, and record how far it got."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

import duckdb
from tqdm import tqdm

from feed_assets.core.concurrency import chunks
from feed_assets.core.errors import FeedError, Halt, is_disk_full
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.progress import progress_bar
from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, now
from feed_assets.engine import completeness
from feed_assets.engine.difference import Difference, ItemCounts
from feed_assets.engine.failures import HALT_PREFIX, clear_failures, failure_row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Graph, Item, Outcome, Progress, Reason, Stage, State, Status
from feed_assets.store.session import Session, literal, one_of
from feed_assets.store.tables.progress import FAILURES, WORK

COMMIT_EVERY_S = 5.0


@dataclass
class Report:
    """What one run did in one stage. Counts are of new, unchanged and failed items, by channel."""

    counts: dict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    statuses: dict[str, Progress] = field(default_factory=dict)
    halt: Halt | None = None


def run_stage(run: Run, graph: Graph, stage: Stage) -> Report:
    report = Report()
    difference = Difference(stage, run.workspace, run.channel_ids)
    channel_ids = list(run.channel_ids or ()) if stage.is_partitioned else []
    # Partitioned stages are covered by the run's channel locks.
    with nullcontext() if stage.is_partitioned else run.store.lock(f"stage-{stage.name}"):
        with _halting(report):
            stage.prepare(run)
            with _halting(report):
                _do_difference(run, difference, report)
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
    _log(stage, report)
    return report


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


def _do_difference(run: Run, difference: Difference, report: Report) -> None:
    stage = difference.stage
    with run.store.transaction() as db:
        items, stale = difference.due(db)
        if stage.is_partitioned:
            started = Progress(Status.IN_PROGRESS, Reason.RUNNING, "a run is working on it")
            completeness.write(db, run, {stage.name: {item.channel_id or "": started for item in items}}, {})
    if stale:
        stage.remove(run, stale)
        with run.store.transaction() as db:
            _delete_results(db, stage, stale)
            clear_failures(db, stage.name, stale)
            db.execute(f"delete from work where stage = {literal(stage.name)} and {one_of('item_id', stale)}")
    allowed = stage.within_run_limit(run, items)
    with progress_bar(stage.name, len(allowed), stage.unit) as bar:
        for batch in chunks(allowed, stage.batch_size):
            _do_batch(run, stage, batch, report, bar)
    if len(allowed) < len(items):
        raise Halt(FaultKind.RUN_LIMIT, f"{len(items) - len(allowed)} {stage.unit} are left for later runs")


def _do_batch(run: Run, stage: Stage, items: Sequence[Item], report: Report, bar: tqdm) -> None:
    finished: list[Outcome] = []
    committed_at = time.monotonic()
    try:
        for outcome in _isolated(run, stage, items):
            finished.append(outcome)
            bar.update()
            if outcome.state in SETTLED:
                report.counts[outcome.item.channel_id]["new"] += 1
            elif outcome.state is not State.DEFERRED:
                report.counts[outcome.item.channel_id]["failed"] += 1
            if time.monotonic() - committed_at > COMMIT_EVERY_S:
                due, finished = finished, []
                _commit(run, stage, due)
                committed_at = time.monotonic()
    finally:
        _commit(run, stage, finished)


def _isolated(run: Run, stage: Stage, items: Sequence[Item]) -> Iterator[Outcome]:
    """The batch's outcomes, with an unexpected error pinned on the item that caused it."""
    left = {item.item_id: item for item in items}
    try:
        for outcome in stage.process(run, items):
            left.pop(outcome.item.item_id, None)
            yield outcome
    except (Halt, FeedError, MemoryError, duckdb.OperationalError, duckdb.FatalException):
        raise
    except Exception as error:
        if is_disk_full(error):
            raise
        log.debug("%s raised", stage.name, exc_info=True)
        for item in left.values():
            if len(items) > 1:
                yield from _isolated(run, stage, [item])
            else:
                detail = f"{type(error).__name__}: {error}"
                yield Outcome(item, state=State.FAILED, detail=detail, retry_at=now())


def _commit(run: Run, stage: Stage, outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    with run.store.transaction() as db:
        _delete_results(db, stage, [o.item.item_id for o in outcomes if o.state in SETTLED])
        for table in stage.tables:
            rows = [row for o in outcomes if o.state in SETTLED for row in o.rows.get(table, ())]
            (db.insert if stage.item_column else db.upsert)(table, rows)
        db.upsert(WORK, [_work_row(stage, outcome) for outcome in outcomes])
        clear_failures(db, stage.name, [outcome.item.item_id for outcome in outcomes])
        db.upsert(FAILURES, [row for outcome in outcomes for row in _failure_rows(run, stage, outcome)])


def _delete_results(db: Session, stage: Stage, item_ids: Sequence[str]) -> None:
    if stage.item_column:
        for table in stage.tables:
            db.delete(table, stage.item_column, item_ids)


def _video_id(stage: Stage, item: Item) -> str | None:
    return item.item_id if stage.item_column == "video_id" else item.row.get("video_id")


def _work_row(stage: Stage, outcome: Outcome) -> Row:
    item = outcome.item
    return {
        "stage": stage.name,
        "item_id": item.item_id,
        "channel_id": item.channel_id,
        "video_id": _video_id(stage, item),
        "input_hash": item.input_hash,
        "state": outcome.state.value,
        "detail": outcome.detail and redact(outcome.detail),
        "attempts": item.attempts + 1,
        "retry_at": outcome.retry_at,
        "updated_at": now(),
    }


def _failure_rows(run: Run, stage: Stage, outcome: Outcome) -> list[Row]:
    item, faults = outcome.item, outcome.faults
    if not faults and outcome.state in (State.FAILED, State.BLOCKED):
        faults = [Fault(FaultKind(outcome.state.value), outcome.detail or "")]
    video_id = _video_id(stage, item)
    return [failure_row(run, stage.name, item.item_id, fault, item.channel_id, video_id) for fault in faults]


def _log(stage: Stage, report: Report) -> None:
    total = sum(report.counts.values(), Counter[str]())
    if total["new"] or total["failed"]:
        log.info("%s: %d new, %d unchanged, %d failed", stage.name, total["new"], total["unchanged"], total["failed"])
    if report.halt:
        log.warning("%s stopped: %s", stage.name, redact(report.halt.reason))
