"""A run: who it is, whether it is alive, and what happens when it ends."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import uuid4

from feed_assets.core.log import log
from feed_assets.core.settings import Settings
from feed_assets.engine.last_settings import record_settings
from feed_assets.engine.workspace import Workspace
from feed_assets.store.database import Store, is_held
from feed_assets.store.session import one_of

T = TypeVar("T")
# While other runs go on, a copy for analysts is skipped if copying would take more than this share of the time.
PUBLISHING_SHARE = 0.05
_COPIED_BYTES_A_SECOND = 300e6
_LOOK_EVERY_S = 0.1


@dataclass
class Run:
    workspace: Workspace
    run_id: str
    budget_id: str
    channel_ids: Sequence[str] | None
    # The run of the command that started this one.
    parent: "Run | None" = None
    # What is put here is closed as the run ends.
    cleanup: ExitStack = field(default_factory=ExitStack)
    _shared: dict[object, Any] = field(default_factory=dict)
    _sharing: threading.RLock = field(default_factory=threading.RLock)

    @classmethod
    def for_reading(cls, workspace: Workspace) -> "Run":
        """For a search or a question. What it spends is on the ledger at once, and in the next copy."""
        run_id = str(uuid4())
        return cls(workspace, run_id, run_id, None)

    @property
    def outermost(self) -> "Run":
        """What it shares lasts for the whole command."""
        return self.parent.outermost if self.parent else self

    @property
    def cap_id(self) -> str:
        """What `budget.run_usd` caps. The passes of `--watch` have budget ids that differ only after a slash."""
        return self.budget_id.partition("/")[0]

    def start_new_budget(self) -> None:
        """For a reader that lives long: each search is a command of its own."""
        self.budget_id = str(uuid4())

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def store(self) -> Store:
        return self.workspace.store

    def shared(self, make: Callable[["Run"], T]) -> T:
        """`make(run)`, built once a run: a client, a probe's result, a model."""
        with self._sharing:
            if make not in self._shared:
                self._shared[make] = make(self)
            return self._shared[make]


@contextmanager
def running(
    workspace: Workspace,
    channel_ids: Sequence[str] | None = None,
    run_id: str | None = None,
    budget_id: str | None = None,
    parent: Run | None = None,
) -> Iterator[Run]:
    """Wrap anything that writes. However it ends, analysts then see what it committed.

    Runs on the same channel take turns, so that no work is done or bought twice.
    """
    store = workspace.store
    run_id = run_id or str(uuid4())
    with store.transaction():
        pass  # A warehouse from a newer version is refused here, before any lock file is made.
    record_settings(workspace.root, workspace.config)
    try:
        with ExitStack() as locks:
            with store.lock("new-runs"), store.lock("runs"):
                locks.enter_context(store.lock(f"run-{run_id}"))
            for channel_id in sorted(channel_ids or ()):
                locks.enter_context(store.lock(f"channel-{channel_id}"))
            run = Run(workspace, run_id, budget_id or run_id, channel_ids, parent)
            with run.cleanup:
                yield run
    finally:
        live_run_ids(store)  # Sweeps this run's lock away.
        publish_changes(store)


@contextmanager
def without_runs(store: Store) -> Iterator[None]:
    """No run goes on or starts meanwhile, as it might store again what it had read before."""
    has_said_so = False
    while True:
        # Not the `runs` lock: a run that is ending takes that inside a transaction, which ours would wait for.
        with store.lock("new-runs"):
            if not live_run_ids(store):
                yield
                return
        if not has_said_so:
            log.info("Waiting for the runs that are going to end. Ctrl-C leaves everything as it is.")
            has_said_so = True
        time.sleep(_LOOK_EVERY_S)


def live_run_ids(store: Store) -> list[str]:
    """A run holds a lock named for it. Those of runs that have ended or died are swept away."""
    live = []
    with store.lock("runs"):
        for path in (store.private / "locks").glob("run-*.lock"):
            if is_held(store.lock(path.stem)):
                live.append(path.stem.removeprefix("run-"))
            else:
                path.unlink(missing_ok=True)
    return live


def publish_changes(store: Store) -> None:
    """Clear what dead runs left in progress, and publish. The last run to end always publishes."""
    if not store.has_unpublished_changes:
        return
    with store.transaction() as db:
        live = live_run_ids(store)
        abandoned = f"status = 'in_progress' and not {one_of('run_id', live)}"
        if db.value(f"select count(*) from completeness where {abandoned}"):
            db.execute(
                "update completeness set status = 'partial', reason_code = 'interrupted', updated_at = now(), "
                f"reason = 'the run was interrupted; the next one continues' where {abandoned}"
            )
    if not live or _copy_is_due(store):
        store.publish()


def _copy_is_due(store: Store) -> bool:
    last_copy = store.published_path if store.published_path.exists() else store.path
    copy_s = 0.25 + store.path.stat().st_size / _COPIED_BYTES_A_SECOND
    return time.time() - last_copy.stat().st_mtime > copy_s / PUBLISHING_SHARE
