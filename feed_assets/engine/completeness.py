"""Status is data: each channel's standing in each stage, derived from its items."""

from collections import Counter
from collections.abc import Iterable, Mapping

from feed_assets.core.errors import Halt
from feed_assets.core.secrets import redact
from feed_assets.core.values import now
from feed_assets.engine.difference import WAITING, Survey
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Stage, Standing, State, Status
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.progress import COMPLETENESS

# By stage, then channel.
Standings = Mapping[str, Mapping[str, Standing]]


def stored(db: Session, channel_ids: Iterable[str]) -> dict[str, dict[str, Standing]]:
    from feed_assets.stages.graph import stages

    standings: dict[str, dict[str, Standing]] = {name: {} for name in stages()}
    for row in db.rows(f"from completeness where {one_of('channel_id', channel_ids)}"):
        standing = Standing(Status(row["status"]), row["reason"], row["done_count"], row["total_count"])
        standings.setdefault(row["stage"], {})[row["channel_id"]] = standing
    return standings


def assess(
    db: Session, stage: Stage, channel_ids: Iterable[str], survey: Survey, known: Standings, halt: Halt | None = None
) -> dict[str, Standing]:
    counted = {channel_id: _count(stage, survey.tallies[channel_id], halt) for channel_id in survey.channel_ids}
    assessed = stage.assess(db, counted) if counted else {}
    off = dict.fromkeys(channel_ids, Standing(Status.NOT_STARTED, stage.off_reason))
    return off | {c: _held_back(stage, c, standing, known) for c, standing in assessed.items()}


def write(db: Session, run: Run, standings: Standings, known: Standings) -> None:
    """Only changes are written, so that a run with nothing to do leaves the database alone."""
    rows = [
        {"channel_id": channel_id, "stage": name, **standing._asdict(), "run_id": run.run_id, "updated_at": now()}
        for name, by_channel in standings.items()
        for channel_id, standing in by_channel.items()
        if known.get(name, {}).get(channel_id) != standing
    ]
    db.upsert(COMPLETENESS, rows)


def _count(stage: Stage, tally: Counter[str], halt: Halt | None) -> Standing:
    total, settled = tally.total(), sum(tally[state] for state in SETTLED)
    if not total:
        return Standing(Status.NOT_STARTED, f"no {stage.unit} to work on")
    notes = [f"{count} {state}" for state, count in sorted(tally.items()) if state != State.DONE]
    reason = ", ".join([f"{tally[State.DONE]} of {total} known {stage.unit} done", *notes])
    if settled == total:
        return Standing(Status.COMPLETE, reason, settled, total)
    if halt:
        reason += f": {redact(halt.reason)}"
    is_stuck = tally[State.BLOCKED] or (halt and halt.kind not in ("cap_reached", "run_limit"))
    if is_stuck and not settled:
        return Standing(Status.BLOCKED, reason, settled, total)
    is_untouched = tally[WAITING] == total and not halt
    return Standing(Status.NOT_STARTED if is_untouched else Status.PARTIAL, reason, settled, total)


def _held_back(stage: Stage, channel_id: str, standing: Standing, known: Standings) -> Standing:
    """Finishing all of an unfinished input doesn't make a stage complete, and a block is passed on."""
    from feed_assets.stages.graph import stages

    for name in (*(["preflight_verdicts"] if stage.is_gated else []), *stage.deps):
        earlier = known[name].get(channel_id)
        if earlier is None or not stages()[name].limits_later_stages:
            continue
        if earlier.status is Status.BLOCKED and standing.status is Status.NOT_STARTED:
            return standing._replace(status=Status.BLOCKED, reason=f"waits for {name}, which is blocked")
        is_unfinished = earlier.status is not Status.COMPLETE and earlier.total_count > 0
        if is_unfinished and standing.status is Status.COMPLETE:
            return standing._replace(status=Status.PARTIAL, reason=f"{standing.reason}, but {name} is not complete")
    return standing
