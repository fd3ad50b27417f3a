"""How many pieces are heard at once, and how long a recording should take."""

from feed_assets.core.settings.speech import Speech
from feed_assets.services.workers import usable_cores
from feed_assets.store.session import Session

# Each thread holds a batch in memory, and the one that finds speech can feed few more than this.
_MOST_THREADS = 4
# Seconds of audio that one thread gets through in a second: Whisper base on a recent core, and a hosted server.
_USUAL_PACE = 30
_ENOUGH_AUDIO_S = 120


def thread_count(settings: Speech) -> int:
    return settings.threads or (_MOST_THREADS if settings.base_url else min(usable_cores(), _MOST_THREADS))


def expected_s(db: Session, settings: Speech, audio_s: float) -> float:
    """At the pace that this model has kept in this warehouse, once it has heard enough to tell."""
    pace = db.value(
        "select sum(end_s - start_s) / sum(work_s) from speech_pieces where heard_by = $heard_by "
        "having sum(end_s - start_s) >= $enough and sum(work_s) > 0",
        heard_by=settings.identity,
        enough=_ENOUGH_AUDIO_S,
    )
    return audio_s / ((pace or _USUAL_PACE) * thread_count(settings))
