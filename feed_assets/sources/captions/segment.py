"""What every reader gives."""

import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from feed_assets.core.values import Row

# Joiners are left alone, as Persian and Indic scripts spell with them.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


class Segment(NamedTuple):
    start_s: float | None
    end_s: float | None
    text: str
    speaker: str | None = None


@dataclass(frozen=True)
class Captions:
    segments: list[Segment]
    looks_generated: bool = False
    # What the content says about its recording, under its own keys: front matter, a header, a JSON object's values.
    stated: Row = field(default_factory=dict)
    # The recording's address, where the body gives it: in linked times, an embed or a line of its own.
    link: str | None = None
    # Prose with no times, turns or `Transcript` heading, which might be any document.
    is_bare_prose: bool = False
    # Laid out in lists, tables, code or sections such as `Summary`, as notes are and speech isn't.
    looks_like_notes: bool = False


def tidy(text: str) -> str:
    return " ".join(visible(html.unescape(text)).split())


def visible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def without_overlap(segments: list[Segment]) -> list[Segment]:
    """End each segment by the time that the next starts. Sources give display times, or no end at all."""
    ended = []
    for segment, following in zip(segments, [*segments[1:], None], strict=False):
        start, end = segment.start_s, segment.end_s
        if start is not None:
            next_start = following.start_s if following else None
            if next_start is not None and next_start > start:
                end = next_start if end is None else min(end, next_start)
            elif end is None:
                end = start + speaking_time(segment.text)
        ended.append(Segment(start, end, segment.text, segment.speaker))
    return ended


def divided(whole: Segment, parts: list[tuple[str | None, str]]) -> list[Segment]:
    """A segment for each speaker and text, sharing the whole's time by their length."""
    start, end = whole.start_s, whole.end_s
    if start is None or end is None or len(parts) == 1:
        return [Segment(start, end, text, speaker) for speaker, text in parts]
    seconds_per_character = (end - start) / max(1, sum(len(text) for _, text in parts))
    segments = []
    for speaker, text in parts:
        part_end = max(start, round(start + len(text) * seconds_per_character, 3))
        segments.append(Segment(start, part_end, text, speaker))
        start = part_end
    return segments


def speaking_time(text: str) -> float:
    return max(1.0, len(text) / 15)
