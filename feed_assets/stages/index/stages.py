from collections.abc import Collection, Iterator, Sequence

from feed_assets.core.log import log
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Reason, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.services.embedding.tokens import forecast_tokens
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
        state = LanceIndex(workspace.root).state()
        return (state and state.generation, workspace.settings.embedding.identity, workspace.settings.embedding.window)

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        """A rebuild covers every channel, or searches would silently miss some."""
        indexed = db.column("select distinct channel_id from indexed_videos order by channel_id")
        if indexed and _why_unusable(workspace):
            return indexed
        state = LanceIndex(workspace.root).state()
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
            if not (reason := _why_unusable(run.workspace)):
                return
            run.shared(Embedder).check()  # A mistyped model must not cost a working index.
            with run.store.transaction() as db:
                if db.value("select count(*) from indexed_videos"):
                    log.warning("Rebuilding the search index: %s", reason)
                    db.execute("delete from indexed_videos")
                    db.execute(
                        "update completeness set status = 'not_started', reason_code = $code, done_count = 0, "
                        "reason = 'the index is being rebuilt' where stage = $stage",
                        code=Reason.REBUILDING,
                        stage=self.name,
                    )
            LanceIndex(run.workspace.root).reset(run.settings.embedding.model_dump())

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        from feed_assets.stages.index.entries import build_entries

        entries = build_entries(run, self.name, ids(items))
        with run.store.lock("index"):
            LanceIndex(run.workspace.root).replace(entries.summaries, entries.rows)
        for item in items:
            if summary := entries.summaries.get(item.item_id):
                yield Outcome(item, {INDEXED_VIDEOS: [summary]})
        if entries.halt:
            raise entries.halt

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        with run.store.lock("index"):
            LanceIndex(run.workspace.root).replace(item_ids)

    def finish(self, run: Run) -> None:
        index = LanceIndex(run.workspace.root)
        with run.store.lock("index"):
            if (state := index.state()) and state.needs_maintenance:
                index.maintain()


def _why_unusable(workspace: Workspace) -> str | None:
    index = LanceIndex(workspace.root)
    state, embedding = index.state(), workspace.settings.embedding
    if state is None:
        return "it is missing"
    if type(embedding)(**state.embedding).identity != embedding.identity:
        return "the embedding model has changed"
    return "its files are damaged" if state.is_damaged(index.folder) else None
