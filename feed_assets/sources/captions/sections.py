"""Which lines of a written transcript are speech, as against its header, chapters and notes."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from feed_assets.core.values import Row
from feed_assets.sources.captions.lines import Line

_TRANSCRIPT = re.compile(
    r"(?:\[!\w+\][+-]? )?\W{0,4}"
    r"(?:(?:full|complete|raw|clean|episode|video|audio|podcast|youtube|timestamped|the) ){0,3}"
    r"(?:transcript|transcription|transkript|transcripci[oó]n|transcri[çc][aã]o|trascrizione|транскрипт|расшифровка"
    r"|逐字稿|文字稿|文字起こし|스크립트)(?: ?\([^()]{0,40}\)| with timestamps)?\W{0,3}",
    re.IGNORECASE,
)
_IN_TITLE = re.compile(r"^transcript(?: of| for|:| [-–—|]) | (?:[-–—|] transcript|\(transcript\))$", re.IGNORECASE)
_CHAPTERS = re.compile(
    r"\W{0,4}(?:chapters|time ?stamps|time ?codes|(?:table of )?contents|outline|key moments)\W{0,3}", re.IGNORECASE
)
_NOTES = re.compile(
    r"\W{0,4}(?:(?:my|show|episode|video|key|main|ai|executive|related|further) ){0,2}"
    r"(?:notes|summary|description|links|resources|references|sources(?: mentioned)?|takeaways|highlights|points"
    r"|insights|tl;?dr|related|reading|see also|metadata|tags|action items|comments|backlinks|credits|overview"
    r"|installation|usage|licen[cs]e)\W{0,3}",
    re.IGNORECASE,
)
_FIELD = re.compile(r"([A-Za-z][\w -]{0,30}?)(::?)[ \t]+(\S.*)")
_FIELD_KEYS = {
    **dict.fromkeys(["youtube", "url", "link", "video", "source", "video url", "youtube url", "video link"], "url"),
    **dict.fromkeys(["date", "published", "publish date", "upload date", "uploaded", "release date"], "date"),
    **dict.fromkeys(["channel", "podcast", "show", "uploader", "author", "channel name"], "channel"),
    **dict.fromkeys(["title", "video title"], "title"),
    **dict.fromkeys(["duration", "length"], "duration"),
    **{key: key.replace(" ", "_") for key in ("video id", "channel id", "language", "views", "tags", "description")},
    **{key: key for key in "kind series topics episode guests speakers ingest-status downloaded generated".split()},
}
_LONGEST_TITLE = 150
# Nothing much can have been said before a transcript's first time, if that is earlier than this.
OPENING_S = 15


@dataclass
class Page:
    speech: list[Line]
    stated: Row = field(default_factory=dict)
    link: str | None = None
    # It calls itself a transcript.
    is_declared: bool = False
    has_notes: bool = False
    last_chapter_s: float = 0


def lay_out(lines: list[Line]) -> Page:
    page = Page([])
    _take_trailing_chapter_times(lines)
    body = _take_header(page, lines)
    if (mark := _transcript_heading(body)) is not None:
        page.link = page.link or next((line.link for line in body[:mark] if line.link and not line.is_listed), None)
        level = body[mark].level
        body = _without_notes(page, _take_header(page, body[mark + 1 :], has_title=False), level if level > 1 else 6)
        page.is_declared = True
    else:
        body = _without_notes(page, body, 6)
    page.speech = _without_chapter_lists(body)
    if all(line.start_s is None for line in page.speech):
        page.last_chapter_s = max((line.start_s or 0 for line in lines), default=0)
    page.link = next((line.link for line in page.speech if line.link and line.start_s is not None), page.link)
    return page


def _take_trailing_chapter_times(lines: list[Line]) -> None:
    """`Intro 0:00` reads like a speaker and a time, but speakers don't follow one another without a word."""
    for is_named_time, group in groupby(lines, lambda line: bool(line.speaker) and line.is_time_alone):
        run = list(group)
        if is_named_time and len({line.speaker for line in run}) >= 3:
            for line in run:
                line.said, line.speaker = line.speaker or "", None


def _transcript_heading(lines: list[Line]) -> int | None:
    """Where the speech starts. If the clock runs on across it, the word is only spoken, or a chapter's title."""
    marks = [number for number, line in enumerate(lines) if _is_heading(line, _TRANSCRIPT)]
    if not marks:
        return None
    # A mention in a table of contents gives way to the heading itself.
    mark = next((number for number in marks if lines[number].level), marks[0])
    before = [line.start_s for line in lines[:mark] if line.start_s is not None and not line.is_listed]
    after = next((line.start_s for line in lines[mark:] if line.start_s is not None), None)
    return None if before and after is not None and after > max(before[-1], OPENING_S) else mark


def _is_heading(line: Line, wording: re.Pattern[str]) -> bool:
    is_spoken = not line.level and (line.text.islower() or line.text.endswith((".", "?", ",")))
    return not line.is_listed and not is_spoken and bool(wording.fullmatch(line.text))


def _take_header(page: Page, lines: list[Line], has_title: bool = True) -> list[Line]:
    """Note the title, link and `Key: value` lines at the top, and return what follows them."""
    length = _header_length(lines, has_title)
    for line in lines[:length]:
        if named := _named_field(line):
            page.stated.setdefault(*named)
        elif line.link:
            page.link = page.link or line.link
        elif line.level == 1:
            _take_title(page, line.text)
    return lines[length:]


def _header_length(lines: list[Line], has_title: bool) -> int:
    """A line that may be speech, such as `Guest: Ada` or a bare title, counts only above one that can't be."""
    length = 0
    has_field = False
    for number, line in enumerate(lines):
        is_named = _named_field(line) is not None
        if not is_named and (line.start_s is not None or _is_heading(line, _TRANSCRIPT)):
            break
        has_field |= is_named
        is_short_field = len(line.text) <= _LONGEST_TITLE and bool(_FIELD.fullmatch(line.text))
        is_title = has_title and line.level == 1 and number == length
        may_be_title = number == 0 and len(line.text) <= _LONGEST_TITLE
        if is_named or is_title or line.link or not line.text or (has_field and is_short_field and line.is_listed):
            length = number + 1
        elif line.text.endswith((".", "?")) or not (is_short_field or may_be_title):
            break
    return length


def _named_field(line: Line) -> tuple[str, str] | None:
    found = _FIELD.fullmatch(line.text)
    if not found or not (found[1].lower() in _FIELD_KEYS or found[2] == "::"):
        return None
    key = _FIELD_KEYS.get(found[1].lower(), found[1].lower())
    # The address may be behind the link's words.
    return key, line.address if key == "url" and line.address else found[3].strip("`<> ")


def _take_title(page: Page, heading: str) -> None:
    title = _IN_TITLE.sub("", heading)
    page.is_declared |= title != heading
    if "transcript" not in title.lower():
        page.stated.setdefault("title", title)


def _without_notes(page: Page, lines: list[Line], deepest_level: int) -> list[Line]:
    """A section called `Summary` is notes, unless it is a chapter of the transcript, with times or turns."""
    sections: list[list[Line]] = [[]]
    for line in lines:
        if (line.level and line.start_s is None and not line.speaker) or _is_heading(line, _CHAPTERS):
            sections.append([])
        sections[-1].append(line)
    kept = sections[0]
    notes_level = None
    for heading, *body in sections[1:]:
        is_spoken = any(line.speaker or line.start_s is not None for line in body if not line.is_listed)
        if notes_level and heading.level > notes_level and not is_spoken:
            continue
        notes_level = None
        if _CHAPTERS.fullmatch(heading.text):
            kept += _after_chapters(body)
        elif heading.level <= deepest_level and _NOTES.fullmatch(heading.text) and not is_spoken:
            notes_level, page.has_notes = heading.level, True
        else:
            kept += [heading, *body]
    return kept


def _after_chapters(lines: list[Line]) -> list[Line]:
    latest = -1.0
    for number, line in enumerate(lines):
        is_entry = line.is_listed if line.start_s is None else line.start_s > latest and len(line.said.split()) <= 15
        if not is_entry or line.is_time_alone:
            return lines[number:]
        latest = latest if line.start_s is None else line.start_s
    return []


def _without_chapter_lists(lines: list[Line]) -> list[Line]:
    """Drop a run of times with titles, if the clock starts again after it or the speech around it has no times."""
    runs = _rising_runs(lines)
    timed_count = sum(line.start_s is not None for line in lines)
    prose_length = sum(len(line.said) for line in lines if line.start_s is None and not line.level)
    dropped: set[int] = set()
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        entries = [lines[number] for number in run]
        if not _reads_as_chapters(entries):
            continue
        starts_again = following is not None and (lines[following[0]].start_s or 0) < (entries[-1].start_s or 0)
        is_after_speech = run is not runs[0] and (entries[0].start_s or 0) < (lines[runs[0][-1]].start_s or 0) + 1
        is_only_timing = len(run) == timed_count and prose_length > sum(len(line.said) for line in entries)
        if starts_again or is_after_speech or is_only_timing:
            dropped.update(run)
    return [line for number, line in enumerate(lines) if number not in dropped]


def _rising_runs(lines: list[Line]) -> list[list[int]]:
    """The numbers of adjacent timed lines, cut wherever the time doesn't go forwards."""
    runs: list[list[int]] = []
    for is_timed, numbers in groupby(range(len(lines)), lambda number: lines[number].start_s is not None):
        latest = float("inf")
        for number in numbers if is_timed else ():
            start_s = lines[number].start_s or 0
            if start_s < latest or not lines[number].said:
                runs.append([])
            runs[-1].append(number)
            latest = start_s
    return runs


def _reads_as_chapters(entries: list[Line]) -> bool:
    if len(entries) < 2 or not all(line.said for line in entries):
        return False
    seconds_each = ((entries[-1].start_s or 0) - (entries[0].start_s or 0)) / (len(entries) - 1)
    words_each = sum(len(line.said.split()) for line in entries) / len(entries)
    sentence_count = sum(line.said.endswith(".") for line in entries)
    return seconds_each >= 20 and words_each <= 10 and sentence_count * 2 < len(entries)
