from collections.abc import Collection, Iterator, Sequence

from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Reason, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.tokens import forecast_tokens
from feed_assets.stages.index.rebuilding import index_to_write, is_successor_whole, prepare_index, why_unfit
from feed_assets.stages.relevance.stages import once_scored
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.store.lance import LanceIndex
from feed_assets.store.session import Session
from feed_assets.store.tables.transcripts import INDEXED_VIDEOS

_DESCRIPTION_TOKENS = 1500


class LancedbIndex(Stage):
    """Passages and video documents in LanceDB, with vector and full-text indexes. It can be rebuilt for free."""

    name = "lancedb_index"
    group = "search"
    deps = ("transcripts", "passages", "video_documents")
    tables = (INDEXED_VIDEOS,)
    batch_size = 500
    gate = PREFLIGHT

    def inputs(self, workspace: Workspace) -> str:
        # Quarantined videos are indexed for searches that include them, unless that would cost money.
        return f"""
            select
                videos.video_id as item_id,
                videos.channel_id,
                md5([cut.result_hash, text_hash, title, url, link_template, epoch(published_at)::text]::text)
                    as input_hash
            from {"active_videos" if workspace.settings.embedding.price else "videos"} as videos
            left join video_documents using (video_id)
            left join (from results where stage = 'passages') as cut on cut.item_id = videos.video_id
            where coalesce(cut.result_hash, text_hash) is not null
        """

    def ready(self, workspace: Workspace) -> str:
        return once_scored(workspace) if workspace.settings.embedding.price else "true"

    def relevant_settings(self, workspace: Workspace) -> object:
        state = LanceIndex(workspace.root).being_written().state()
        return (state and state.generation, workspace.settings.embedding.identity, workspace.settings.embedding.window)

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        """A rebuild covers every channel, or searches would silently miss some."""
        index = LanceIndex(workspace.root)
        indexed = db.column("select distinct channel_id from work where stage = $name order by 1", name=self.name)
        if indexed and (why_unfit(index, workspace.settings.embedding) or index.successor.folder.exists()):
            return indexed
        state = index.state()
        left_out = db.column("select channel_id from completeness where reason_code = $code", code=Reason.REBUILDING)
        return left_out or (indexed[:1] if state and state.needs_maintenance else ())

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        embedding = workspace.settings.embedding
        if not embedding.price:
            return None
        counts = [forecast_tokens(job, embedding.model) for job in jobs]
        most, likely = sum(c[0] + _DESCRIPTION_TOKENS for c in counts), sum(c[1] for c in counts)
        return Cost(most * embedding.price / 1e6, likely * embedding.price / 1e6)

    def prepare(self, run: Run) -> None:
        with run.store.lock("index"):
            prepare_index(run, self.name)

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        from feed_assets.stages.index.entries import build_entries

        entries = build_entries(run, self.name, ids(items))
        with run.store.lock("index"):
            if entries.rows:
                index_to_write(run).replace(entries.summaries, entries.rows)
        for item in items:
            if summary := entries.summaries.get(item.item_id):
                yield Outcome(item, {INDEXED_VIDEOS: [summary]})
        if entries.halt:
            raise entries.halt

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        with run.store.lock("index"):
            for index in LanceIndex(run.workspace.root).with_successor():
                index.replace(item_ids)

    def finish(self, run: Run) -> None:
        index = LanceIndex(run.workspace.root)
        with run.store.lock("index"):
            for each in index.with_successor():
                if (state := each.state()) and state.needs_maintenance:
                    each.maintain()
            if index.successor.state() and self._is_rebuilt(run, index):
                index.give_way()

    def _is_rebuilt(self, run: Run, index: LanceIndex) -> bool:
        inputs = self.inputs(run.workspace)
        with run.store.transaction() as db:
            wanted = f"select item_id from ({inputs}) where channel_id in ({PREFLIGHT.cleared_channels})"
            return is_successor_whole(db, index, wanted)
