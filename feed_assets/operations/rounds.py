"""A round: a scope file's batches in order, each validated before the next."""

from collections.abc import Sequence
from uuid import uuid4

from feed_assets.core.faults import FaultKind
from feed_assets.core.log import log
from feed_assets.core.values import Row, digest, now
from feed_assets.engine.run import Run
from feed_assets.operations.failures import open_failures
from feed_assets.operations.scope import Scope
from feed_assets.operations.updater import Updater
from feed_assets.sources.registry import Source, register
from feed_assets.stages.graph import routine
from feed_assets.store.lance import LanceIndex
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
            sources = register(db, batch)
        updater.update(sources, routine(), is_full)
        if not progress.validate(name, batch):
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

    def validate(self, name: str, sources: Sequence[Source]) -> bool:
        """A channel that the gate kept out, or that doesn't exist, is a result and not an error."""
        with self._run.store.transaction() as db:
            errors = [f for f in open_failures(db, sources) if f["is_error"] and f["kind"] != FaultKind.NOT_FOUND]
        fragment_count = LanceIndex(self._run.workspace.root).fragment_count()
        if errors:
            self._save(halt_reason=f"{name} has {len(errors)} failures, such as: {errors[0]['detail']}")
        elif fragment_count >= MAX_FRAGMENTS:
            self._save(halt_reason=f"after {name}, the index has {fragment_count} fragments")
        else:
            self._save(passed_batches=[*self.row["passed_batches"], _batch_hash(sources)])
        return self.has_passed(sources)

    def finish(self) -> None:
        self._save(finished_at=now())

    def _save(self, **changes: object) -> None:
        self.row |= changes
        with self._run.store.transaction() as db:
            db.upsert(ROUNDS, [self.row])


def _batch_hash(sources: Sequence[Source]) -> str:
    return digest(
        [(source.source_id, source.expect, source.policy.model_dump(exclude_none=True)) for source in sources]
    )
