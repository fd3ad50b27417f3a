"""The newest Shorts' metadata, bought from Apify for sources that ask for it."""

from collections.abc import Iterator, Sequence

from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.engine.workspace import Workspace
from feed_assets.services.apify import awaiting_adoption
from feed_assets.sources.youtube.shorts import SHORTS_ACTOR, buy_shorts
from feed_assets.stages.actor_stage import ActorStage
from feed_assets.store.tables.observations import VIDEO_OBSERVATIONS

_WANTED = """
    select concat(channel_id, ' newest ', newest) as item_id, channel_id, newest, '' as input_hash
    from (
        select channel_id, max((options ->> 'shorts')::bigint) as newest
        from source_channels join sources using (source_id)
        where platform = 'youtube' and kind = 'channel' group by channel_id
    )
    where newest is not null
"""


class ShortsMetadata(ActorStage):
    """Titles, descriptions and profiles of a channel's newest Shorts, bought once for each selection."""

    name = "shorts_metadata"
    group = "catalogue"
    deps = ("preflight_verdicts",)
    tables = (VIDEO_OBSERVATIONS,)
    actor = SHORTS_ACTOR
    unit = "selections"
    off_reason = "no source asks for Shorts metadata"

    def channels(self, workspace: Workspace) -> str:
        return f"select channel_id from ({_WANTED})"

    def inputs(self, workspace: Workspace) -> str:
        return _WANTED

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        for item in items:
            if not _purchase(run, item):
                buy_shorts(run, item)
            (purchase,) = _purchase(run, item)
            if purchase["result"] is None:
                yield awaiting_adoption(item)
            elif purchase["result"] in ("done", "empty") and purchase["status"] == "SUCCEEDED":
                yield Outcome(item, state=State(purchase["result"]))
            else:
                yield Outcome(
                    item, state=State.FAILED, detail=f"the run ended {purchase['status']}: {purchase['detail']}"
                )

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        with workspace.store.transaction() as db:
            newest = db.value(
                f"select newest from ({_WANTED}) anti join purchases using (item_id) where channel_id = $id",
                id=channel_id,
            )
        apify = workspace.settings.apify
        if not newest:
            return None
        usd = newest * apify.max_usd_per_short + apify.usd_per_start
        return Cost(usd, usd)


def _purchase(run: Run, item: Item) -> list[Row]:
    with run.store.transaction() as db:
        return db.rows(
            "select result, detail, status from purchases join actor_runs using (spend_id) where item_id = $id",
            id=item.item_id,
        )
