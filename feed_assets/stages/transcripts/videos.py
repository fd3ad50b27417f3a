"""A video with its transcript in paragraphs, for whatever shows one."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate

from feed_assets.core.errors import FeedError
from feed_assets.core.values import clock
from feed_assets.sources.connectors import link_at
from feed_assets.stages.adverts.spans import load_adverts
from feed_assets.stages.transcripts.chapters import read_chapters
from feed_assets.stages.transcripts.paragraphs import Paragraph, paragraphs
from feed_assets.stages.transcripts.timeline import load_timelines
from feed_assets.store.session import Session, one_of


@dataclass(frozen=True)
class Video:
    video_id: str
    title: str
    channel_id: str
    channel_name: str
    published_on: date | None
    duration_s: float | None
    url: str | None
    media_url: str | None
    link_template: str | None
    language: str | None
    paragraphs: list[Paragraph]

    def link(self, seconds: float | None) -> str | None:
        return link_at(self.url, seconds, self.link_template)

    def index_at(self, seconds: float) -> int:
        """The place of the paragraph that is being said at that time. A time as shown, cut to the second, finds it."""
        begun = [
            n
            for n, said in enumerate(self.paragraphs)
            if said.start_s is not None and math.floor(said.start_s) <= seconds
        ]
        return begun[-1] if begun else 0

    def index_of(self, words: str) -> int | None:
        """The place of the paragraph in which these words begin, for a transcript that has no times."""
        texts = [" ".join(said.text.split()) + " " for said in self.paragraphs]
        offset = "".join(texts).find(" ".join(words.split()))
        return bisect_right(list(accumulate(map(len, texts))), offset) if words and offset >= 0 else None

    def pages(self, start_s: float, end_s: float | None, characters: int) -> list[list[Paragraph]]:
        """The paragraphs between two times, in pages of about so many characters. There is always one."""
        pages: list[list[Paragraph]] = [[]]
        room = characters
        for paragraph in self.paragraphs:
            is_early = paragraph.end_s is not None and paragraph.end_s <= start_s
            is_late = paragraph.start_s is not None and end_s is not None and paragraph.start_s >= end_s
            if not is_early and not is_late:
                if room <= 0:
                    pages.append([])
                    room = characters
                pages[-1].append(paragraph)
                room -= len(paragraph.text)
        return pages

    def around(self, seconds: float, before: int, after: int) -> "Video":
        """With only the paragraph at that time, and so many on each side."""
        end_s = self.paragraphs[-1].end_s
        if end_s is None:
            raise FeedError(f"The transcript of {self.title} has no times")
        if seconds > max(end_s, self.duration_s or 0):
            raise FeedError(f"The transcript of {self.title} ends at {clock(end_s)}")
        at = self.index_at(seconds)
        return replace(self, paragraphs=self.paragraphs[max(0, at - before) : at + after + 1])


def read_videos(db: Session, video_ids: Collection[str]) -> Iterator[Video]:
    """Those that have a transcript."""
    timelines, adverts = load_timelines(db, video_ids), load_adverts(db, video_ids)
    for row in db.rows(
        f"""
        select video_id, coalesce(title, video_id) as title, channel_id, channels.name as channel_name,
            published_at::date as published_on, duration_s, url, media_url, link_template, spoken.language, chapters
        from videos
        join (select video_id, language from transcripts) as spoken using (video_id)
        join channels using (channel_id)
        where {one_of("video_id", video_ids)} order by video_id
        """
    ):
        chapters = read_chapters(row.pop("chapters"))
        yield Video(**row, paragraphs=paragraphs(timelines[row["video_id"]], chapters, adverts[row["video_id"]]))
