"""Transcripts from Apify's actor. A video is sent again only while that has brought nothing."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import chunks
from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, now
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, ids
from feed_assets.services.apify import (
    MAX_TRIES,
    OUT_OF_TRIES,
    Actor,
    Apify,
    NoRoom,
    Results,
    awaiting_adoption,
    error_in,
    has_tries_left,
)
from feed_assets.services.apify_charges import latest_item_price
from feed_assets.services.ledger import Ledger
from feed_assets.sources import retries
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.actor_languages import languages_to_ask
from feed_assets.sources.youtube.references import id_in, watch_url
from feed_assets.sources.youtube.rows import read_row
from feed_assets.store.session import Session, grouped, one_of

# The actor's codes. Any other, such as IpBlocked or UNKNOWN_ERROR, may pass, and is tried again.
_CAPTIONLESS = re.compile(r"no_?transcripts?(_?found)?\b|transcripts?_?(not_?found|disabled)\b", re.IGNORECASE)
_UNAVAILABLE = re.compile(r"(video_?(unavailable|unplayable)|age_?restricted|invalid_?video_?id)\b", re.IGNORECASE)


def _collect(db: Session, run: Run, channel_id: str, video_ids: list[str], rows: list[Row]) -> Results | None:
    results: Results = {}
    observations = []
    for row in rows:
        seen = read_row(row, TRANSCRIPT_ACTOR.name)
        video_id = id_in(row.get("inputUrl"), "video") or seen.video_id
        # Its few facts about the video would only displace better ones.
        seen.source, seen.channel_id, seen.video, seen.profiles = "apify", channel_id, None, []
        seen.video_id, seen.scraped_at = video_id, now()
        result = _result_of(row, has_tracks=bool(seen.tracks))
        if video_id not in video_ids or result[0] != "done":
            seen.tracks = []
        observations.append(seen)
        if video_id in video_ids and results.get(video_id, ("",))[0] != "done":
            results[video_id] = result
    observe(db, run.run_id, observations)
    is_understood = results or not rows or any(map(error_in, rows))
    return results if is_understood else None


def _result_of(row: Row, has_tracks: bool) -> tuple[str, str | None]:
    if error := error_in(row):
        return ("captionless" if _CAPTIONLESS.match(error) else "error"), error
    if isinstance(row.get("transcript"), list | str) and not _has_words(row):
        return "empty", None
    if has_tracks:
        return "done", None
    return "missing_but_billed", "its row, which is in raw_observations, has neither a transcript nor an error"


def _has_words(row: Row) -> bool:
    transcript = row.get("transcript") or []
    try:
        return bool(read_captions("text" if isinstance(transcript, str) else "cues", transcript).segments)
    except FeedError:
        return True  # The transcripts stage then names the fault.


TRANSCRIPT_ACTOR = Actor("supreme_coder/youtube-transcript-scraper", "caption_tracks", _collect)


def buy_transcripts(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    earlier = _purchases(run, items)
    wanted = [item for item in items if may_buy(earlier[item.item_id])]
    yield from (_outcome(item, earlier[item.item_id]) for item in items if not may_buy(earlier[item.item_id]))
    for batch in _bought_batches(run, wanted) if wanted else ():
        later = _purchases(run, batch)
        yield from (_outcome(item, later[item.item_id]) for item in batch)


def _bought_batches(run: Run, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Each batch once it is collected. After a halt none is started, and those under way are still collected."""
    apify, concurrency = run.shared(Apify), run.settings.apify.concurrency
    waiting = deque(_batches(run, items))
    started: deque[tuple[Row, Sequence[Item]]] = deque()
    halt = None
    while started or (waiting and not halt):
        if not waiting or halt or len(started) >= concurrency:
            intent, batch = started.popleft()
            apify.collect(TRANSCRIPT_ACTOR, intent)
            yield batch
            continue
        languages, batch = waiting.popleft()
        try:
            intent, count = _start(run, languages, batch)
        except Halt as refusal:
            if isinstance(refusal, NoRoom) and started:
                concurrency = len(started)
                waiting.appendleft((languages, batch))
            else:
                halt = refusal
            continue
        started.append((intent, batch[:count]))
        if batch[count:]:
            waiting.appendleft((languages, batch[count:]))
    if halt:
        raise halt


def _batches(run: Run, items: Sequence[Item]) -> Iterator[tuple[list[str], Sequence[Item]]]:
    """A run serves one channel, and has one list of languages."""
    with run.store.transaction() as db:
        spoken = db.pairs(f"select video_id, language from videos where {one_of('video_id', ids(items))}")
    alike = defaultdict(list)
    for item in items:
        languages = languages_to_ask(run.settings.transcripts.language, spoken.get(item.item_id))
        alike[item.channel_id, tuple(languages)].append(item)
    for (_, shared), group in alike.items():
        yield from ((list(shared), batch) for batch in chunks(group, run.settings.apify.batch_size))


def _start(run: Run, languages: list[str], batch: Sequence[Item]) -> tuple[Row, int]:
    """The run, and how many of the batch it takes. Near a cap that is as many as fit; the ledger halts the rest."""
    apify, settings = run.shared(Apify), run.settings.apify
    with run.store.transaction() as db:
        stated_price = latest_item_price(db, TRANSCRIPT_ACTOR.stage) or 0
        price = max(settings.max_usd_per_transcript, settings.usd_per_transcript, stated_price)
        affordable = int((Ledger(run).allowance()[0] - settings.usd_per_start) / price + 1e-6)
        video_ids = ids(batch[: max(1, affordable)])
        run_input, usd = transcript_input(video_ids, languages), price * len(video_ids)
        intent = apify.intend(TRANSCRIPT_ACTOR, batch[0].channel_id or "", video_ids, run_input, usd)
    apify.start(TRANSCRIPT_ACTOR, intent, len(video_ids))
    return intent, len(video_ids)


def transcript_input(video_ids: Sequence[str], languages: Sequence[str]) -> Row:
    urls = [{"url": watch_url(video_id)} for video_id in video_ids]
    return {"urls": urls, "outputFormat": "json", "languages": languages}


def _purchases(run: Run, items: Sequence[Item]) -> dict[str, list[Row]]:
    with run.store.transaction() as db:
        rows = db.rows(
            "select video_id, result, detail, state, intended_at from purchases join actor_runs using (spend_id) "
            f"where {one_of('video_id', ids(items))} order by intended_at"
        )
    return grouped(rows, "video_id")


def may_buy(purchases: list[Row]) -> bool:
    """Only the final bill shows that a missing row wasn't charged for."""
    return has_tries_left(purchases) and all(p["state"] == "settled" and _may_pass(p) for p in purchases)


def _may_pass(purchase: Row) -> bool:
    if purchase["result"] == "error":
        return not _UNAVAILABLE.match(purchase["detail"])
    return bool(purchase["result"] == "missing")


def _outcome(item: Item, purchases: list[Row]) -> Outcome:
    result, detail = purchases[-1]["result"], purchases[-1]["detail"]
    if result in ("done", "empty", "captionless"):
        return Outcome(item, state=State(result), detail=detail)
    if result is None:
        return awaiting_adoption(item)
    kind = FaultKind.ACTOR_ERROR if result == "error" else FaultKind.UNRESOLVED
    if not _may_pass(purchases[-1]):
        return Outcome.failed(item, FaultKind.UNAVAILABLE if result == "error" else kind, detail)
    if len(purchases) >= MAX_TRIES:
        return Outcome.failed(item, kind, f"{detail}. {OUT_OF_TRIES}")
    return Outcome.failed(item, kind, detail, retries.after(retries.RETRIES, len(purchases) - 1))


def forecast_purchases(settings: Settings, jobs: Sequence[Job]) -> Cost | None:
    providers, apify = settings.transcripts.caption_providers, settings.apify
    if "apify" not in providers:
        return None
    chances = [job.chance for job in jobs if job.text is None]
    starts = math.ceil(len(chances) / apify.batch_size) * apify.usd_per_start
    ceiling = len(chances) * max(apify.max_usd_per_transcript, apify.usd_per_transcript) + starts
    return Cost(ceiling, sum(chances) * apify.usd_per_transcript + starts if providers[0] == "apify" else 0)
