"""The publisher's transcript of each episode. Where there is none to be had, the speech stage makes one."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from feed_assets.core.concurrency import in_threads
from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.files import decode_text
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, ids
from feed_assets.sources import retries
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.captions.languages import preference
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.podcasts.document import Episode, Offer
from feed_assets.sources.podcasts.episode_files import PUBLISHER, EpisodeFiles, Stored
from feed_assets.sources.podcasts.transcript_checks import check_covers_episode, check_is_transcript
from feed_assets.sources.records import Observation, Track

# The best first: JSON has speakers and the finest times, and text has neither.
_FORMATS = {"json": "json", "vtt": "vtt", "srt": "srt|subrip", "html": "html?", "text": "plain|txt|markdown|md"}
_MOST_OFFERS = 6
# After this many failed tries, a day apart at the last, the audio is transcribed instead.
_MOST_ATTEMPTS = 3
# How often a transcript is looked at for corrections, once it has had its first few looks.
_LATE_RECHECK = timedelta(days=90)


def fetch_transcripts(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    episodes = run.shared(EpisodeFiles).stored(ids(items))
    yield from in_threads(lambda item: _fetch(run, item, episodes[item.item_id]), items, run.settings.feeds.concurrency)


def _fetch(run: Run, item: Item, episode: Stored) -> Outcome:
    if held := next((offer for offer in episode.offers if offer.url == episode.held_url), None):
        return _look_for_correction(run, item, episode, held)
    if episode.offers:
        return _fetch_best(run, item, episode)
    if episode.held_url:
        return Outcome(item)
    return Outcome(item, state=State.CAPTIONLESS, detail="its feed links to no transcript")


def _look_for_correction(run: Run, item: Item, episode: Stored, held: Offer) -> Outcome:
    """The stored transcript serves, whatever has become of its address."""
    try:
        observation = _download(run, episode, held)
    except SourceFault as fault:
        detail = f"the transcript of {episode.video_id} could not be checked for corrections: {fault}"
        return Outcome(item, retry_at=_next_look(item), faults=[Fault(FaultKind.UNAVAILABLE, detail)])
    if observation:
        _store(run, observation)
    return Outcome(item, retry_at=_next_look(item))


def _next_look(item: Item) -> datetime:
    return retries.after(retries.RECHECKS, item.attempts) or now() + _LATE_RECHECK


def _store(run: Run, observation: Observation) -> None:
    with run.store.transaction() as db:
        earlier = "delete from caption_tracks where video_id = $id and source = $source"
        db.execute(earlier, id=observation.video_id, source=PUBLISHER)
        observe(db, run.run_id, [observation])


def _fetch_best(run: Run, item: Item, episode: Stored) -> Outcome:
    faults = []
    for offer in _best_first(episode, run.settings.transcripts.language):
        try:
            observation = _download(run, episode, offer)
        except SourceFault as fault:
            faults.append(SourceFault(fault.kind, f"the transcript of {episode.video_id}: {fault}"))
            if fault.kind is FaultKind.BLOCKED:
                break
            continue
        if observation:
            _store(run, observation)
            return Outcome(item, retry_at=_next_look(item))
    if not faults:
        recheck_at = retries.after(retries.RECHECKS, item.attempts)
        return Outcome(item, state=State.EMPTY, detail="its transcript has no words", retry_at=recheck_at)
    passing = [fault for fault in faults if fault.kind is not FaultKind.NOT_FOUND]
    if passing and (item.attempts < _MOST_ATTEMPTS or passing[-1].kind is FaultKind.BLOCKED):
        return retries.outcome_of(item, passing[-1])
    # Publishers often link to a transcript before it is ready.
    recheck_at = retries.after(retries.RECHECKS, item.attempts) or now() + retries.UNAVAILABLE_RECHECK
    notice = Fault(FaultKind.UNAVAILABLE, faults[-1].detail)
    return Outcome(item, state=State.CAPTIONLESS, detail=notice.detail, retry_at=recheck_at, faults=[notice])


def _format_of(offer: Offer) -> str | None:
    """By its type, else by its suffix."""
    for hint in (offer.type or "", offer.url.partition("?")[0].rpartition(".")[2]):
        for name, pattern in _FORMATS.items():
            if re.search(rf"\b(?:{pattern})\b", hint, re.IGNORECASE):
                return name
    return None


def _best_first(episode: Stored, wanted: str) -> list[Offer]:
    def rank(offer: Offer) -> tuple[object, ...]:
        language = offer.language or episode.language
        return preference(language, False, wanted, episode.language), [*_FORMATS, None].index(_format_of(offer))

    return sorted(episode.offers, key=rank)[:_MOST_OFFERS]


def _download(run: Run, episode: Stored, offer: Offer) -> Observation | None:
    """None if it is a transcript with no words."""

    def current_link(entry: Episode) -> str | None:
        alike = [other.url for other in entry.offers if (other.type, other.language) == (offer.type, offer.language)]
        place = [other for other in episode.offers if other[1:] == offer[1:]].index(offer)
        return alike[place] if place < len(alike) else None

    files = run.shared(EpisodeFiles)
    body = files.read(episode, offer.url, current_link)
    if body.startswith(b"%PDF"):
        raise SourceFault(FaultKind.NOT_FOUND, "it is a PDF, which isn't read")
    try:
        text = sanitized(files.privacy(episode).text(decode_text(body)))
        stated = _format_of(offer)
        format_name = "html" if stated == "html" and text.lstrip().startswith("<") else "text"
        segments = read_captions(format_name, text).segments
        check_is_transcript(text, stated, segments, episode.duration_s)
    except (FeedError, UnicodeError) as error:
        why = "it is not text" if isinstance(error, UnicodeError) else error
        raise SourceFault(FaultKind.PARSER_FAILED, f"it can't be read: {why}") from error
    if not segments:
        return None
    check_covers_episode(segments, episode.duration_s)
    track = Track(format_name, offer.language or episode.language)
    return Observation("captions", PUBLISHER, offer.url, text, episode.channel_id, episode.video_id, tracks=[track])
