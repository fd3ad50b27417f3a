"""A transcript as a model is shown it, and the passages of it that a model may quote."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from feed_assets.core.values import Row
from feed_assets.sources.connectors import link_at
from feed_assets.stages.adverts.spans import load_without_adverts
from feed_assets.stages.evidence.mentioned import Mentioned
from feed_assets.stages.evidence.quotes import QuoteFinder
from feed_assets.stages.transcripts.timeline import Span, Timeline
from feed_assets.store.session import Session, one_of

_MOST_SPEAKERS_LISTED = 30


@dataclass(frozen=True, eq=False)
class Transcript:
    video_id: str
    timeline: Timeline
    title: str | None = None
    channel: str | None = None
    published_on: date | None = None
    channel_id: str | None = None
    url: str | None = None
    language: str = "en"
    text_hash: str | None = None
    observation_id: str | None = None
    link_template: str | None = None

    @property
    def text(self) -> str:
        return self.timeline.text

    @cached_property
    def speaker_names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.timeline.speakers)))

    @cached_property
    def whole(self) -> "Passage":
        return Passage(self, 0, len(self.text))

    @cached_property
    def mentioned(self) -> Mentioned:
        heading = ". ".join(filter(None, [self.title, self.channel, *self.speaker_names]))
        return Mentioned(self.text, heading, self.language)

    def about(self) -> Row:
        """What a prompt says of the video, as far as it is known."""
        facts = {
            "title": self.title,
            "channel": self.channel,
            "date": self.published_on and self.published_on.isoformat(),
            "speakers": self.speaker_names[:_MOST_SPEAKERS_LISTED],
        }
        return {name: fact for name, fact in facts.items() if fact}


@dataclass(frozen=True)
class Passage:
    """A stretch of a transcript, by its characters."""

    transcript: Transcript
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.transcript.text[self.start : self.end]

    @property
    def start_s(self) -> float | None:
        return self.transcript.timeline.time_at(self.start)

    @property
    def url(self) -> str | None:
        return link_at(self.transcript.url, self.start_s, self.transcript.link_template)

    @property
    def speaker(self) -> str | None:
        return self.transcript.timeline.speaker_at(self.start)

    def with_speakers(self) -> str:
        """The text, with each turn on a line that starts with its speaker's name."""
        lines = []
        for speaker, (start, end) in self.transcript.timeline.turns(Span(self.start, self.end)):
            said = self.transcript.text[start:end].strip()
            lines.append(f"{speaker}: {said}" if speaker else said)
        return "\n".join(lines)

    def widened(self, characters: int) -> "Passage":
        """With about so many more characters on each side, in whole words."""
        start, end = max(0, self.start - characters), min(len(self.transcript.text), self.end + characters)
        return Passage(self.transcript, word_edge(self.transcript.text, start), word_edge(self.transcript.text, end))

    def touches(self, other: "Passage") -> bool:
        return self.transcript is other.transcript and self.start <= other.end + 1 and other.start <= self.end + 1

    def find(self, quote: str) -> "Passage | None":
        """The words that were really said, if the quote stands in this passage."""
        for speaker in self.transcript.speaker_names:
            quote = quote.replace(f"{speaker}:", " ")
        span = self._finder.find(quote)
        return span and Passage(self.transcript, self.start + span.start, self.start + span.end)

    @cached_property
    def _finder(self) -> QuoteFinder:
        return QuoteFinder(self.text, self.transcript.language)


def word_edge(text: str, at: int) -> int:
    """The next place that isn't inside a word. Text with no spaces is cut where it is."""
    rest_of_word = re.match(r"\S{0,40}(?=\s|$)", text[at : at + 41])
    return at + len(rest_of_word[0]) if at and rest_of_word else at


def merged(passages: Iterable[Passage]) -> list[Passage]:
    """Those that overlap or touch become one, which takes the place of the first."""
    whole: list[Passage] = []
    for passage in passages:
        touched = [other for other in whole if other.touches(passage)]
        place = whole.index(touched[0]) if touched else len(whole)
        whole = [other for other in whole if other not in touched]
        start, end = min(part.start for part in [passage, *touched]), max(part.end for part in [passage, *touched])
        whole.insert(place, Passage(passage.transcript, start, end))
    return whole


def numbered(passages: Iterable[Passage]) -> list[Row]:
    """As a prompt lists them."""
    return [
        {"number": number, **passage.transcript.about(), "text": passage.with_speakers()}
        for number, passage in enumerate(passages, 1)
    ]


def load_transcripts(db: Session, video_ids: Iterable[str]) -> dict[str, Transcript]:
    """Everything that shows a transcript to a model gets it here, without its adverts."""
    video_ids = list(video_ids)
    these = one_of("video_id", video_ids)
    timelines = load_without_adverts(db, video_ids)
    videos = db.rows(
        f"""
        select video_id, title, channels.name as channel, published_at::date as published_on, videos.channel_id,
            videos.url, link_template, text_hash, transcripts.observation_id,
            lower(regexp_extract(coalesce(transcripts.language, 'en'), '^[A-Za-z]*')) as language
        from videos join transcripts using (video_id) left join channels on channels.channel_id = videos.channel_id
        where {these}
        """
    )
    return {
        video["video_id"]: Transcript(timeline=timelines[video["video_id"]], **video)
        for video in videos
        if video["video_id"] in timelines
    }
