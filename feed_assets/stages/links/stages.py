from collections.abc import Iterator, Sequence

from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.links.neighbours import Neighbours
from feed_assets.store.tables.knowledge import VIDEO_LINKS


class RelatedVideos(Stage):
    """Each transcript's nearest others, by vectors and shared names. Only new videos are compared."""

    name = "related_videos"
    group = "knowledge"
    deps = ("lancedb_index", "entities")
    tables = (VIDEO_LINKS,)
    is_partitioned = False
    batch_size = 2000

    def inputs(self, workspace: Workspace) -> str:
        return """
            select video_id as item_id, null::text as channel_id, concat(md5(vector), named.result_hash) as input_hash
            from indexed_videos semi join transcripts using (video_id) anti join quarantine using (video_id)
            left join (select video_id, result_hash from results where stage = 'entities') as named using (video_id)
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:

        neighbours = run.shared(Neighbours)
        sharing = neighbours.shared_names(ids(items))
        for item in items:
            yield Outcome(item, {VIDEO_LINKS: neighbours.links(item.item_id, sharing[item.item_id])})
