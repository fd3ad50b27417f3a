"""The stage that gets live videos' captions, from each provider in turn."""

import math
from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import in_threads
from feed_assets.core.errors import Halt
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import LIVE_CHANNELS, SETTLED, Item, Outcome, State, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.apify import ActorStage
from feed_assets.sources import retries
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.bought import TRANSCRIPT_ACTOR, buy_transcripts
from feed_assets.sources.youtube.faults import YouTubeFault
from feed_assets.store.session import one_of
from feed_assets.store.tables.observations import CAPTION_TRACKS


class CaptionTracks(ActorStage):
    """Captions of each selected video, from the providers in order. It may cost, and never without a GO."""

    name = "caption_tracks"
    group = "transcripts"
    deps = ("preflight_verdicts", "video_details")
    tables = (CAPTION_TRACKS,)
    actor = TRANSCRIPT_ACTOR
    batch_size = 640
    off_reason = "local captions need no fetching"

    def channels(self, workspace: Workspace) -> str:
        return LIVE_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            select video_id as item_id, video_id, channel_id, is_deferred, is_deferred::text as input_hash
            from selected_videos
        """

    def recipe(self, workspace: Workspace) -> object:
        return workspace.settings.transcripts.providers

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            have = set(db.column(f"select video_id from caption_tracks where {one_of('video_id', ids(items))}"))
        yield from (Outcome(item) for item in items if item.item_id in have)
        yield from (retries.deferred(i) for i in items if i.item_id not in have and i.row["is_deferred"])
        left = {i.item_id: i for i in items if i.item_id not in have and not i.row["is_deferred"]}
        setbacks: dict[str, Outcome] = {}
        halt = None
        for provider in run.settings.transcripts.providers:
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

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        providers, apify = workspace.settings.transcripts.providers, workspace.settings.apify
        if "apify" not in providers:
            return None
        chances = [job.chance for job in jobs if job.text is None]
        starts = math.ceil(len(chances) / apify.batch_size) * apify.usd_per_start
        ceiling = len(chances) * max(apify.max_usd_per_transcript, apify.usd_per_transcript) + starts
        return Cost(ceiling, sum(chances) * apify.usd_per_transcript + starts if providers[0] == "apify" else 0)


def _fetch_free(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    from feed_assets.sources.youtube.videos import VideoPages

    pages = run.shared(VideoPages)

    def fetch(item: Item) -> Outcome:
        if not pages.can_fetch_captions(item.item_id):
            raise Halt("blocked", retries.STOPPED_BY_BLOCKS)
        try:
            seen = pages.captions(item.item_id, item.channel_id or "")
        except YouTubeFault as fault:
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
