"""Which of a video's caption tracks to fetch, from what yt-dlp found."""

from typing import NamedTuple

from feed_assets.core.values import Row
from feed_assets.sources.captions.languages import base_language, preference
from feed_assets.sources.records import Track

# How yt-dlp marks the audio that a dubbed video was recorded with.
_ORIGINAL_AUDIO = 10


class Offer(NamedTuple):
    track: Track
    # What yt-dlp needs to download it. Its link is signed, and good for some hours.
    download: Row


def spoken_language(info: Row) -> str | None:
    """Each automatic dub has automatic captions of its own, so those tell only when all are in one language."""
    for form in info.get("formats") or ():
        if form.get("language_preference") == _ORIGINAL_AUDIO and form.get("language"):
            return str(form["language"])
    recognized = [language for language, _ in _downloads(info, "automatic_captions")]
    return recognized[0] if len(set(map(base_language, recognized))) == 1 else None


def offers_in(info: Row) -> list[Offer]:
    """Every track but machine translations and the captions of dubs."""
    spoken = spoken_language(info)
    written = [Offer(Track("json3", language, False), form) for language, form in _downloads(info, "subtitles")]
    recognized = [
        Offer(Track("json3", language, True, is_original=spoken is not None), form)
        for language, form in _downloads(info, "automatic_captions")
        if spoken is None or base_language(language) == base_language(spoken)
    ]
    return written + recognized


def best_offer(info: Row, wanted: str) -> Offer | None:
    spoken = spoken_language(info)

    def rank(offer: Offer) -> tuple[bool, ...]:
        return preference(offer.track.language, bool(offer.track.is_generated), wanted, spoken)

    return min(offers_in(info), key=rank, default=None)


def _downloads(info: Row, key: str) -> list[tuple[str, Row]]:
    return [
        (language.removesuffix("-orig"), form)
        for language, forms in (info.get(key) or {}).items()
        for form in forms
        if form.get("ext") == "json3" and "tlang=" not in form["url"]
    ]
