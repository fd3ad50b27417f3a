"""How complete each stage is in each channel, worked out from its items and from the stages that it reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from feed_assets.core.errors import Halt
from feed_assets.core.faults import NOTICES, FaultKind
from feed_assets.core.secrets import redact
from feed_assets.core.values import now
from feed_assets.engine.difference import WAITING, ItemCounts
from feed_assets.engine.failures import HALT_PREFIX
from feed_assets.engine.run import Run
from feed_assets.engine.stage import INHERITED, SETTLED, TROUBLE, Graph, Progress, Reason, Stage, State, Status
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.progress import COMPLETENESS

# By stage, then channel.
ProgressByStage = Mapping[str, Mapping[str, Progress]]
# These stop a stage on purpose, so they leave it partial and not blocked.
_LIMITS = (FaultKind.CAP_REACHED, FaultKind.RUN_LIMIT)
_CAUSE_CHARACTERS = 300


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
    errors = _open_errors(db, stage, assessed) if assessed else {}
    for channel_id, progress in assessed.items():
        own_progress = _with_error(progress, errors.get(channel_id))
        statuses[channel_id] = _limited_by_inputs(graph, stage, channel_id, own_progress, known)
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
        code = Reason.WORK_LEFT if halt.kind in NOTICES else Reason.HALTED
        return Progress(status, code, f"{sentence}: {redact(halt.reason)}", settled, total)
    # Items that failed for a cause that can be mended are told apart later, by their open failures.
    return Progress(status, Reason.WORK_LEFT if states[WAITING] else Reason.UNAVAILABLE, sentence, settled, total)


def _open_errors(db: Session, stage: Stage, channel_ids: Iterable[str]) -> dict[str, str]:
    """By channel, the cause of one of the stage's open failures."""
    return db.pairs(
        f"""
        select channel_id, left(min(detail), {_CAUSE_CHARACTERS}) from channel_failures
        where stage = $stage and {one_of("channel_id", channel_ids)}
            and not {one_of("kind", NOTICES)} and not starts_with(item_id, $halt)
        group by channel_id
        """,
        stage=stage.name,
        halt=HALT_PREFIX,
    )


def _with_error(progress: Progress, cause: str | None) -> Progress:
    """A stage with an open failure isn't complete, even if it made do for that item."""
    if cause is None or progress.reason_code in TROUBLE:
        return progress
    # That a listing isn't meant to be whole is no part of the cause.
    if progress.reason_code is Reason.NOT_ASKED_FOR:
        return progress.held_back(Reason.FAILED, cause)
    sentence = progress.reason if cause in progress.reason else f"{progress.reason}: {cause}"
    return progress.held_back(Reason.FAILED, sentence)


def _limited_by_inputs(
    graph: Graph, stage: Stage, channel_id: str, progress: Progress, known: ProgressByStage
) -> Progress:
    """A stage is no more complete than what it reads, and it names the stage where the shortfall began."""
    if progress.reason_code in TROUBLE:
        return progress
    if origin := origin_of_trouble(graph, stage, channel_id, known):
        name, earlier = origin
        if earlier.status is Status.BLOCKED and progress.status is Status.NOT_STARTED:
            sentence = f"waits for {name}, which is blocked: {earlier.reason}"
            return progress._replace(status=Status.BLOCKED, reason_code=Reason.INPUT_BLOCKED, reason=sentence)
        sentence = f"{progress.reason}, but {name} is {_in_words(earlier.status)}: {earlier.reason}"
        return progress.held_back(Reason.INPUT_INCOMPLETE, sentence)
    for name, earlier in _inputs(stage, channel_id, known):
        is_unfinished = earlier.status is not Status.COMPLETE and earlier.total_count > 0
        if is_unfinished and graph[name].limits_later_stages and progress.status is Status.COMPLETE:
            return progress.held_back(Reason.INPUT_LIMITED, f"{progress.reason}, but {name} is not complete")
    return progress


def origin_of_trouble(
    graph: Graph, stage: Stage, channel_id: str, known: ProgressByStage
) -> tuple[str, Progress] | None:
    """The earlier stage whose own trouble holds this one back, if there is one. A block comes before the rest."""
    origins = []
    for name, earlier in _inputs(stage, channel_id, known):
        if earlier.reason_code in TROUBLE:
            further_back = earlier.reason_code in INHERITED and origin_of_trouble(graph, graph[name], channel_id, known)
            origins.append(further_back or (name, earlier))
    return min(origins, key=lambda origin: origin[1].status is not Status.BLOCKED, default=None)


def _inputs(stage: Stage, channel_id: str, known: ProgressByStage) -> list[tuple[str, Progress]]:
    names = (stage.gate.stage, *stage.deps) if stage.gate else stage.deps
    return [(name, known[name][channel_id]) for name in names if channel_id in known[name]]


def _in_words(status: Status) -> str:
    return status.replace("_", " ")
