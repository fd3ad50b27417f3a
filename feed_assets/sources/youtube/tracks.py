"""Each video's captions, from the providers in turn."""

from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import in_threads
from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Item, Outcome, State
from feed_assets.sources import retries
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.bought import buy_transcripts
from feed_assets.sources.youtube.videos import STOPPED_BY_BLOCKS, VideoPages


def fetch_tracks(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    left = {item.item_id: item for item in items}
    setbacks: dict[str, Outcome] = {}
    halt = None
    for provider in run.settings.transcripts.caption_providers:
        if not left:
            break
        halt = None
        try:
            for outcome in _PROVIDERS[provider](run, list(left.values())):
                if outcome.state in SETTLED or outcome.state is State.DEFERRED:
                    del left[outcome.item.item_id]
                    yield outcome
                else:
                    setbacks[outcome.item.item_id] = outcome
        except Halt as stopped:
            halt = stopped
    yield from (setbacks[video_id] for video_id in left if video_id in setbacks)
    if halt and left:
        raise halt


def _fetch_free(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:

    pages = run.shared(VideoPages)

    def fetch(item: Item) -> Outcome:
        if not pages.can_fetch_captions(item.item_id):
            raise Halt(FaultKind.BLOCKED, STOPPED_BY_BLOCKS)
        try:
            seen = pages.captions(item.item_id, item.channel_id or "")
        except SourceFault as fault:
            return retries.outcome_of(item, fault)
        if seen:
            with run.store.transaction() as db:
                observe(db, run.run_id, [seen])
        if seen and seen.tracks:
            return Outcome(item)
        state = State.EMPTY if seen else State.CAPTIONLESS
        return Outcome(item, state=state, retry_at=retries.after(retries.RECHECKS, item.attempts))

    return in_threads(fetch, items, run.settings.youtube.concurrency)


_PROVIDERS = {"yt-dlp": _fetch_free, "apify": buy_transcripts}
