from collections.abc import Iterator, Sequence

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.links.neighbours import LINKABLE, UNCOMMON_IN, Neighbours
from feed_assets.store.session import one_of
from feed_assets.store.tables.knowledge import VIDEO_LINKS


class RelatedVideos(Stage):
    """Each transcript's nearest others, by vectors and shared names. A run redoes only those that a change affects."""

    name = "related_videos"
    group = "knowledge"
    deps = ("lancedb_index", "entities")
    tables = (VIDEO_LINKS,)
    is_partitioned = False
    version = 2
    batch_size = 10_000

    def inputs(self, workspace: Workspace) -> str:
        """A video's hash covers its own vector, and every video that shares an uncommon name with it."""
        return f"""
            with linkable as (select video_id, hash(vector) as vector_hash from ({LINKABLE})),
            uncommon as (
                select name_key, sum(hash(video_id, name, vector_hash)) as sharers_hash
                from entities join linkable using (video_id)
                group by name_key having count(*) between 2 and {UNCOMMON_IN}
            ),
            named as (
                select video_id, sum(sharers_hash) as names_hash
                from entities join uncommon using (name_key) group by video_id
            )
            select video_id as item_id, null::text as channel_id, concat(vector_hash, ' ', names_hash) as input_hash
            from linkable left join named using (video_id)
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        neighbours = run.shared(Neighbours)
        affected = neighbours.affected_by(ids(items))
        links = neighbours.links([*ids(items), *affected])
        _replace_links(run, {video_id: links[video_id] for video_id in affected})
        for item in items:
            yield Outcome(item, {VIDEO_LINKS: links[item.item_id]})

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        with run.store.transaction() as db:
            linking = db.column(
                f"select distinct video_id from video_links where {one_of('related_video_id', item_ids)}"
            )
        _replace_links(run, run.shared(Neighbours).links(linking))


def _replace_links(run: Run, by_video: dict[str, list[Row]]) -> None:
    with run.store.transaction() as db:
        db.delete(VIDEO_LINKS, "video_id", by_video)
        db.insert(VIDEO_LINKS, [link for links in by_video.values() for link in links])
