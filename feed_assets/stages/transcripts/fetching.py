"""The stage that gets live videos' captions, from each provider in turn."""

from collections.abc import Collection, Iterator, Sequence

from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Wait, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.sources import retries
from feed_assets.sources.connectors import by_connector, connector_of, seconds_for, visits_left
from feed_assets.sources.youtube.bought import TRANSCRIPT_ACTOR
from feed_assets.stages.actor_stage import ActorStage
from feed_assets.stages.scope import LIVE_CHANNELS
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
    is_slow = True
    off_reason = "local captions need no fetching"

    def channels(self, workspace: Workspace) -> str:
        return LIVE_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            select fetch_queue.*, video_id as item_id,
                concat(is_deferred::text, if(has_only_useless_files, ' again', ''), episodes.transcripts) as input_hash
            from fetch_queue left join episodes using (video_id)
        """

    def expected_seconds(self, workspace: Workspace, channel_ids: Collection[str]) -> float | None:
        return seconds_for(workspace, visits_left(workspace, channel_ids))

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.transcripts.caption_providers

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
        # Asked now, as a batch that is tried again after an error may have got some already.
        with run.store.transaction() as db:
            these = one_of("video_id", ids(items))
            have = set(db.column(f"select video_id from fetch_queue where has_captions and {these}"))
            # A publisher may correct a transcript where it is.
            have -= set(db.column(f"select video_id from caption_tracks where source = 'publisher' and {these}"))
        left = []
        for item in items:
            if item.item_id in have:
                yield Outcome(item)
            elif item.row["is_deferred"]:
                yield retries.deferred(item)
            else:
                left.append(item)
        for connector, group in by_connector(left):
            yield from connector.fetch_tracks(run, group)

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        with workspace.store.transaction() as db:
            platform = db.value("select platform from live_channels where channel_id = $id", id=channel_id)
        return connector_of(platform).forecast_tracks(workspace.settings, jobs) if platform else None
