"""Visiting many videos: each once, for its details and its captions together, within the allowance."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from feed_assets.core.concurrency import as_finished
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, Wait
from feed_assets.sources import retries
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.records import Observation
from feed_assets.sources.youtube.backlog import visits_bring_captions
from feed_assets.sources.youtube.dubs import clear_suspicion, drop_dub, holds_a_dub
from feed_assets.sources.youtube.offers import spoken_language
from feed_assets.sources.youtube.pace import Allowance
from feed_assets.sources.youtube.streak import Streak
from feed_assets.sources.youtube.videos import VideoPage, fetch_captions, open_page


class Visits:
    """One for a run. What a visit for details learned of the captions is kept for the stage that asks next."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._allowance = Allowance(run.workspace)
        self._detail_faults, self._caption_faults = Streak(), Streak()
        self._caption_results: dict[str, State | SourceFault] = {}
        self._has_visited = False

    def details(self, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
        return self._paced(self._visit_for_details, items, (self._detail_faults, self._caption_faults))

    def captions(self, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
        to_visit = [item for item in items if item.item_id not in self._caption_results]
        yield from [self._caption_outcome(item) for item in items if item.item_id in self._caption_results]
        yield from self._paced(self._visit_for_captions, to_visit, (self._caption_faults,))

    def _paced(
        self, visit: Callable[[Item], Outcome], items: Sequence[Item], streaks: Sequence[Streak]
    ) -> Iterator[Outcome | Wait]:
        """One at a time until a visit works, and again after one fails, so that a block costs few requests."""
        left = deque(items)
        waits: list[Wait] = []

        def is_going_well() -> bool:
            return self._has_visited and not any(streak.has_faults for streak in streaks)

        def counted(ticket: str, item: Item) -> Outcome:
            with self._allowance.visiting(ticket):
                return visit(item)

        def next_visits() -> Iterator[Callable[[], Outcome]]:
            while left:
                if isinstance(ticket := self._allowance.take(), Wait):
                    waits.append(ticket)
                    return
                is_alone = not is_going_well()
                yield partial(counted, ticket, left.popleft())
                if is_alone or not is_going_well():
                    return

        while left:
            for streak in streaks:
                streak.halt_if_too_long()
            if waits:
                yield waits.pop()
            with ThreadPoolExecutor(self._at_once) as threads:
                for _, outcome in as_finished(threads, next_visits(), self._at_once):
                    self._has_visited = True
                    yield outcome

    @property
    def _at_once(self) -> int:
        """More would only queue at the throttle, and make Ctrl-C wait for them."""
        settings = self._run.settings.youtube
        return min(settings.concurrency, math.ceil(2 * settings.requests_per_second) or settings.concurrency)

    def _visit_for_details(self, item: Item) -> Outcome:
        takes_captions = visits_bring_captions(self._run.settings) and item.row["needs_captions"]
        try:
            page = open_page(self._run, item.item_id)
        except SourceFault as fault:
            self._detail_faults.note(fault)
            if takes_captions:
                self._note_captions(item, fault)
            return retries.outcome_of(item, fault)
        self._observe(page.record)
        self._detail_faults.note(page.record_fault)
        if takes_captions and self._is_still_selected(item):
            self._take_captions(item, page)
        return retries.outcome_of(item, page.record_fault) if page.record_fault else Outcome(item)

    def _visit_for_captions(self, item: Item) -> Outcome:
        try:
            self._take_captions(item, open_page(self._run, item.item_id))
        except SourceFault as fault:
            self._note_captions(item, fault)
        return self._caption_outcome(item)

    def _take_captions(self, item: Item, page: VideoPage) -> None:
        if item.row["may_be_dub"] and self._clears_held_track(item, page):
            self._note_captions(item, State.DONE)
            return
        try:
            seen = fetch_captions(self._run, page)
        except SourceFault as fault:
            self._note_captions(item, fault)
            return
        with self._run.store.transaction() as db:
            if item.row["may_be_dub"]:
                drop_dub(db, item.item_id)
            if seen:
                observe(db, self._run.run_id, [seen])
        if seen is None:
            self._note_captions(item, State.CAPTIONLESS)
        else:
            self._note_captions(item, State.DONE if seen.tracks else State.EMPTY)

    def _clears_held_track(self, item: Item, page: VideoPage) -> bool:
        """One that is no dub's is kept as it is, since other words would have their results bought again."""
        with self._run.store.transaction() as db:
            if page.captions_fault or holds_a_dub(db, item.item_id, spoken_language(page.info)):
                return False
            clear_suspicion(db, item.item_id)
        return True

    def _note_captions(self, item: Item, result: State | SourceFault) -> None:
        self._caption_results[item.item_id] = result
        self._caption_faults.note(result if isinstance(result, SourceFault) else None)

    def _caption_outcome(self, item: Item) -> Outcome:
        result = self._caption_results[item.item_id]
        if isinstance(result, SourceFault):
            return retries.outcome_of(item, result)
        # A later look at a dropped dub would go to the paid providers too.
        is_final = result is State.DONE or item.row["may_be_dub"]
        recheck_at = None if is_final else retries.after(retries.RECHECKS, item.attempts)
        return Outcome(item, state=result, retry_at=recheck_at)

    def _is_still_selected(self, item: Item) -> bool:
        """Its exact date, length or title may fail a filter that the listing's passed."""
        if not item.row["is_filtered"]:
            return True
        with self._run.store.transaction() as db:
            return bool(db.value("select count(*) from selected_videos where video_id = $id", id=item.item_id))

    def _observe(self, seen: Observation) -> None:
        with self._run.store.transaction() as db:
            observe(db, self._run.run_id, [seen])
