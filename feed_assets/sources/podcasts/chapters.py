"""Chapters, which are all that an episode has beyond its entry in the feed."""

import json
from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import in_threads
from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.files import decode_text
from feed_assets.core.sanitize import sanitized
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, ids
from feed_assets.sources import retries
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.podcasts.episode_files import PUBLISHER, EpisodeFiles, Stored
from feed_assets.sources.podcasts.rows import chapters_of
from feed_assets.sources.records import Detail, Observation, VideoFacts

# Chapters are a nicety, so a file that stays out of reach ends as a notice.
_MOST_ATTEMPTS = 2


def fetch_chapters(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    episodes = run.shared(EpisodeFiles).stored(ids(items))
    yield from in_threads(lambda item: _fetch(run, item, episodes[item.item_id]), items, run.settings.feeds.concurrency)


def _fetch(run: Run, item: Item, episode: Stored) -> Outcome:
    if not episode.chapters_url:
        return Outcome(item)
    try:
        observation = _download(run.shared(EpisodeFiles), episode)
    except SourceFault as fault:
        detail = f"the chapters of {episode.video_id}: {fault}"
        if fault.kind is FaultKind.NOT_FOUND or item.attempts >= _MOST_ATTEMPTS:
            return Outcome(item, faults=[Fault(FaultKind.UNAVAILABLE, detail)])
        return retries.outcome_of(item, SourceFault(fault.kind, detail))
    with run.store.transaction() as db:
        observe(db, run.run_id, [observation])
    return Outcome(item)


def _download(files: EpisodeFiles, episode: Stored) -> Observation:
    body, privacy = files.read(episode, episode.chapters_url, lambda entry: entry.chapters_url), files.privacy(episode)
    try:
        # Written out again first, as JSON may spell an address with escapes.
        document = sanitized(json.loads(decode_text(body), parse_constant=lambda _: None))
        payload = {"json": privacy.text(json.dumps(document, ensure_ascii=False))}
        chapters = chapters_of(list(document["chapters"]), episode.duration_s, privacy)
    except (ValueError, KeyError, TypeError, RecursionError, FeedError):
        raise SourceFault(FaultKind.PARSER_FAILED, "it is not a JSON chapters file") from None
    facts = VideoFacts(Detail.OWN_RECORD, chapters=chapters or None)
    origin = episode.chapters_url or ""
    return Observation("video", PUBLISHER, origin, payload, episode.channel_id, episode.video_id, video=facts)
