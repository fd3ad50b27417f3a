"""A round: a scope file's batches in order, each validated before the next."""

import shlex
from collections.abc import Sequence
from uuid import uuid4

from feed_assets.core.faults import FaultKind
from feed_assets.core.log import log
from feed_assets.core.values import Row, digest, now
from feed_assets.engine.run import Run
from feed_assets.operations.failures import open_failures
from feed_assets.operations.scope import Scope
from feed_assets.operations.updater import Updater
from feed_assets.sources.registry import Source, as_registered, channels_of, register
from feed_assets.stages.graph import routine, stages
from feed_assets.store.lance import LanceIndex
from feed_assets.store.session import Session
from feed_assets.store.tables.live import ROUNDS

MAX_FRAGMENTS = 500


def run_round(updater: Updater, scope: Scope, is_full: bool) -> Row:
    """Take the batches that haven't passed yet, up to the first that doesn't. Returns the round's row."""
    progress = Round(updater.run, scope)
    for name, batch in scope.batches:
        if progress.has_passed(batch):
            continue
        log.info("%s: %s", scope.name, name)
        with updater.run.store.transaction() as db:
            sources = register(db, progress.without_removed(db, batch))
        updater.update(sources, routine(), is_full)
        if not progress.validate(name, batch, sources):
            return progress.row
    progress.finish()
    return progress.row


class Round:
    def __init__(self, run: Run, scope: Scope) -> None:
        self._run = run
        with run.store.transaction() as db:
            unfinished = db.rows("from rounds where path = $path and finished_at is null", path=str(scope.path))
        fresh = {"round_id": uuid4().hex[:16], "path": str(scope.path), "passed_batches": [], "started_at": now()}
        self.row: Row = unfinished[0] if unfinished else fresh
        source_ids = list(dict.fromkeys(source.source_id for source in scope.sources))
        self._save(name=scope.name, sanity_query=scope.sanity_query, source_ids=source_ids, halt_reason=None)

    def has_passed(self, sources: Sequence[Source]) -> bool:
        return _batch_hash(sources) in self.row["passed_batches"]

    def without_removed(self, db: Session, sources: Sequence[Source]) -> list[Source]:
        """A source that halted this round, and that a person has removed since, stays out of it."""
        active = db.column("select source_id from sources where is_active")
        removed = set(self.row.get("halting_source_ids") or ()).difference(active)
        return [source for source in sources if source.source_id not in removed]

    def validate(self, name: str, batch: Sequence[Source], taken: Sequence[Source]) -> bool:
        """`taken` is the batch without what was removed."""
        with self._run.store.transaction() as db:
            failing = [(source, errors) for source in as_registered(db, taken) if (errors := _errors_of(db, source))]
            channel_ids = channels_of(db, [source for source, _ in failing[:1]])
        fragment_count = LanceIndex(self._run.workspace.root).fragment_count()
        if failing:
            halting = {*(self.row.get("halting_source_ids") or ()), *(source.source_id for source, _ in failing)}
            self._save(halt_reason=_why_halted(name, failing, channel_ids), halting_source_ids=sorted(halting))
        elif fragment_count >= MAX_FRAGMENTS:
            self._save(halt_reason=f"after {name}, the index has {fragment_count} fragments")
        else:
            self._save(passed_batches=[*self.row["passed_batches"], _batch_hash(batch)])
        return self.has_passed(batch)

    def finish(self) -> None:
        self._save(finished_at=now())

    def _save(self, **changes: object) -> None:
        self.row |= changes
        with self._run.store.transaction() as db:
            db.upsert(ROUNDS, [self.row])


def _errors_of(db: Session, source: Source) -> list[Row]:
    """A channel that the gate kept out, or that doesn't exist, is a result and not an error."""
    by_channel = {name for name in routine() if stages()[name].is_partitioned}
    return [
        failure
        for failure in open_failures(db, [source])
        if failure["is_error"] and failure["kind"] != FaultKind.NOT_FOUND and failure["stage"] in by_channel
    ]


def _why_halted(batch_name: str, failing: Sequence[tuple[Source, list[Row]]], channel_ids: Sequence[str]) -> str:
    source, errors = failing[0]
    others = f" and {len(failing) - 1} more of its sources" if len(failing) > 1 else ""
    ways_on = [f"`feed remove {shlex.quote(source.ref)}`"]
    if source.is_live and len(channel_ids) == 1:
        ways_on.append(f"`feed override {channel_ids[0]} NO_GO --reason '...'`")
    return (
        f"in {batch_name}, {source.name or source.ref}{others} failed: {errors[0]['detail']}. "
        f"To go on without it, first run {' or '.join(ways_on)}"
    )


def _batch_hash(sources: Sequence[Source]) -> str:
    return digest(
        [(source.source_id, source.expect, source.policy.model_dump(exclude_none=True)) for source in sources]
    )
