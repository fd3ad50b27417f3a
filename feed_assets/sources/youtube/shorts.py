"""The newest Shorts' metadata, from Apify's actor."""

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item
from feed_assets.services.apify import Actor, Apify, Results, error_in
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.references import channel_url
from feed_assets.sources.youtube.rows import read_row
from feed_assets.store.session import Session

# A row with more keys than this describes something.
_STATUS_ROW_KEYS = 4


def _collect(db: Session, run: Run, channel_id: str, item_ids: list[str], rows: list[Row]) -> Results | None:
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
    if count:
        return dict.fromkeys(item_ids, ("done", f"{count} Shorts"))
    if error := next(filter(None, map(error_in, rows)), None):
        return dict.fromkeys(item_ids, ("error", error))
    # The listing knows better than a dataset that shows no Shorts.
    if db.value("select count(*) from videos where channel_id = $id and tab = 'shorts'", id=channel_id):
        return None if any(len(row) > _STATUS_ROW_KEYS for row in rows) else {}
    return dict.fromkeys(item_ids, ("empty", "no Shorts"))


SHORTS_ACTOR = Actor("vexaloom-labs/youtube-shorts-metadata-extractor-for-channels", "shorts_metadata", _collect)


def buy_shorts(run: Run, item: Item) -> None:
    newest, apify = item.row["newest"], run.shared(Apify)
    run_input = {
        "inputMode": "channel",
        "channelUrls": [channel_url(item.channel_id or "")],
        "sortShortsBy": "newest",
        "maxShorts": newest,
        "includeDetails": True,
        "includeMembersOnly": False,
    }
    usd = newest * run.settings.apify.max_usd_per_short
    intent = apify.intend(SHORTS_ACTOR, item.channel_id or "", [item.item_id], run_input, usd)
    apify.start(SHORTS_ACTOR, intent, newest)
    apify.collect(SHORTS_ACTOR, intent)
