"""Each video's captions, from the providers in turn."""

from collections.abc import Callable, Iterator, Sequence

from feed_assets.core.errors import Halt
from feed_assets.engine.run import Run
from feed_assets.engine.stage import SETTLED, Item, Outcome, State, Wait
from feed_assets.sources.youtube.bought import buy_transcripts
from feed_assets.sources.youtube.visits import Visits


def fetch_tracks(run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
    yield from _from_providers(run, [item for item in items if not item.row["may_be_dub"]])
    yield from _check_for_dubs(run, [item for item in items if item.row["may_be_dub"]])


def _check_for_dubs(run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
    """These have a transcript already, so none is bought."""
    if "yt-dlp" in run.settings.transcripts.caption_providers:
        yield from _fetch_free(run, items)
    else:
        why = "its captions may be a dub's, which only the yt-dlp provider can check"
        yield from (Outcome(item, state=State.SKIPPED, detail=why) for item in items)


def _from_providers(run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
    left = {item.item_id: item for item in items}
    setbacks: dict[str, Outcome] = {}
    halt = None
    for provider in run.settings.transcripts.caption_providers:
        if not left:
            break
        halt = None
        try:
            for step in _PROVIDERS[provider](run, list(left.values())):
                if isinstance(step, Wait):
                    yield step
                elif step.state in SETTLED or step.state is State.DEFERRED:
                    del left[step.item.item_id]
                    yield step
                else:
                    setbacks[step.item.item_id] = step
        except Halt as stopped:
            halt = stopped
    yield from (setbacks[video_id] for video_id in left if video_id in setbacks)
    if halt and left:
        raise halt


def _fetch_free(run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
    return run.shared(Visits).captions(items)


_PROVIDERS: dict[str, Callable[[Run, Sequence[Item]], Iterator[Outcome | Wait]]] = {
    "yt-dlp": _fetch_free,
    "apify": buy_transcripts,
}
