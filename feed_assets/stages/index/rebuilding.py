"""Building the index again. One that still works serves until its successor is whole. Hold the `index` lock."""

from feed_assets.core.log import log
from feed_assets.core.settings.embedding import Embedding
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Reason
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.store.lance import LanceIndex
from feed_assets.store.session import Session


def why_unfit(index: LanceIndex, embedding: Embedding) -> str | None:
    """Why vectors of this model can't be added to it."""
    state = index.state()
    if state is None:
        return "it is missing"
    if state.is_damaged(index.folder):
        return "its files are damaged"
    return "the embedding model has changed" if Embedding(**state.embedding).identity != embedding.identity else None


def prepare_index(run: Run, stage: str) -> None:
    index, embedding = LanceIndex(run.workspace.root), run.settings.embedding
    reason = why_unfit(index, embedding)
    if reason is None:
        if index.successor.folder.exists():
            # The settings went back to the model that is serving.
            start_over(run, stage, keeps_summaries=False)
            index.start_generation()
            index.discard_successor()
        return
    can_serve = (state := index.state()) is not None and not state.is_damaged(index.folder) and index.has_table()
    if can_serve and not why_unfit(index.successor, embedding):
        return
    run.shared(Embedder).check()
    if start_over(run, stage, keeps_summaries=can_serve):
        log.warning("Rebuilding the search index: %s%s", reason, ". The old one serves meanwhile" if can_serve else "")
    index.discard_successor()
    (index.successor if can_serve else index).reset(embedding.model_dump())


def start_over(run: Run, stage: str, keeps_summaries: bool) -> bool:
    """Whether anything had been indexed."""
    with run.store.transaction() as db:
        if not db.value("select count(*) from indexed_videos"):
            return False
        if not keeps_summaries:
            db.execute("delete from indexed_videos")
        db.execute(
            "update completeness set status = 'not_started', reason_code = $code, done_count = 0, "
            "reason = 'the index is being rebuilt' where stage = $stage",
            code=Reason.REBUILDING,
            stage=stage,
        )
    return True


def index_to_write(run: Run) -> LanceIndex:
    """`indexed_videos` holds one model's vectors. It is the successor's from the moment that has any."""
    index = LanceIndex(run.workspace.root)
    if index.successor.state() and not index.successor.has_table():
        with run.store.transaction() as db:
            db.execute("delete from indexed_videos")
    return index.being_written()


def is_successor_whole(db: Session, index: LanceIndex, wanted: str) -> bool:
    """`wanted` is SQL for the ids of the videos that can be indexed now. Those that are found today must stay so."""
    missing = db.column(f"{wanted} except select video_id from indexed_videos")
    return index.successor.has_table() and (not missing or index.video_ids().isdisjoint(missing))
