"""Where a round has got to, and whether a batch may pass."""

from collections.abc import Sequence
from uuid import uuid4

from feed_assets.core.values import Row, digest, now
from feed_assets.engine.failures import open_failures
from feed_assets.engine.run import Run
from feed_assets.operations.scope import Scope
from feed_assets.sources.registry import Source
from feed_assets.store.lance import LanceIndex
from feed_assets.store.tables.live import ROUNDS

MAX_FRAGMENTS = 500


class Round:
    def __init__(self, run: Run, scope: Scope) -> None:
        self._run = run
        with run.store.transaction() as db:
            unfinished = db.rows("from rounds where path = $path and finished_at is null", path=str(scope.path))
        fresh = {"round_id": uuid4().hex[:16], "path": str(scope.path), "passed_batches": [], "started_at": now()}
        self.row: Row = unfinished[0] if unfinished else fresh
        source_ids = list(dict.fromkeys(source.source_id for _, sources in scope.batches for source in sources))
        self._save(name=scope.name, sanity_query=scope.sanity_query, source_ids=source_ids, halt_reason=None)

    def has_passed(self, sources: Sequence[Source]) -> bool:
        return digest(sources) in self.row["passed_batches"]

    def validate(self, name: str, sources: Sequence[Source]) -> bool:
        """A channel that the gate kept out, or that doesn't exist, is a result and not an error."""
        with self._run.store.transaction() as db:
            errors = [f for f in open_failures(db, sources) if f["is_error"] and f["kind"] != "not_found"]
        fragment_count = LanceIndex(self._run.workspace.root).fragment_count()
        if errors:
            self._save(halt_reason=f"{name} has {len(errors)} failures, such as: {errors[0]['detail']}")
        elif fragment_count >= MAX_FRAGMENTS:
            self._save(halt_reason=f"after {name}, the index has {fragment_count} fragments")
        else:
            self._save(passed_batches=[*self.row["passed_batches"], digest(sources)])
        return self.has_passed(sources)

    def finish(self) -> None:
        self._save(finished_at=now())

    def _save(self, **changes: object) -> None:
        self.row |= changes
        with self._run.store.transaction() as db:
            db.upsert(ROUNDS, [self.row])
