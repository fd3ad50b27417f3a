"""Chapters that the publisher has titled as an advert."""

import re
from collections.abc import Iterator

from feed_assets.stages.transcripts.chapters import Chapter
from feed_assets.stages.transcripts.sentences import sentence_near
from feed_assets.stages.transcripts.timeline import Span, Timeline

# A longer chapter only starts with its advert.
_LONGEST_S = 240
_LABEL = r"(?:sponsors?|sponsored|ads?|adverts?|advertisements?|commercials?)(?: (?:break|read|message|segment)s?)?"
_TITLE = re.compile(
    rf"^\W*(?:(?:a word |message )?from )?(?:our |today's )?{_LABEL}(?: ?#?\d+)?(?:\W*$| ?[:|(–-] ?\w)"
    rf"|[(\[]{_LABEL}[)\]]|^(?:sponsored|brought to you) by ",
    re.IGNORECASE,
)


def advert_chapters(timeline: Timeline, chapters: list[Chapter]) -> Iterator[Span]:
    """Where each starts and ends in the text."""
    for chapter in chapters:
        if _TITLE.search(chapter.title) and chapter.end_s - chapter.start_s <= _LONGEST_S:
            yield Span(sentence_near(timeline, chapter.start_s), sentence_near(timeline, chapter.end_s))
