"""A transcript in paragraphs, as every page and export shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from feed_assets.core.values import clock
from feed_assets.stages.transcripts.chapters import Chapter
from feed_assets.stages.transcripts.sentences import sentence_near, sentence_starts
from feed_assets.stages.transcripts.timeline import Span, Timeline

# In characters. A paragraph ends with the first sentence that takes it past the first, or with a pause past the second.
_FULL, _WORTH_A_PAUSE = 520, 200
_PAUSE_S = 3


@dataclass(frozen=True)
class Paragraph:
    start_s: float | None
    end_s: float | None
    speaker: str | None
    text: str
    # The title of the chapter that starts with it, if one does.
    chapter: str | None = None
    is_advert: bool = False

    def as_line(self) -> str:
        """In a form that `feed run` can read back."""
        time = None if self.start_s is None else f"[{clock(self.start_s)}]"
        speaker = self.speaker and f"{self.speaker}:"
        return " ".join(filter(None, [time, speaker, "[Advert]" if self.is_advert else None, self.text]))


def paragraphs(timeline: Timeline, chapters: Sequence[Chapter], adverts: Sequence[Span]) -> list[Paragraph]:
    """A new speaker, a chapter and an advert each start one."""
    text, starts = timeline.text, sentence_starts(timeline)
    titles = {sentence_near(timeline, chapter.start_s, starts): chapter.title for chapter in chapters}
    required = {*timeline.turn_offsets, *titles, *(edge for advert in adverts for edge in advert), len(text)}
    breaks = [0]
    for offset in sorted(required.union(starts) - {0}):
        length = offset - breaks[-1]
        if offset in required or length >= _FULL or (length >= _WORTH_A_PAUSE and _follows_pause(timeline, offset)):
            breaks.append(offset)
    found = []
    for start, end in pairwise(breaks):
        said = text[start:end]
        first, last = start + len(said) - len(said.lstrip()), start + len(said.rstrip())
        if first < last:
            is_advert = any(advert.start <= first < advert.end for advert in adverts)
            times = timeline.time_at(first), timeline.time_at(last)
            found.append(Paragraph(*times, timeline.speaker_at(first), text[first:last], titles.get(start), is_advert))
    return found


def _follows_pause(timeline: Timeline, offset: int) -> bool:
    index = timeline.segment_at(offset)
    resumed, stopped = timeline.starts[index], timeline.ends[index - 1]
    return timeline.offsets[index] == offset and resumed is not None and resumed - (stopped or resumed) >= _PAUSE_S
