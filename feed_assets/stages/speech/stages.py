from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from feed_assets.core.faults import FaultKind
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Progress, Reason, Stage, State, Status, Wait, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.speech import downloads
from feed_assets.sources import retries
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.stages.speech.outlook import is_transcribed, outlook, serving_tracks
from feed_assets.stages.speech.tracks import outcome_of_track, stored_tracks, videos_with_words
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.speech import SPEECH_TRACKS


class SpeechTracks(Stage):
    """Timed words for recordings that have no captions, newest first. Free, unless `speech.base_url` names a server
    that charges."""

    name = "speech_tracks"
    group = "transcripts"
    deps = ("catalogue_snapshots", "caption_tracks")
    tables = (SPEECH_TRACKS,)
    # Hours of work aren't thrown away because a video left the selection.
    item_column = None
    unit = "recordings"
    is_slow = True
    gate = PREFLIGHT
    off_reason = "it has no audio files or episodes, or speech isn't turned on for it"

    def channels(self, workspace: Workspace) -> str:
        return f"""
            select channel_id from (
                select channel_id, platform from live_channels
                union
                select channel_id, 'files' from videos
                where video_id in (select video_id from video_observations where source = 'media')
            ) where {is_transcribed(workspace.settings)}
        """

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            with captions as (
                select video_id, list_sort(list(observation_id)) as caption_ids from caption_tracks group by video_id
            )
            select
                recordings.*,
                video_id as item_id,
                concat(media_id, epoch_us(media_read_at), caption_ids::text) as input_hash
            from recordings left join captions using (video_id)
            where not may_have_live_captions and {is_transcribed(workspace.settings)}
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.speech.identity

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        if not (price := workspace.settings.speech.price):
            return None
        with workspace.store.transaction() as db:
            return outlook(db, workspace.settings, channel_id).cost(price)

    def expected_seconds(self, workspace: Workspace, channel_ids: Collection[str]) -> float | None:
        with workspace.store.transaction() as db:
            return sum(outlook(db, workspace.settings, channel_id).likely_work_s for channel_id in channel_ids) or None

    def within_run_limit(self, run: Run, items: Sequence[Item]) -> Sequence[Item]:
        """All of them, newest first."""
        return sorted(items, key=lambda item: (item.attempts, -_published_s(item)))

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
        with run.store.transaction() as db:
            captioned = videos_with_words(db, ids(items))
            tracks = stored_tracks(db, f"from ({serving_tracks(run.settings)}) where {one_of('video_id', ids(items))}")
        left = []
        for item in items:
            track = tracks.get(item.item_id)
            if item.item_id in captioned:
                outcome = Outcome(item, state=State.SKIPPED, detail="it has captions")
            elif track:
                outcome = outcome_of_track(item, track)
            elif (file := item.row["media_file"]) and not Path(file).exists():
                # It may have been deleted on purpose, or be on a drive that comes back.
                retry_at = retries.after(retries.RETRIES, item.attempts)
                outcome = Outcome.failed(item, FaultKind.UNAVAILABLE, f"{file} is no longer there", retry_at)
            else:
                left.append(item)
                continue
            downloads.erase(run.store, [item.item_id])
            yield outcome
        if left:
            from feed_assets.stages.speech.transcribing import transcribe

            yield from transcribe(run, self.name, left)

    def assess(self, db: Session, statuses: dict[str, Progress]) -> dict[str, Progress]:
        """A transcript with a gap is used, but isn't whole."""
        gaps = db.pairs(
            "select channel_id, min(detail) from channel_failures where stage = $stage and kind = $kind group by all",
            stage=self.name,
            kind=FaultKind.UNAVAILABLE,
        )
        return statuses | {
            channel_id: progress.held_back(Reason.UNAVAILABLE, f"{progress.reason}, but {gap}")
            for channel_id, progress in statuses.items()
            if progress.status is Status.COMPLETE and (gap := gaps.get(channel_id))
        }

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        downloads.erase(run.store, item_ids)


def _published_s(item: Item) -> float:
    """A file with no date counts as new as its last change."""
    if item.row["published_at"]:
        return item.row["published_at"].timestamp()
    file = item.row["media_file"] and Path(item.row["media_file"])
    return file.stat().st_mtime if file and file.is_file() else 0
