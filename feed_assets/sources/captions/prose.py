"""Written transcripts: plain text, text copied from YouTube's panel, and the body of Markdown or a web page."""

import re
from collections import Counter
from itertools import pairwise

from feed_assets.core.values import parse_seconds
from feed_assets.sources.captions.lines import Line, parse_line, split_at_times
from feed_assets.sources.captions.repeats import unrolled_words
from feed_assets.sources.captions.sections import OPENING_S, Page, lay_out
from feed_assets.sources.captions.segment import Captions, Segment, speaking_time, visible, without_overlap
from feed_assets.sources.captions.speakers import is_name, is_role, takes_turns, with_speakers

_FENCES = ("```", "~~~")
_PLACEHOLDER = re.compile(
    r"\W{0,3}(?:no (?:transcript|captions|subtitles)\b.{0,40}"
    r"|(?:transcripts?|captions|subtitles) (?:is |are )?(?:not available|unavailable|disabled|coming soon).{0,40})",
    re.IGNORECASE,
)
# YouTube's panel holds each time again in words, for screen readers, and copying brings those along.
_TIME_IN_WORDS = re.compile(
    r"^(\d{1,2}:\d\d(?::\d\d)?)\n?((?:\d{1,2} (?:hours?|minutes?|seconds?)(?:, )?){1,3})", re.MULTILINE
)
# Video editors count frames after the seconds, at a rate that they don't state.
_TIMECODE = re.compile(r"(?<![\w:;])(\d\d)[:;](\d\d)[:;](\d\d)[:;]\d\d(?![\w:;])")
_TABLE_HEADER = re.compile(r"^\|[^\n]*+\n\|[ :]*+---", re.MULTILINE)
_LONGEST_TURN_S = 120
# No recording is silent for this long at its start, and few meetings begin earlier in the day.
_EARLIEST_TIME_OF_DAY_S = 5 * 3600
_DAY_S = 24 * 3600
_BRACKETED_TIME = re.compile(r"[\[(] ?\d+:\d\d")


def read_prose(text: str) -> Captions:
    written = _written_lines(text)
    page = lay_out([parse_line(line) for line in written if not line.startswith(_FENCES)])
    lines = _spoken_lines(page)
    segments = _segments(_without_panel_chapters(_without_titles(lines)))
    is_timed = any(segment.start_s is not None for segment in segments)
    segments, is_rolling = unrolled_words(segments)
    segments = with_speakers(without_overlap(segments))
    speakers = [segment.speaker for segment in segments if segment.speaker]
    has_turns = takes_turns(speakers) or any(map(is_role, set(speakers)))
    is_declared = page.is_declared or "ingest-status" in page.stated
    is_bare_prose = not (is_timed or has_turns or is_declared)
    has_code = any(line.startswith(_FENCES) and line.strip("`~") not in ("", "text", "txt") for line in written)
    if is_bare_prose:
        looks_like_notes = has_code or _is_laid_out_as_notes(page, lines)
    else:
        looks_like_notes = not is_declared and (_cites_moments(page, lines) if is_timed else has_code)
    return Captions(segments, is_rolling, page.stated, page.link, is_bare_prose, looks_like_notes)


def _written_lines(text: str) -> list[str]:
    text = _TABLE_HEADER.sub("", _TIME_IN_WORDS.sub(_time_alone, visible(text)))
    text = _TIMECODE.sub(r"\1:\2:\3", text)
    text = text.rstrip().removesuffix("Transcribed by https://otter.ai")
    return [line for line in map(str.strip, text.split("\n")) if line.strip("-*_=|: ")]


def _spoken_lines(page: Page) -> list[Line]:
    """With the times and speakers that only the whole page can settle."""
    if len(page.speech) == 1 and _PLACEHOLDER.fullmatch(page.speech[0].text):
        return []
    lines = _with_times_first([part for line in page.speech for part in split_at_times(line)])
    _untime_speech(lines)
    _take_bare_names(lines)
    if not page.link and "url" not in page.stated:
        _count_from_first_time_of_day(lines)
    return lines


def _count_from_first_time_of_day(lines: list[Line]) -> None:
    """Zoom's saved captions give the time on the clock, which may pass midnight. It puts none in brackets."""
    first = next((line for line in lines if line.start_s is not None), None)
    if first is None or _BRACKETED_TIME.search(first.text):
        return
    first_s = first.start_s or 0
    if not _EARLIEST_TIME_OF_DAY_S <= first_s < _DAY_S:
        return

    def since_first(time_s: float | None) -> float | None:
        if time_s is None:
            return None
        is_next_day = time_s < first_s - _DAY_S / 2
        return round(max(0, time_s + (_DAY_S if is_next_day else 0) - first_s), 3)

    for line in lines:
        line.start_s, line.end_s = since_first(line.start_s), since_first(line.end_s)


def _time_alone(found: re.Match[str]) -> str:
    seconds_in = {"h": 3600, "m": 60, "s": 1}
    in_words = sum(int(count) * seconds_in[unit] for count, unit in re.findall(r"(\d+) (\w)", found[2]))
    return f"{found[1]}\n" if in_words == parse_seconds(found[1]) else found[0]


def _is_laid_out_as_notes(page: Page, lines: list[Line]) -> bool:
    """For prose with no times or turns."""
    length = sum(len(line.text) for line in lines)
    listed = sum(len(line.text) for line in lines if line.is_listed or line.level or not line.said)
    # Show notes are far too short to fill the chapters that they list.
    is_too_short = sum(speaking_time(line.said) for line in lines) * 30 < page.last_chapter_s
    return page.has_notes or is_too_short or listed * 2 > length


def _cites_moments(page: Page, lines: list[Line]) -> bool:
    """Notes have times too, but minutes apart and with only a remark on each."""
    timed = [line for line in lines if line.start_s is not None]
    span_s = (timed[-1].start_s or 0) - (timed[0].start_s or 0) if timed else 0
    is_sparse = span_s > max(60 * len(timed), 10 * sum(speaking_time(line.said) for line in lines))
    return is_sparse and (page.has_notes or all(line.is_listed for line in timed))


def _with_times_first(lines: list[Line]) -> list[Line]:
    """Where every time ends a line, it is that line's."""
    if not all(line.is_inline and not line.said for line in lines if line.start_s is not None):
        return lines
    for earlier, line in pairwise(lines):
        if line.is_inline:
            earlier.start_s = line.start_s
    return [line for line in lines if not line.is_inline]


def _untime_speech(lines: list[Line]) -> None:
    """Speech can begin with a time too, as in `10:30 is when we met`."""
    if sum(line.is_time_alone for line in lines) * 3 >= len(lines):
        for earlier, line in pairwise(lines):
            if earlier.is_time_alone and line.said and line.text[:1].isdigit():
                line.untime()
    timed = [number for number, line in enumerate(lines) if line.start_s is not None]
    if len(timed) not in (1, 2):
        return
    total_s = sum(speaking_time(line.said) for line in lines)
    first_s = lines[timed[0]].start_s or 0
    are_too_few = total_s > _LONGEST_TURN_S and (len(timed) == 1 or first_s > OPENING_S)
    is_too_late = first_s > OPENING_S + 3 * total_s
    if timed[0] > 0 and (are_too_few or is_too_late):
        for number in timed:
            lines[number].untime()


def _take_bare_names(lines: list[Line]) -> None:
    """Names with no colon, on lines of their own, are labels if the same few head most turns."""
    named = []
    for earlier, line, following in zip([None, *lines], lines, lines[1:], strict=False):
        is_at_time = line.start_s is not None or bool(earlier and earlier.is_time_alone)
        is_only_speech = is_at_time and following.start_s is not None
        if not is_only_speech and _is_bare_name(line) and not _is_bare_name(following):
            named.append(line)
    names = Counter(line.said for line in named)
    do_recur = len(named) >= 3 and len(names) * 3 <= len(named) * 2
    are_roles = len(named) >= 2 and all(map(is_role, names))
    if len(named) * 5 >= len(lines) and (do_recur or are_roles):
        for line in named:
            line.speaker, line.said = line.said.strip(), ""


def _is_bare_name(line: Line) -> bool:
    return not line.speaker and not line.said.endswith(".") and is_name(line.said)


def _without_titles(lines: list[Line]) -> list[Line]:
    """Headings are no speech, though one may give the time. Nor is what stands before the opening time."""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        has_body = following is not None and not following.level and following.start_s is None
        if line.level and (line.start_s is None or has_body):
            line.said = ""
    first = next((number for number, line in enumerate(lines) if line.start_s is not None), 0)
    if lines and not lines[first].is_inline and (lines[first].start_s or 0) <= OPENING_S:
        first = next((number for number, line in enumerate(lines[:first]) if line.speaker), first)
        return lines[first:]
    return lines


def _without_panel_chapters(lines: list[Line]) -> list[Line]:
    """YouTube's panel has one line for each time, so a short second one is a chapter's title, or last, the language."""
    times = [number for number, line in enumerate(lines) if line.is_time_alone and not line.speaker]
    gaps = Counter(following - number for number, following in pairwise([*times, len(lines)]))
    if gaps[2] < 0.7 * len(times) or gaps.keys() - {2, 3}:
        return lines
    extra = {number + 2 for number, following in pairwise(times) if following - number == 3}
    if not all(_is_title(lines[number].said) for number in extra):
        return lines
    if times and len(lines) - times[-1] == 3 and _is_language_name(lines[-1].said):
        extra.add(len(lines) - 1)
    return [line for number, line in enumerate(lines) if number not in extra]


def _is_language_name(text: str) -> bool:
    """As in `English` and `English (auto-generated)`."""
    return not text.endswith(".") and is_name(text)


def _is_title(text: str) -> bool:
    return len(text.split()) <= 12 and not text[:1].islower() and not text.endswith((".", ","))


def _segments(lines: list[Line]) -> list[Segment]:
    """A line with no time belongs to the time before it. A speaker named just before a time speaks at that time."""
    turns: list[tuple[float | None, float | None, str | None, list[str]]] = []
    start_s = end_s = speaker = None
    is_open = False
    for line in lines:
        if line.start_s is not None:
            start_s, end_s = line.start_s, line.end_s if line.end_s and line.end_s > line.start_s else None
        if line.start_s is not None or line.speaker or start_s is None:
            is_open = False
        speaker = line.speaker or speaker
        if line.said and is_open:
            turns[-1][3].append(line.said)
        elif line.said:
            turns.append((start_s, end_s, speaker, [line.said]))
            speaker, is_open = None, True
    return [Segment(start, end, "\n".join(said), name) for start, end, name, said in turns]
