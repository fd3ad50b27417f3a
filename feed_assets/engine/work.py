"""Working through a stage's due items, in batches."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing

import duckdb

from feed_assets.core.concurrency import chunks
from feed_assets.core.errors import FeedError, Halt, is_ctrl_c, is_disk_full
from feed_assets.core.log import log
from feed_assets.core.progress import Bar, duration
from feed_assets.core.values import now
from feed_assets.engine import completeness
from feed_assets.engine.difference import Difference
from feed_assets.engine.results import commit
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Item, Outcome, Progress, Reason, Stage, State, Status, Wait
from feed_assets.engine.turns import HandOverSchedule, Turn

COMMIT_EVERY_S = 5.0
_SHOWN_WAIT_S = 5
_LOGGED_WAIT_S = 60
_SHOW_WAIT_EVERY_S = 60


class Work:
    """Does a stage's items, and commits every few seconds. A slow stage also hands over every so often."""

    def __init__(self, run: Run, difference: Difference, turn: Turn, items: Sequence[Item], bar: Bar) -> None:
        self._run, self._difference, self._turn, self._bar = run, difference, turn, bar
        self._stage = difference.stage
        self._left = {item.item_id: item for item in items}
        self._uncommitted: list[Outcome] = []
        self._committed_at = time.monotonic()
        self._schedule = HandOverSchedule()

    def do(self) -> None:
        self._show_time_left()
        for batch in chunks(list(self._left.values()), self._stage.batch_size):
            try:
                with closing(_isolated(self._run, self._stage, batch)) as steps:
                    for step in steps:
                        if isinstance(step, Wait):
                            self._wait(step)
                        else:
                            self._take(step)
            finally:
                self._commit()

    def _take(self, outcome: Outcome) -> None:
        self._uncommitted.append(outcome)
        self._left.pop(outcome.item.item_id, None)
        self._turn.note(outcome)
        self._schedule.note_result()
        self._bar.update()
        if time.monotonic() - self._committed_at > COMMIT_EVERY_S:
            self._commit()
            self._show_time_left()
        if self._left and self._schedule.is_due():
            self._hand_over()

    def _wait(self, wait: Wait) -> None:
        until = time.monotonic() + wait.seconds
        self._commit()
        if self._schedule.is_due_before_wait(wait.seconds):
            self._hand_over()
        if wait.seconds >= _LOGGED_WAIT_S:
            log.info("%s waits %s: %s", self._stage.name, duration(wait.seconds), wait.reason)
        while (left_s := until - time.monotonic()) > 0:
            if left_s >= _SHOWN_WAIT_S:
                self._show_time_left(f"waiting {duration(left_s)}: {wait.reason}")
                self._bar.refresh()
            time.sleep(min(left_s, _SHOW_WAIT_EVERY_S))
        self._show_time_left()

    def _commit(self) -> None:
        outcomes, self._uncommitted = self._uncommitted, []
        commit(self._run, self._stage, outcomes)
        self._committed_at = time.monotonic()

    def _show_time_left(self, *notes: str) -> None:
        if self._stage.is_slow:
            self._bar.expect(self._stage.expected_seconds(self._run.workspace, self._run.channel_ids or ()), *notes)

    def _hand_over(self) -> None:
        if not self._stage.is_slow:
            return
        self._commit()
        self._show_time_left()
        self._write_progress()
        self._turn.catch_up(self._turn.held_back | self._left.keys())
        self._run.store.publish()
        log.info("%s: %s; published so far", self._stage.name, self._bar.summary())
        self._schedule.note_hand_over()

    def _write_progress(self) -> None:
        with self._run.store.transaction() as db:
            by_state = self._difference.count_items(db).by_state
            statuses = {}
            for channel_id in filter(None, {item.channel_id for item in self._left.values()}):
                done, total = sum(by_state[channel_id][state] for state in SETTLED), by_state[channel_id].total()
                sentence = ", ".join([f"{done} of {total} {self._stage.unit} so far", *self._bar.notes])
                statuses[channel_id] = Progress(Status.IN_PROGRESS, Reason.RUNNING, sentence, done, total)
            completeness.write(db, self._run, {self._stage.name: statuses}, {})


def _isolated(run: Run, stage: Stage, items: Sequence[Item]) -> Generator[Outcome | Wait]:
    """The batch's outcomes, with an unexpected error pinned on the item that caused it."""
    left = {item.item_id: item for item in items}
    try:
        for step in stage.process(run, items):
            if isinstance(step, Outcome):
                left.pop(step.item.item_id, None)
            yield step
    except (Halt, FeedError, MemoryError, duckdb.OperationalError, duckdb.FatalException):
        raise
    except Exception as error:
        if is_ctrl_c(error):
            raise KeyboardInterrupt from error
        if is_disk_full(error):
            raise
        log.debug("%s raised", stage.name, exc_info=True)
        for item in left.values():
            if len(items) > 1:
                yield from _isolated(run, stage, [item])
            else:
                detail = f"{type(error).__name__}: {error}"
                yield Outcome(item, state=State.FAILED, detail=detail, retry_at=now())
