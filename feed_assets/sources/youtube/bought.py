"""Transcripts from Apify's actor. No video is sent again once Apify has answered for it."""

import math
import re
from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import chunks, in_threads
from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, now
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, by_channel, ids
from feed_assets.services.apify import Actor, Apify, Results, awaiting_adoption
from feed_assets.services.ledger import Ledger
from feed_assets.sources import retries
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.references import id_in, watch_url
from feed_assets.sources.youtube.rows import read_row
from feed_assets.store.session import Session, grouped, one_of

MAX_TRIES = 3
# The actor's code for this is unconfirmed. Any other error is kept verbatim, as a failure.
_CAPTIONLESS = re.compile(
    r"no.(transcript|caption|subtitle)|(transcript|caption|subtitle)s?.(are.|is.)?(disabled|not.(found|available))",
    re.IGNORECASE,
)


def _collect(db: Session, run: Run, channel_id: str, video_ids: list[str], rows: list[Row]) -> Results:
    results: Results = {}
    observations = []
    for row in rows:
        seen = read_row(row, TRANSCRIPT_ACTOR.name)
        video_id = id_in(row.get("inputUrl"), "video") or seen.video_id
        # Its few facts about the video would only displace better ones.
        seen.source, seen.channel_id, seen.video, seen.profiles = "apify", channel_id, None, []
        seen.video_id, seen.scraped_at = video_id, now()
        error = " ".join(str(row[key]) for key in ("errorCode", "error") if row.get(key))
        if video_id not in video_ids or error or not _has_words(row):
            seen.tracks = []
        observations.append(seen)
        if video_id in video_ids and results.get(video_id, ("",))[0] != "done":
            failure = "captionless" if _CAPTIONLESS.search(error) else "error"
            results[video_id] = (failure, error) if error else ("done" if seen.tracks else "empty", None)
    observe(db, run.run_id, observations)
    return results


def _has_words(row: Row) -> bool:
    transcript = row.get("transcript") or []
    try:
        return bool(read_captions("text" if isinstance(transcript, str) else "cues", transcript).segments)
    except FeedError:
        return True  # The transcripts stage then names the fault.


TRANSCRIPT_ACTOR = Actor("supreme_coder/youtube-transcript-scraper", "caption_tracks", _collect)


def buy_transcripts(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    earlier = _purchases(run, items)
    wanted = [item for item in items if _may_buy(earlier[item.item_id])]
    yield from (_outcome(item, earlier[item.item_id]) for item in items if not _may_buy(earlier[item.item_id]))
    settings = run.settings.apify
    batches = [batch for of_channel in by_channel(wanted) for batch in chunks(of_channel, settings.batch_size)]
    stopped: list[BaseException] = []
    try:
        for _ in in_threads(lambda batch: _buy(run, batch), batches, settings.concurrency):
            pass
    except Exception as error:
        stopped.append(error)
    later = _purchases(run, items)
    for batch in batches:
        yield from (_outcome(i, later[i.item_id]) for i in batch if later[i.item_id] != earlier[i.item_id])
    if stopped:
        raise stopped[0]


def _buy(run: Run, batch: Sequence[Item]) -> None:
    """Near a cap, as many as still fit are bought, and the ledger then halts the rest."""
    apify, settings = run.shared(Apify), run.settings.apify
    price = max(settings.max_usd_per_transcript, settings.usd_per_transcript)
    while batch:
        with run.store.transaction():
            affordable = int((Ledger(run).allowance()[0] - settings.usd_per_start) / price + 1e-6)
            part, batch = batch[: max(1, affordable)], batch[max(1, affordable) :]
            run_input = {
                "urls": [{"url": watch_url(video_id)} for video_id in ids(part)],
                "outputFormat": "json",
                "languages": [run.settings.transcripts.language],
            }
            intent = apify.intend(TRANSCRIPT_ACTOR, part[0].channel_id or "", ids(part), run_input, price * len(part))
        apify.buy(TRANSCRIPT_ACTOR, intent, len(part))


def _purchases(run: Run, items: Sequence[Item]) -> dict[str, list[Row]]:
    with run.store.transaction() as db:
        rows = db.rows(
            "select video_id, result, detail, state from purchases join actor_runs using (spend_id) "
            f"where {one_of('video_id', ids(items))} order by intended_at"
        )
    return grouped(rows, "video_id")


def _may_buy(purchases: list[Row]) -> bool:
    """Again only if the final bill shows that the missing row wasn't charged for."""
    return len(purchases) < MAX_TRIES and all((p["result"], p["state"]) == ("missing", "settled") for p in purchases)


def _outcome(item: Item, purchases: list[Row]) -> Outcome:
    result, detail = purchases[-1]["result"], purchases[-1]["detail"]
    if result in ("done", "empty", "captionless"):
        return Outcome(item, state=State(result), detail=detail)
    if result is None:
        return awaiting_adoption(item)
    may_retry = result == "missing" and len(purchases) < MAX_TRIES
    fault = Fault(FaultKind.ACTOR_ERROR if result == "error" else FaultKind.UNRESOLVED, detail)
    retry_at = retries.after(retries.RETRIES, len(purchases) - 1) if may_retry else None
    return Outcome(item, state=State.FAILED, detail=detail, retry_at=retry_at, faults=[fault])


def forecast_purchases(settings: Settings, jobs: Sequence[Job]) -> Cost | None:
    providers, apify = settings.transcripts.caption_providers, settings.apify
    if "apify" not in providers:
        return None
    chances = [job.chance for job in jobs if job.text is None]
    starts = math.ceil(len(chances) / apify.batch_size) * apify.usd_per_start
    ceiling = len(chances) * max(apify.max_usd_per_transcript, apify.usd_per_transcript) + starts
    return Cost(ceiling, sum(chances) * apify.usd_per_transcript + starts if providers[0] == "apify" else 0)
