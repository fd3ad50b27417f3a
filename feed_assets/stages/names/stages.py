from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from feed_assets.core.concurrency import in_threads
from feed_assets.core.values import Row, now
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Unanswered
from feed_assets.stages.names.extraction import PROMPT, Rules, by_model
from feed_assets.stages.names.mentions import Mention, entity_rows
from feed_assets.stages.relevance.stages import once_scored
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.stages.transcripts.timeline import load_timelines
from feed_assets.store.tables.knowledge import ENTITIES


class Entities(Stage):
    """The names in each transcript, with the times at which they are said."""

    name = "entities"
    group = "knowledge"
    deps = ("transcripts", "relevance", "video_documents")
    tables = (ENTITIES,)
    gate = PREFLIGHT

    def inputs(self, workspace: Workspace) -> str:
        # Cased transcripts go first, to teach the names that the others need.
        return """
            select video_id as item_id, channel_id, content_hash as input_hash, is_cased,
                (not is_cased)::int as priority
            from transcripts semi join active_videos using (video_id)
        """

    def ready(self, workspace: Workspace) -> str:
        return once_scored(workspace) if workspace.settings.models.of("names") else "true"

    def relevant_settings(self, workspace: Workspace) -> object:
        model = workspace.settings.models.of("names")
        return model and model.model

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:

        model = run.settings.models.of("names")
        with run.store.transaction() as db:
            timelines = load_timelines(db, ids(items))

        def rows(item: Item, mentions: Iterable[Mention]) -> list[Row]:
            video = {"video_id": item.item_id, "channel_id": item.channel_id}
            return [video | row for row in entity_rows(mentions, timelines[item.item_id])]

        def ask(item: Item) -> Outcome:
            assert model
            try:
                mentions = by_model(run, model, item.channel_id or "", item.item_id, timelines[item.item_id].text)
                return Outcome(item, {ENTITIES: rows(item, mentions)})
            except Unanswered as error:
                return Outcome.failed(item, error.kind, str(error))

        if model:
            yield from in_threads(ask, items, model.concurrency)
            return
        rules = run.shared(Rules)
        retry_at = None if rules.vocabulary.common else now() + timedelta(days=1)
        for item in items:
            mentions = rules.mentions(item.channel_id or "", timelines[item.item_id].text, item.row["is_cased"])
            yield Outcome(item, {ENTITIES: rows(item, mentions)}, retry_at=retry_at)

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:

        return PROMPT.forecast(workspace.settings.models.of("names"), jobs)
