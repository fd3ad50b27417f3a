"""WebVTT, SRT and SBV, read here because subtitle libraries drop the blank lines that rolling captions need."""

import re
from collections.abc import Iterator
from itertools import accumulate

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.sources.captions.repeats import Cue, spoken_once
from feed_assets.sources.captions.segment import Captions, Segment, divided, tidy, visible

_TIME = r"((?:\d{1,3}:){1,2}\d{1,2}(?:[.,]\d{1,9})?|\d{1,6}\.\d{1,9})"
_TIMING = re.compile(rf"\n[ \t]*+{_TIME}[ \t]*+--?>[ \t]*+{_TIME}[^\n]*")
_SBV_TIME = r"(\d{1,3}:\d\d:\d\d\.\d{1,3})"
_SBV_TIMING = re.compile(rf"\n[ \t]*+{_SBV_TIME} ?, ?{_SBV_TIME}[ \t]*+(?![^\n])")
_BROKEN_TIMING = re.compile(r"^(?:[^\n]{0,4}\d{1,9}:[^\n]{0,20}-->|\d:\d\d:[\w.]{1,9},\d:\d\d:)[^\n]*", re.MULTILINE)
# Microsoft Teams writes each part of a time as a plain number, so `.60` is 60 ms.
_UNPADDED = re.compile(r"^\d{1,3}:(?:\d:\d{1,2}|\d\d:\d)\.\d{1,3} -->", re.MULTILINE)
_HEADER = re.compile(r"\nWEBVTT(?![^\n \t])[^\n]*")
_HEADER_FIELD = re.compile(r"^(?:NOTE )?([A-Za-z][\w -]{0,30}):[ \t]*+(\S[^\n]*)", re.MULTILINE)
_STYLE = re.compile(r"</?(?i:[cibusv]|em|strong|font|lang|ruby|rt|span)(?:[ .][^<>\n]{0,200})?>|\{\\[^{}\n]{1,200}\}")
_LINE_BREAK = re.compile(r"<br ?/?>|\[br\]", re.IGNORECASE)
_WORD_TIME = re.compile(r"<[0-9:.]{5,16}>")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?[ \t]([^<>\n]{1,200})>")
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b(?:[^\n]|\n(?!\n))*+")
_CUE_NAME = re.compile(r"\n[ \t]*+\n[^\n]++\Z|\n\d++[ \t]*+\Z")


def is_cues(text: str) -> bool:
    """Whether text of no stated format is WebVTT, SRT or SBV."""
    opening = "\n" + text[:300].lstrip()
    first_lines = "\n".join(opening.split("\n")[:3]) + "\n"
    return bool(
        _HEADER.match(opening) or _SBV_TIMING.match(opening) or re.match(r"\n\d+ *" + _TIMING.pattern, first_lines)
    )


def read_cues(text: str) -> Captions:
    text = "\n" + visible(text).lstrip()
    is_vtt = text[1:7].upper() == "WEBVTT"
    timing = _SBV_TIMING if _SBV_TIMING.match(text) else _TIMING
    if not is_vtt and not timing.search(text):
        raise FeedError("no timed cues were found" if text.strip() else "the file is empty")
    is_unpadded = bool(_UNPADDED.search(text[:2000]))
    cues: list[Cue] = []
    for part in _HEADER.split(text):
        plain = _COMMENT.sub("", part) if is_vtt else part
        cues += _continuing(cues, list(_cues(timing.split(plain), is_unpadded)))
    segments, is_rolling = spoken_once(sorted(cues, key=lambda cue: cue.start_s))
    return Captions(segments, is_rolling, stated_in_header(text) if is_vtt else {})


def styled_cues(start_s: float, end_s: float, body: str, speaker: str | None = None) -> list[Cue]:
    """A cue from text that may hold tags. One in which several voices speak gives a cue for each."""
    end_s = max(start_s, end_s)
    if "<v" not in body:
        return [_cue(start_s, end_s, body, speaker)]
    unvoiced, *voiced = _VOICE.split(body)
    turns = [(tidy(name) or None, said) for name, said in zip(voiced[0::2], voiced[1::2], strict=True)]
    if without_tags(unvoiced).strip("-–> \n") or not turns:
        turns.insert(0, (speaker, unvoiced))
    parts = divided(Segment(start_s, end_s, body), turns)
    return [_cue(part.start_s or 0, part.end_s or 0, part.text, part.speaker) for part in parts]


def without_tags(text: str) -> str:
    return _STYLE.sub("", text)


def _cues(pieces: list[str], is_unpadded: bool) -> Iterator[Cue]:
    """`pieces` are what precedes the first cue, then each cue's start, end and body."""
    starts, ends, bodies = pieces[1::3], pieces[2::3], pieces[3::3]
    for body in (pieces[0], *bodies):
        if ("-->" in body or ",0:" in body) and (broken := _BROKEN_TIMING.search(body)):
            raise FeedError(f"the cue time {broken.group()[:60]!r} can't be read")
    bodies[:-1] = [body if body.endswith("\n") else _CUE_NAME.sub("", body) for body in bodies[:-1]]
    seconds = {time: _seconds(time, is_unpadded) for time in {*starts, *ends}}
    for start, end, body in zip(starts, ends, bodies, strict=True):
        yield from styled_cues(seconds[start], seconds[end], body[1:])


def _seconds(time: str, is_unpadded: bool) -> float:
    hours, minutes, seconds = f"0:0:{time}".replace(",", ".").split(":")[-3:]
    if is_unpadded:
        whole, _, milliseconds = seconds.partition(".")
        seconds = f"{whole}.{milliseconds.zfill(3)}"
    return round(int(hours) * 3600 + int(minutes) * 60 + float(seconds), 3)


def _cue(start_s: float, end_s: float, body: str, speaker: str | None) -> Cue:
    word_time_count = 0
    style_changes: tuple[int, ...] = ()
    if "<" in body:
        # Automatic captions wrap every word in this tag, and `replace` is much faster than a pattern.
        untimed, word_time_count = _WORD_TIME.subn("", body)
        body = untimed.replace("</c>", "").replace("<c>", "") if word_time_count else untimed
    if "<" in body or "{" in body or "[br]" in body:
        runs = _STYLE.split(_LINE_BREAK.sub("\n", body))
        body = "".join(runs)
        length = len(body.rstrip())
        style_changes = tuple(place for place in accumulate(map(len, runs)) if 0 < place < length)
    lines = list(map(str.strip, body.split("\n")))
    return Cue(start_s, end_s, list(filter(None, lines)), speaker, not lines[0], word_time_count > 0, style_changes)


def _continuing(earlier: list[Cue], part: list[Cue]) -> list[Cue]:
    """Where files were joined and a part's clock starts again, it follows the part before."""
    if not earlier or not part or part[0].end_s >= earlier[-1].start_s or part[0] in earlier[-5:]:
        return part
    shift = earlier[-1].end_s
    return [cue._replace(start_s=round(cue.start_s + shift, 3), end_s=round(cue.end_s + shift, 3)) for cue in part]


def stated_in_header(text: str) -> Row:
    """The `Key: value` lines above a WebVTT file's first cue. It reads no further, so it is quick."""
    header = _TIMING.split(text[:2000])[0].partition("\nSTYLE")[0]
    stated = {key.lower(): value.strip() for key, value in _HEADER_FIELD.findall(header)}
    if video := stated.pop("video", None):
        stated["url" if "://" in video else "video_id"] = video
    return stated
