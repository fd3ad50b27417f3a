"""Recordings through a listener: cut as they are read, heard by several workers, and stored piece by piece."""

import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from feed_assets.core.concurrency import wind_down
from feed_assets.core.values import digest
from feed_assets.engine.run import Run
from feed_assets.services.paid_calls import RequestRejected
from feed_assets.services.speech.audio import BrokenRecording, read_samples
from feed_assets.services.speech.listener import Listener, Piece
from feed_assets.services.speech.local import LocalListener
from feed_assets.services.speech.served import ServedListener
from feed_assets.services.speech.utterances import Utterance
from feed_assets.services.workers import dask_client
from feed_assets.store.session import one_of
from feed_assets.store.tables.speech import SPEECH_PIECES

# A cough or a shout can pass for speech, but not for this long.
_SURELY_WORDS_S = 8


@dataclass
class Transcription:
    """Once it is handed back, it has either all of its utterances or a problem."""

    video_id: str
    channel_id: str
    utterances: list[Utterance] = field(default_factory=list)
    problem: BrokenRecording | RequestRejected | None = None
    is_read_through: bool = False
    # Where each piece starts that is plainly speech, but in which no word was heard.
    unheard_starts_s: list[float] = field(default_factory=list)


class Transcriber:
    """The next recording is begun while the last pieces of one are still being heard."""

    def __init__(
        self, run: Run, listener: Listener, threads: ThreadPoolExecutor, on_heard: Callable[[str, float], None]
    ) -> None:
        self._run, self._listener, self._threads, self._on_heard = run, listener, threads, on_heard
        self._open: list[Transcription] = []
        self._piece_locks: dict[str, threading.Lock] = {}
        self._under_way: dict[Future[list[Utterance]], tuple[Transcription, float]] = {}

    def add(self, video_id: str, channel_id: str, path: Path) -> Iterator[Transcription]:
        """Read this recording to its end, and hand back whichever are finished meanwhile."""
        transcription = Transcription(video_id, channel_id)
        self._open.append(transcription)
        try:
            for piece in self._listener.pieces(read_samples(path)):
                yield from self._wait_until(self._listener.concurrency - 1)
                if transcription.problem:
                    break
                future = self._threads.submit(self._utterances, transcription, piece)
                self._under_way[future] = transcription, piece[-1].end_s
        except BrokenRecording as problem:
            transcription.problem = problem
        transcription.is_read_through = True
        yield from self._finished()

    def drain(self) -> Iterator[Transcription]:
        return self._wait_until(0)

    def stop(self) -> None:
        wind_down(self._under_way)

    def _wait_until(self, most_under_way: int) -> Iterator[Transcription]:
        while len(self._under_way) > most_under_way:
            for future in wait(self._under_way, return_when=FIRST_COMPLETED).done:
                transcription, end_s = self._under_way[future]
                try:
                    transcription.utterances += future.result()
                except RequestRejected as problem:
                    transcription.problem = problem
                del self._under_way[future]
                self._on_heard(transcription.video_id, end_s)
                yield from self._finished()

    def _finished(self) -> Iterator[Transcription]:
        busy = {transcription.video_id for transcription, _ in self._under_way.values()}
        for transcription in [t for t in self._open if t.is_read_through and t.video_id not in busy]:
            self._open.remove(transcription)
            transcription.utterances.sort(key=lambda utterance: utterance.start_s)
            yield transcription

    def _utterances(self, transcription: Transcription, piece: Piece) -> list[Utterance]:
        sound_hash = _content_hash(piece)
        piece_id = digest(self._run.settings.speech.identity, sound_hash)
        # Two copies of a recording may be under way together.
        with self._piece_locks.setdefault(piece_id, threading.Lock()):
            said = self._heard_before(piece, sound_hash)
            said = said or self._listener.read(piece, self._reply(transcription, piece, piece_id))
        if not said and sum(window.plain_speech_s for window in piece) >= _SURELY_WORDS_S:
            transcription.unheard_starts_s.append(piece[0].start_s)
        return said

    def _heard_before(self, piece: Piece, sound_hash: str) -> list[Utterance]:
        """What a server made of this sound under other settings, if hearing it again would cost money."""
        if not self._run.settings.speech.price:
            return []
        with self._run.store.transaction() as db:
            servers = db.column("select distinct heard_by from speech_pieces where starts_with(heard_by, 'served:')")
            these = one_of("piece_id", [digest(heard_by, sound_hash) for heard_by in servers])
            replies = db.column(f"select reply from speech_pieces where {these} order by heard_by")
        return next(filter(None, (self._listener.read(piece, json.loads(reply)) for reply in replies)), [])

    def _reply(self, transcription: Transcription, piece: Piece, piece_id: str) -> Any:
        store, heard_by = self._run.store, self._run.settings.speech.identity
        with store.transaction() as db:
            stored = db.column("select reply from speech_pieces where piece_id = $id limit 1", id=piece_id)
        replies = [json.loads(reply) for reply in stored]

        def keep(reply: Any, work_s: float) -> None:
            ids = {"piece_id": piece_id, "video_id": transcription.video_id, "channel_id": transcription.channel_id}
            times = {"start_s": piece[0].start_s, "end_s": piece[-1].end_s, "work_s": work_s}
            with store.transaction() as db:
                db.insert_new(SPEECH_PIECES, [ids | times | {"heard_by": heard_by, "reply": reply}])
            replies.append(reply)

        if not replies:
            self._listener.hear(piece, transcription.channel_id, keep)
        return replies[0]


@contextmanager
def transcriber(run: Run, stage: str, on_heard: Callable[[str, float], None]) -> Iterator[Transcriber]:
    """`on_heard` is told a video and how far into it a finished piece ends. Leaving waits for those under way."""
    settings = run.settings.speech
    with ExitStack() as resources:
        listener: Listener
        if settings.base_url:
            listener = ServedListener(run, stage, settings)
        else:
            address = settings.dask_scheduler
            listener = LocalListener(settings, resources.enter_context(dask_client(address)) if address else None)
        threads = resources.enter_context(ThreadPoolExecutor(listener.concurrency))
        workers = Transcriber(run, listener, threads, on_heard)
        resources.callback(workers.stop)
        yield workers


def _content_hash(piece: Piece) -> str:
    content = sha256()
    for window in piece:
        content.update(window.frames.tobytes())
        content.update(window.numbers.tobytes())
    return content.hexdigest()
