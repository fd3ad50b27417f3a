"""One batch of recordings, from fetching their sound to storing their tracks."""

import time
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.progress import progress_bar
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Wait
from feed_assets.services.speech import downloads
from feed_assets.services.speech.audio import BrokenRecording
from feed_assets.services.speech.transcriber import Transcriber, Transcription, transcriber
from feed_assets.sources import retries
from feed_assets.sources.connectors import connector_of
from feed_assets.sources.faults import NotYet, SourceFault
from feed_assets.stages.speech.tracks import outcome_of_track, store_track

_MOST_REJECTED_IN_A_ROW = 3


def transcribe(run: Run, stage: str, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
    minutes = round(sum(item.row["duration_s"] or 0 for item in items) / 60)
    with progress_bar("transcribing", minutes or None, "minutes of audio") as bar:
        batch = _Batch(run, items, bar)
        with transcriber(run, stage, batch.note_progress) as workers:
            yield from batch.outcomes(workers)


class _Batch:
    def __init__(self, run: Run, items: Sequence[Item], bar: tqdm) -> None:
        self._run, self._bar = run, bar
        self._items = {item.item_id: item for item in items}
        self._reached_s: dict[str, float] = {}
        self._rejected_in_a_row = 0

    def outcomes(self, workers: Transcriber) -> Iterator[Outcome | Wait]:
        for item in self._items.values():
            try:
                path = yield from self._downloaded(item, workers)
            except SourceFault as fault:
                yield retries.outcome_of(item, fault)
                continue
            except Halt:
                yield from map(self._concluded, workers.drain())
                raise
            yield from map(self._concluded, workers.add(item.item_id, item.channel_id or "", path))
        yield from map(self._concluded, workers.drain())

    def _downloaded(self, item: Item, workers: Transcriber) -> Generator[Outcome | Wait, None, Path]:
        fetch = partial(connector_of(item.row["platform"]).fetch_audio, self._run, item)
        while True:
            try:
                return downloads.downloaded(self._run.store, item.item_id, fetch)
            except NotYet as refusal:
                wait = refusal.wait
            started = time.monotonic()
            yield from map(self._concluded, workers.drain())
            yield wait._replace(seconds=wait.seconds - (time.monotonic() - started))

    def note_progress(self, video_id: str, reached_s: float) -> None:
        self._reached_s[video_id] = max(reached_s, self._reached_s.get(video_id, 0))
        if minutes := round(sum(self._reached_s.values()) / 60) - self._bar.n:
            self._bar.update(minutes)

    def _concluded(self, transcription: Transcription) -> Outcome:
        item, problem = self._items[transcription.video_id], transcription.problem
        self.note_progress(item.item_id, item.row["duration_s"] or 0)
        name = item.row["media_file"] or f"the audio of {item.item_id}"
        if problem is None:
            self._rejected_in_a_row = 0
            outcome = self._heard(item, transcription, name)
        elif isinstance(problem, BrokenRecording):
            outcome = retries.outcome_of(item, SourceFault(FaultKind.UNREADABLE_FILE, f"{name} {problem}"))
        else:
            self._rejected_in_a_row += 1
            if self._rejected_in_a_row >= _MOST_REJECTED_IN_A_ROW:
                raise Halt(FaultKind.BAD_SETUP, f"{problem}, for several recordings in a row")
            # The download stays, so that the next try finds the pieces that were paid for.
            return retries.outcome_of(item, SourceFault(FaultKind.REJECTED, f"{name}: {problem}"))
        downloads.erase(self._run.store, [item.item_id])
        return outcome

    def _heard(self, item: Item, transcription: Transcription, name: str) -> Outcome:
        utterances, unheard_starts_s = transcription.utterances, sorted(transcription.unheard_starts_s)
        if unheard_starts_s and not utterances:
            detail = f"{name} has speech, but no word of it was heard. Check speech.model and speech.language"
            return Outcome.failed(item, FaultKind.INVALID, detail)
        return outcome_of_track(item, store_track(self._run, item, utterances, unheard_starts_s))
