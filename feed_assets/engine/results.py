"""Storing how each item's work ended."""

from collections.abc import Sequence

from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, now
from feed_assets.engine.failures import clear_failures, failure_row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Item, Outcome, Stage, State
from feed_assets.store.session import Session, literal, one_of
from feed_assets.store.tables.progress import FAILURES, WORK


def commit(run: Run, stage: Stage, outcomes: Sequence[Outcome]) -> None:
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


def remove_stale(run: Run, stage: Stage, item_ids: Sequence[str]) -> None:
    """Drop the results of items that are no longer among the stage's inputs."""
    if not item_ids:
        return
    stage.remove(run, item_ids)
    with run.store.transaction() as db:
        _delete_results(db, stage, item_ids)
        clear_failures(db, stage.name, item_ids)
        db.execute(f"delete from work where stage = {literal(stage.name)} and {one_of('item_id', item_ids)}")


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
        # Blocks in a row are counted, so that the least blocked go first next time.
        "attempts": (item.row["work_attempts"] if outcome.state is State.BLOCKED else item.attempts) + 1,
        "retry_at": outcome.retry_at,
        "updated_at": now(),
    }


def _failure_rows(run: Run, stage: Stage, outcome: Outcome) -> list[Row]:
    item, faults = outcome.item, outcome.faults
    if not faults and outcome.state in (State.FAILED, State.BLOCKED):
        faults = [Fault(FaultKind(outcome.state.value), outcome.detail or "")]
    video_id = _video_id(stage, item)
    return [failure_row(run, stage.name, item.item_id, fault, item.channel_id, video_id) for fault in faults]
