"""The newest Shorts' metadata, bought from Apify for sources that ask for it."""

from collections.abc import Iterator, Sequence

from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.engine.workspace import Workspace
from feed_assets.services.apify import MAX_TRIES, OUT_OF_TRIES, awaiting_adoption, has_tries_left
from feed_assets.sources import retries
from feed_assets.sources.youtube.references import PLATFORM
from feed_assets.sources.youtube.shorts import SHORTS_ACTOR, buy_shorts
from feed_assets.stages.actor_stage import ActorStage
from feed_assets.store.session import literal
from feed_assets.store.tables.observations import VIDEO_OBSERVATIONS

_WANTED = f"""
    select concat(channel_id, ' newest ', newest) as item_id, channel_id, newest, '' as input_hash
    from (
        select channel_id, max((options ->> 'shorts')::bigint) as newest
        from source_channels join sources using (source_id)
        where is_active and platform = {literal(PLATFORM)} and kind = 'channel' group by channel_id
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
            earlier = _purchases(run, item)
            if has_tries_left(earlier) and all(p["state"] == "settled" and not _is_whole(p) for p in earlier):
                buy_shorts(run, item)
            yield _outcome(item, _purchases(run, item))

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


def _purchases(run: Run, item: Item) -> list[Row]:
    with run.store.transaction() as db:
        return db.rows(
            "select result, detail, status, state, intended_at from purchases join actor_runs using (spend_id) "
            "where item_id = $id order by intended_at",
            id=item.item_id,
        )


def _is_whole(purchase: Row) -> bool:
    return purchase["result"] in ("done", "empty") and purchase["status"] == "SUCCEEDED"


def _outcome(item: Item, purchases: list[Row]) -> Outcome:
    last = purchases[-1]
    if last["result"] is None:
        return awaiting_adoption(item)
    if _is_whole(last):
        return Outcome(item, state=State(last["result"]))
    detail = f"the Shorts actor's run ended {last['status']}: {last['detail']}"
    if len(purchases) >= MAX_TRIES:
        return Outcome.failed(item, FaultKind.ACTOR_ERROR, f"{detail}. {OUT_OF_TRIES}")
    # Another run would buy the Shorts that did arrive again, so it waits for `--retry`.
    retry_at = None if last["result"] == "done" else retries.after(retries.RETRIES, len(purchases) - 1)
    return Outcome.failed(item, FaultKind.ACTOR_ERROR, detail, retry_at)
