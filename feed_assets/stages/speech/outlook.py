"""Which recordings the speech stage takes, and what those that are left will cost in time and money."""

from statistics import median
from typing import NamedTuple

from feed_assets.core.settings import Settings
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost
from feed_assets.services.speech.pace import expected_s
from feed_assets.sources.connectors import platforms_wanted
from feed_assets.store.session import Session, literal, one_of

_UNKNOWN_DURATION_S = 1800
# Pauses aren't sent, but each request is billed in whole seconds.
_MOST_BILLED_SHARE = 1.1


class Outlook(NamedTuple):
    # Every video that gets a transcript from speech unless captions turn up.
    video_ids: frozenset[str]
    most_audio_s: float
    likely_audio_s: float
    likely_work_s: float

    def columns(self) -> Row:
        return {
            "audio_s": round(self.likely_audio_s),
            "most_audio_s": round(self.most_audio_s),
            "transcribing_s": round(self.likely_work_s),
        }

    def cost(self, usd_per_minute: float) -> Cost:
        return Cost(
            usd_per_minute * self.most_audio_s * _MOST_BILLED_SHARE / 60, usd_per_minute * self.likely_audio_s / 60
        )


def usual_duration_s(videos: list[Row]) -> float:
    """What a forecast takes for a video that states no length."""
    return median([video["duration_s"] for video in videos if video["duration_s"]] or [_UNKNOWN_DURATION_S])


def is_transcribed(settings: Settings) -> str:
    """A SQL condition on `platform`."""
    if not settings.speech.enabled:
        return "false"
    return one_of("platform", platforms_wanted(settings, lambda wanted: wanted.audio))


def serving_tracks(settings: Settings) -> str:
    """SQL for the tracks that needn't be made again. Another model never costs money, nor replaces what did."""
    is_good = "true" if settings.speech.price else f"is_paid or heard_by = {literal(settings.speech.identity)}"
    return f"""
        select speech_tracks.* from speech_tracks join recordings using (video_id)
        where (recordings.media_id is null or recordings.media_id = speech_tracks.media_id) and ({is_good})
    """


def outlook(db: Session, settings: Settings, channel_id: str) -> Outlook:
    recordings = db.rows(
        f"""
        with stated as (
            select video_id, arg_max(has_subtitles, received_at) as has_captions
            from video_observations where channel_id = $id group by video_id
        )
        select video_id, duration_s, may_have_live_captions and has_captions as has_captions
        from recordings left join stated using (video_id)
        where channel_id = $id and {is_transcribed(settings)}
            and video_id not in (select video_id from caption_tracks)
            and video_id not in (select video_id from ({serving_tracks(settings)}))
        """,
        id=channel_id,
    )
    usual_s = usual_duration_s(recordings)
    chance_of_speech = {True: 0, False: 1, None: 1 - settings.gate.captioned_share}
    lengths_s = [(row["duration_s"] or usual_s, chance_of_speech[row["has_captions"]]) for row in recordings]
    likely_s = sum(length_s * chance for length_s, chance in lengths_s)
    return Outlook(
        frozenset(row["video_id"] for row in recordings),
        sum(length_s for length_s, _ in lengths_s),
        likely_s,
        expected_s(db, settings.speech, likely_s),
    )
