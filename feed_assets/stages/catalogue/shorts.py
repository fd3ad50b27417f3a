"""The newest Shorts' metadata, bought from Apify for sources that ask for it."""

from collections.abc import Iterator, Sequence

from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.engine.workspace import Workspace
from feed_assets.services.apify import Actor, ActorStage, Apify, Results, awaiting_adoption
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.rows import read_row
from feed_assets.store.session import Session
from feed_assets.store.tables.observations import VIDEO_OBSERVATIONS

_WANTED = """
    select concat(channel_id, ' newest ', newest) as item_id, channel_id, newest, '' as input_hash
    from (
        select channel_id, max((options ->> 'shorts')::bigint) as newest
        from source_channels join sources using (source_id) where kind = 'channel' group by channel_id
    )
    where newest is not null
"""


def _collect(db: Session, run: Run, channel_id: str, item_ids: list[str], rows: list[Row]) -> Results:
    observations = [read_row(row, SHORTS_ACTOR.name) for row in rows]
    for seen in observations:
        seen.source = "apify"
        if seen.video and seen.channel_id and not seen.video.is_channel_assumed:
            seen.video.tab = "shorts"
        else:
            seen.kind = "error" if seen.kind == "error" else "status"
            seen.channel_id, seen.video, seen.profiles, seen.tracks = channel_id, None, [], []
    observe(db, run.run_id, observations)
    count = sum(seen.kind == "video" for seen in observations)
    error = next(
        (str(row.get("errorCode") or row["error"]) for row in rows if row.get("errorCode") or row.get("error")), None
    )
    result = ("done", f"{count} Shorts") if count else ("error", error) if error else ("empty", "no Shorts")
    return dict.fromkeys(item_ids, result)


SHORTS_ACTOR = Actor("vexaloom-labs/youtube-shorts-metadata-extractor-for-channels", "shorts_metadata", _collect)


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
                _buy(run, item)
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
        return Cost(*[newest * apify.max_usd_per_short + apify.usd_per_start] * 2) if newest else None


def _purchase(run: Run, item: Item) -> list[Row]:
    with run.store.transaction() as db:
        return db.rows(
            "select result, detail, status from purchases join actor_runs using (spend_id) where item_id = $id",
            id=item.item_id,
        )


def _buy(run: Run, item: Item) -> None:
    newest, apify = item.row["newest"], run.shared(Apify)
    run_input = {
        "inputMode": "channel",
        "channelUrls": [f"https://www.youtube.com/channel/{item.channel_id}"],
        "sortShortsBy": "newest",
        "maxShorts": newest,
        "includeDetails": True,
        "includeMembersOnly": False,
    }
    usd = newest * run.settings.apify.max_usd_per_short
    apify.buy(SHORTS_ACTOR, apify.intend(SHORTS_ACTOR, item.channel_id or "", [item.item_id], run_input, usd), newest)
