"""How complete each stage is in each channel, worked out from its items and from the stages that it reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import redact
from feed_assets.core.values import now
from feed_assets.engine.difference import WAITING, ItemCounts
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Graph, Progress, Reason, Stage, State, Status
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.progress import COMPLETENESS

# By stage, then channel.
ProgressByStage = Mapping[str, Mapping[str, Progress]]
# These stop a stage on purpose, so they leave it partial and not blocked.
_LIMITS = (FaultKind.CAP_REACHED, FaultKind.RUN_LIMIT)


def stored(db: Session, channel_ids: Iterable[str]) -> ProgressByStage:
    by_stage: dict[str, dict[str, Progress]] = defaultdict(dict)
    for row in db.rows(f"from completeness where {one_of('channel_id', channel_ids)}"):
        by_stage[row["stage"]][row["channel_id"]] = Progress(
            Status(row["status"]), Reason(row["reason_code"]), row["reason"], row["done_count"], row["total_count"]
        )
    return by_stage


def assess(
    db: Session,
    graph: Graph,
    stage: Stage,
    channel_ids: Iterable[str],
    counted: ItemCounts,
    known: ProgressByStage,
    halt: Halt | None = None,
) -> dict[str, Progress]:
    own = {channel_id: _from_items(stage, counted.by_state[channel_id], halt) for channel_id in counted.channel_ids}
    assessed = stage.assess(db, own) if own else {}
    statuses = dict.fromkeys(channel_ids, Progress(Status.NOT_STARTED, Reason.SWITCHED_OFF, stage.off_reason))
    for channel_id, progress in assessed.items():
        statuses[channel_id] = _limited_by_inputs(graph, stage, channel_id, progress, known)
    return statuses


def write(db: Session, run: Run, statuses: ProgressByStage, known: ProgressByStage) -> None:
    """Only changes are written, so that a run with nothing to do leaves the database alone."""
    rows = [
        {"channel_id": channel_id, "stage": name, **progress._asdict(), "run_id": run.run_id, "updated_at": now()}
        for name, by_channel in statuses.items()
        for channel_id, progress in by_channel.items()
        if known.get(name, {}).get(channel_id) != progress
    ]
    db.upsert(COMPLETENESS, rows)


def _from_items(stage: Stage, states: Counter[str], halt: Halt | None) -> Progress:
    total, settled = states.total(), sum(states[state] for state in SETTLED)
    if not total:
        return Progress(Status.NOT_STARTED, Reason.NOTHING_TO_DO, f"no {stage.unit} to work on")
    notes = [f"{count} {state}" for state, count in sorted(states.items()) if state != State.DONE]
    sentence = ", ".join([f"{states[State.DONE]} of {total} known {stage.unit} done", *notes])
    if settled == total:
        return Progress(Status.COMPLETE, Reason.ALL_DONE, sentence, settled, total)
    is_stuck = states[State.BLOCKED] or (halt and halt.kind not in _LIMITS)
    if is_stuck and not settled:
        status = Status.BLOCKED
    elif states[WAITING] == total and not halt:
        status = Status.NOT_STARTED
    else:
        status = Status.PARTIAL
    if halt:
        return Progress(status, Reason.HALTED, f"{sentence}: {redact(halt.reason)}", settled, total)
    return Progress(status, Reason.WORK_LEFT, sentence, settled, total)


def _limited_by_inputs(
    graph: Graph, stage: Stage, channel_id: str, progress: Progress, known: ProgressByStage
) -> Progress:
    """Finishing all of an unfinished input doesn't make a stage complete, and a block is passed on."""
    inputs = (stage.gate.stage, *stage.deps) if stage.gate else stage.deps
    for name in inputs:
        earlier = known[name].get(channel_id)
        if earlier is None or not graph[name].limits_later_stages:
            continue
        if earlier.status is Status.BLOCKED and progress.status is Status.NOT_STARTED:
            sentence = f"waits for {name}, which is blocked"
            return progress._replace(status=Status.BLOCKED, reason_code=Reason.INPUT_BLOCKED, reason=sentence)
        is_unfinished = earlier.status is not Status.COMPLETE and earlier.total_count > 0
        if is_unfinished and progress.status is Status.COMPLETE:
            sentence = f"{progress.reason}, but {name} is not complete"
            return progress._replace(status=Status.PARTIAL, reason_code=Reason.INPUT_INCOMPLETE, reason=sentence)
    return progress
