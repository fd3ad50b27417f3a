"""A show's header and episodes as they are stored, with no token in them."""

from collections.abc import Sequence
from typing import Any

from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, digest, now, parse_seconds
from feed_assets.sources.files.links import fragment_template
from feed_assets.sources.podcasts.document import Episode, Header
from feed_assets.sources.podcasts.privacy import Privacy
from feed_assets.sources.podcasts.references import PLATFORM, web_address
from feed_assets.sources.records import Detail, Observation, Profile, VideoFacts

SOURCE = "feed"


class Rows:
    def __init__(self, origin: str, channel_id: str, header: Header, privacy: Privacy) -> None:
        self._origin, self._channel_id, self._header, self._privacy = origin, channel_id, header, privacy

    def show(self) -> Observation:
        """Without its entries, so that erasing an episode leaves nothing of it here."""
        profile = Profile(self._text(self._header.title) or self._origin, None, self._text(self._header.description))
        payload = {"xml": self._text(self._header.markup)}
        return Observation("channel", SOURCE, self._origin, payload, self._channel_id, profiles=[profile])

    def entry_hash(self, episode: Episode) -> str:
        return digest(self._text(episode.markup), self._header.language, self._header.people, self._audio_link(episode))

    def observation(self, video_id: str, episode: Episode) -> Observation:
        audio = self._audio_link(episode)
        facts = VideoFacts(
            Detail.LISTING,
            title=self._text(episode.title),
            description=self._text(episode.description),
            url=audio or self._privacy.link(episode.page_url),
            published_at=episode.published_at,
            is_published_at_approximate=False,
            duration_s=episode.duration_s,
            language=self._header.language,
            chapters=chapters_of(episode.chapters, episode.duration_s, self._privacy) or None,
            platform=PLATFORM,
            media_url=audio,
            link_template=audio and fragment_template(audio),
            has_subtitles=bool(episode.offers),
            caption_languages=sorted({offer.language for offer in episode.offers if offer.language}) or None,
        )
        payload = {"xml": self._text(episode.markup)}
        return Observation("video", SOURCE, self._origin, payload, self._channel_id, video_id, now(), facts)

    def episode(self, video_id: str, episode: Episode) -> Row:
        people = [{key: self._text(value) for key, value in p.items()} for p in episode.people or self._header.people]
        offers = [offer._replace(url=self._privacy.address(offer.url))._asdict() for offer in episode.offers]
        return {
            "video_id": video_id,
            "channel_id": self._channel_id,
            "season": episode.season,
            "number": episode.number,
            "page_url": self._privacy.link(episode.page_url),
            "people": people or None,
            "transcripts": offers or None,
            "chapters_url": episode.chapters_url and self._privacy.address(episode.chapters_url),
        }

    def _audio_link(self, episode: Episode) -> str | None:
        return self._privacy.link(web_address(episode.audio_url))

    def _text(self, text: str | None) -> str | None:
        return text and sanitized(self._privacy.text(text))


def chapters_of(given: Sequence[Any], duration_s: float | None, privacy: Privacy) -> list[Row]:
    """From the chapters of Podcasting 2.0. Those that are left out of its contents only change a picture."""
    listed = [chapter for chapter in given if isinstance(chapter, dict) and chapter.get("toc") is not False]
    starts = [(parse_seconds(chapter.get("startTime")), chapter) for chapter in listed if chapter.get("title")]
    timed = sorted(((s, chapter) for s, chapter in starts if s is not None), key=lambda pair: pair[0])
    ends = [*(start_s for start_s, _ in timed[1:]), duration_s]
    return [
        {
            "start_time": start_s,
            "end_time": parse_seconds(chapter.get("endTime")) or end_s,
            "title": sanitized(privacy.text(str(chapter["title"]).strip())),
        }
        for (start_s, chapter), end_s in zip(timed, ends, strict=False)
    ]
