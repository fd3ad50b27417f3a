from collections.abc import Iterator, Sequence

from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.store.tables.documents import CORPUS_DOCUMENTS


class Corpus(Stage):
    """Distinct video texts with their splits, and those held for review. `feed export corpus` builds it."""

    name = "corpus"
    group = "documents"
    deps = ("video_documents", "channel_documents")
    tables = (CORPUS_DOCUMENTS,)
    item_column = None
    unit = "corpora"
    is_partitioned = False
    is_on_request = True

    def inputs(self, workspace: Workspace) -> str:
        return """
            select 'corpus' as item_id, null::text as channel_id,
                sum(md5_number_lower(video_id || channel_id || text_hash)) as input_hash
            from video_documents
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        settings = workspace.settings
        return settings.corpus.model_dump(), settings.embedding.identity, settings.embedding.tokenizer

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        from feed_assets.stages.corpus.build import build_documents

        with run.store.transaction() as db:
            videos = db.rows("select video_id, channel_id, text from video_documents")
        documents = build_documents(videos, run.settings)
        with run.store.transaction() as db:
            db.execute("delete from corpus_documents")
            db.insert(CORPUS_DOCUMENTS, documents)
        yield Outcome(items[0])
