"""What a stage declares. The engine, the Dagster assets and `feed status` all derive from it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import ClassVar, NamedTuple

from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.store.declare import Table
from feed_assets.store.session import Session

ALL_CHANNELS = "select channel_id from channels"
NO_CHANNELS = "select channel_id from channels where false"


class State(StrEnum):
    """How one item's work ended."""

    DONE = "done"
    EMPTY = "empty"
    CAPTIONLESS = "captionless"
    SKIPPED = "skipped"
    DEFERRED = "deferred"
    BLOCKED = "blocked"
    FAILED = "failed"


SETTLED = frozenset({State.DONE, State.EMPTY, State.CAPTIONLESS, State.SKIPPED})


class Status(StrEnum):
    """How much of one channel a stage has done."""

    NOT_STARTED = "not_started"
    IN_PROGRESS = "in_progress"
    COMPLETE = "complete"
    PARTIAL = "partial"
    BLOCKED = "blocked"


class Reason(StrEnum):
    """Why a stage has its status in a channel. The sentence beside it gives the particulars."""

    ALL_DONE = auto()
    NOTHING_TO_DO = auto()
    SWITCHED_OFF = auto()
    # All that can be had is done. The rest is private, upcoming or removed, or has no caption file.
    UNAVAILABLE = auto()
    # The listing was never meant to be whole: it is of a folder, or stops at a limit.
    NOT_ASKED_FOR = auto()
    # All of its input is done, but an earlier stage is short for one of the harmless reasons.
    INPUT_LIMITED = auto()

    WORK_LEFT = auto()
    RUNNING = auto()
    REBUILDING = auto()

    FAILED = auto()
    HALTED = auto()
    INTERRUPTED = auto()
    LISTING_SHORT = auto()
    GATE_CLOSED = auto()
    INPUT_BLOCKED = auto()
    INPUT_INCOMPLETE = auto()


# These only pass on why an earlier stage is short.
INHERITED = frozenset({Reason.INPUT_BLOCKED, Reason.INPUT_INCOMPLETE, Reason.INPUT_LIMITED})
# Work failed, was blocked or was cut short, here or in a stage that this one reads. The rest are no alarm.
TROUBLE = frozenset(
    {
        Reason.FAILED,
        Reason.HALTED,
        Reason.INTERRUPTED,
        Reason.LISTING_SHORT,
        Reason.GATE_CLOSED,
        Reason.INPUT_BLOCKED,
        Reason.INPUT_INCOMPLETE,
    }
)


class Gate(NamedTuple):
    """A stage that must let a channel through before others work on it."""

    stage: str
    # SQL for the ids of the channels that it has let through.
    cleared_channels: str


class Progress(NamedTuple):
    """One row of `completeness`."""

    status: Status
    reason_code: Reason
    reason: str
    done_count: int = 0
    total_count: int = 0

    def held_back(self, code: Reason, sentence: str) -> "Progress":
        """With this reason, and no longer complete."""
        status = Status.PARTIAL if self.status is Status.COMPLETE else self.status
        return self._replace(status=status, reason_code=code, reason=sentence)


@dataclass(frozen=True)
class Item:
    item_id: str
    channel_id: str | None
    input_hash: str
    attempts: int
    row: Row  # Every column that the stage's `inputs` selected.


def ids(items: Iterable[Item]) -> list[str]:
    return [item.item_id for item in items]


def by_channel(items: Iterable[Item]) -> list[list[Item]]:
    groups: dict[str | None, list[Item]] = {}
    for item in items:
        groups.setdefault(item.channel_id, []).append(item)
    return list(groups.values())


@dataclass(frozen=True)
class Outcome:
    """Rows replace the item's earlier ones in the stage's tables, but only when the state is settled.

    Without `retry_at`, the item is tried again only when its input changes.
    """

    item: Item
    rows: Mapping[Table, Sequence[Row]] = field(default_factory=dict)
    state: State = State.DONE
    detail: str | None = None
    retry_at: datetime | None = None
    faults: Sequence[Fault] = ()

    @classmethod
    def failed(cls, item: Item, kind: FaultKind, detail: str, retry_at: datetime | None = None) -> "Outcome":
        return cls(item, state=State.FAILED, detail=detail, retry_at=retry_at, faults=[Fault(kind, detail)])


class Wait(NamedTuple):
    """Yielded between outcomes, it has the engine commit what is done, and come back after so long."""

    seconds: float
    reason: str


class Stage:
    """One asset. A subclass's docstring is its description in the UI.

    Every run imports every stage to plan, so stages import slow libraries where they use them.
    """

    name: ClassVar[str]
    group: ClassVar[str]
    deps: ClassVar[tuple[str, ...]] = ()
    # The first is the asset's own table.
    tables: ClassVar[tuple[Table, ...]]
    # The column that holds the item's id in `tables`. None leaves their rows for the stage to manage.
    item_column: ClassVar[str | None] = "video_id"
    unit: ClassVar[str] = "videos"
    # Raise it when the same input should give another result.
    version: ClassVar[int] = 1
    batch_size: ClassVar[int] = 100
    is_partitioned: ClassVar[bool] = True
    # Whether `feed run` leaves it to a command of its own.
    is_on_request: ClassVar[bool] = False
    # Whether it can take hours. Then it hands over every so often: later stages take up what it has done, leaving
    # out the videos that it has yet to do, and the analysts' copy is published.
    is_slow: ClassVar[bool] = False
    gate: ClassVar[Gate | None] = None
    # Whether later stages can be complete only when this one is. Its `TROUBLE` reaches them either way.
    limits_later_stages: ClassVar[bool] = True
    # What `completeness` says of a channel outside `channels`.
    off_reason: ClassVar[str] = "not turned on for this channel"

    def channels(self, workspace: Workspace) -> str:
        """SQL for the ids of the channels that this stage applies to."""
        return ALL_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        """SQL for every item that should have a result: `item_id`, `channel_id`, `input_hash` and any more.

        Hash the body only, so that views, dates and stamps cause no work. Keep it cheap: every run asks.
        An optional `priority` column orders the work, lowest first.
        """
        raise NotImplementedError

    def covers(self, workspace: Workspace, channel_id: str) -> bool:
        with workspace.store.transaction() as db:
            return channel_id in db.column(self.channels(workspace))

    def ready(self, workspace: Workspace) -> str:
        """A SQL condition on the inputs. Items that fail it wait, and keep any earlier result."""
        return "true"

    def relevant_settings(self, workspace: Workspace) -> object:
        """The settings that change a result."""
        return None

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        """Those for which `prepare` or `finish` has something to do, even if no item does."""
        return ()

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        """What these videos would cost here. None if the stage is free under these settings."""
        return None

    def expected_seconds(self, workspace: Workspace, channel_ids: Collection[str]) -> float | None:
        """How long a slow stage needs for what these channels have left, if it can tell."""
        return None

    def within_run_limit(self, run: Run, items: Sequence[Item]) -> Sequence[Item]:
        """As many of the due items as one run should take."""
        return items

    def prepare(self, run: Run) -> None:
        """Called before the work is listed."""

    def process(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome | Wait]:
        """Do one batch, which may span channels. Raise `Halt` to leave the rest for a later run.

        After any other error, the items with no outcome yet are tried one at a time.
        """
        raise NotImplementedError

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        """Undo, outside `tables`, the results of items that are no longer among the inputs."""

    def finish(self, run: Run) -> None:
        """Called after the last batch."""

    def facts(self, db: Session, channel_id: str) -> Row:
        """More for the UI to show about one channel's result."""
        return {}

    def assess(self, db: Session, statuses: dict[str, Progress]) -> dict[str, Progress]:
        """Correct each channel's progress, where counting settled items isn't the whole truth."""
        return statuses


# Stages by name, each after those that it depends on.
Graph = Mapping[str, Stage]
