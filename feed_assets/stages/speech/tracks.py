"""The tracks that a recording has, and a finished transcription as one more."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, clock, digest, now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.sources.captions.embedded import content_at
from feed_assets.sources.captions.formats import read_captions
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.observations import RAW_OBSERVATIONS
from feed_assets.store.tables.speech import SPEECH_TRACKS

if TYPE_CHECKING:
    from feed_assets.services.speech.utterances import Utterance


def videos_with_words(db: Session, video_ids: Sequence[str]) -> set[str]:
    """Those with captions that say something. An empty or broken caption file doesn't stand in the way of speech."""
    tracks = db.rows(
        "select tracks.video_id, format, payload_path, payload from caption_tracks as tracks "
        f"join raw_observations using (observation_id) where {one_of('tracks.video_id', video_ids)}"
    )
    return {track["video_id"] for track in tracks if _has_words(track)}


def _has_words(track: Row) -> bool:
    try:
        content = content_at(json.loads(track["payload"]), track["payload_path"])
        return bool(read_captions(track["format"], content).segments)
    except FeedError:
        return False


def store_track(run: Run, item: Item, utterances: Sequence["Utterance"], unheard_starts_s: list[float]) -> Row:
    settings = run.settings.speech
    segments = [{"start": u.start_s, "end": u.end_s, "text": u.text, "language": u.language} for u in utterances]
    seconds: dict[str | None, float] = defaultdict(float)
    for utterance in utterances:
        seconds[utterance.language] += utterance.end_s - utterance.start_s
    payload = sanitized({"model": settings.model, "segments": segments, "unheard_starts_s": unheard_starts_s})
    ids = {"observation_id": digest(item.item_id, payload), "video_id": item.item_id, "channel_id": item.channel_id}
    raw = {"kind": "captions", "source": "speech", "origin": settings.model, "observed_at": now(), "payload": payload}
    track = ids | {
        "received_at": now(),
        "model": settings.model,
        "heard_by": settings.identity,
        "is_paid": settings.price > 0,
        "language": max(seconds, key=seconds.__getitem__, default=None),
        "speech_s": sum(seconds.values()) if utterances else None,
        "media_id": item.row["media_id"],
    }
    with run.store.transaction() as db:
        db.insert_new(RAW_OBSERVATIONS, [ids | raw | {"run_id": run.run_id}])
        db.upsert(SPEECH_TRACKS, [track])
    return track | {"unheard_starts_s": unheard_starts_s}


def stored_tracks(db: Session, tracks: str) -> dict[str, Row]:
    """The rows that the query `tracks` selects, by video, as `store_track` returned them."""
    rows = db.rows(
        "select tracks.*, (payload -> 'unheard_starts_s')::double[] as unheard_starts_s "
        f"from ({tracks}) as tracks left join raw_observations using (observation_id)"
    )
    return {track["video_id"]: track for track in rows}


def outcome_of_track(item: Item, track: Row) -> Outcome:
    if track["speech_s"] is None:
        return Outcome(item, state=State.EMPTY, detail="no speech was found in it")
    if starts_s := track["unheard_starts_s"]:
        detail = f"no word was heard in the speech of {item.item_id} from {', '.join(map(clock, starts_s))}"
        return Outcome(item, faults=[Fault(FaultKind.UNAVAILABLE, detail)])
    return Outcome(item)
