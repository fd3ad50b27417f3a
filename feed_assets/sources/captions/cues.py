"""WebVTT and SRT, read here because subtitle libraries drop the blank lines that rolling captions need."""

import re
from itertools import pairwise
from typing import NamedTuple

from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.segment import Segment, tidy

_TIME = r"((?:\d{1,3}:){1,2}\d{1,2}(?:[.,]\d{1,9})?)"
_TIMING = re.compile(rf"\n[ \t]*{_TIME}[ \t]*--?>[ \t]*{_TIME}[^\n]*")
_BROKEN_TIMING = re.compile(r"^[^\n]{0,4}\d+:[^\n]{0,20}-->[^\n]*", re.MULTILINE)
_MARKUP = re.compile(r"<(?:[0-9:.]{5,16}|/?(?i:[cibusv]|font|lang|ruby|rt|span)(?:[ .][^<>\n]{0,200})?)>")
_POSITIONING = re.compile(r"\{\\[^{}\n]{1,80}\}")
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b(?:[^\n]|\n(?!\n))*+")
_CUE_NAME = re.compile(r"\n[ \t]*\n[^\n]+\Z|\n\d+[ \t]*\Z")
# Rolling captions hold the finished line on screen in a cue of about 10 ms.
_FLASH_S = 0.05


class _Cue(NamedTuple):
    start_s: float
    end_s: float
    lines: list[str]
    starts_blank: bool
    is_flash: bool


def read_cues(text: str) -> tuple[list[Segment], bool]:
    """The segments, and whether they were rolling, which only automatic captions are."""
    is_vtt = text.lstrip()[:6].upper() == "WEBVTT"
    # Automatic captions wrap every word in this tag, and `replace` is much faster than a pattern.
    plain = _MARKUP.sub("", text.replace("</c>", "").replace("<c>", ""))
    head, *parts = _TIMING.split("\n" + _POSITIONING.sub("", _COMMENT.sub("", plain) if is_vtt else plain))
    if not parts and not is_vtt:
        raise FeedError("no timed cues were found" if text.strip() else "the file is empty")
    starts, ends, bodies = parts[0::3], parts[1::3], parts[2::3]
    for body in (head, *bodies):
        if "-->" in body and (broken := _BROKEN_TIMING.search(body)):
            raise FeedError(f"the cue time {broken.group()[:60]!r} can't be read")
    bodies[:-1] = [body if body.endswith("\n") else _CUE_NAME.sub("", body) for body in bodies[:-1]]
    seconds = {time: _seconds(time) for time in {*starts, *ends}}.__getitem__
    cues = list(map(_cue, map(seconds, starts), map(seconds, ends), bodies))
    if _is_rolling(cues):
        return _unrolled(cues), True
    return [Segment(cue.start_s, cue.end_s, tidy(" ".join(cue.lines))) for cue in cues if cue.lines], False


def _seconds(time: str) -> float:
    hours, minutes, seconds = f"0:{time}".replace(",", ".").split(":")[-3:]
    return round(int(hours) * 3600 + int(minutes) * 60 + float(seconds), 3)


def _cue(start_s: float, end_s: float, body: str) -> _Cue:
    lines = list(map(str.strip, body[1:].split("\n")))
    return _Cue(start_s, max(start_s, end_s), list(filter(None, lines)), not lines[0], end_s - start_s < _FLASH_S)


def _is_rolling(cues: list[_Cue]) -> bool:
    carried = 0
    for earlier, cue in pairwise(cues):
        if earlier.lines and cue.lines and cue.lines[0] == earlier.lines[-1]:
            if cue.is_flash:
                return True
            carried += len(cue.lines) > 1
    return carried > 1 and carried >= len(cues) / 2


def _unrolled(cues: list[_Cue]) -> list[Segment]:
    segments = []
    shown: list[str] = []
    for cue in cues:
        if not (cue.is_flash and cue.lines == shown[-1:]) and (new := _new_lines(shown, cue)):
            segments.append(Segment(cue.start_s, cue.end_s, tidy(" ".join(new))))
        shown = cue.lines
    return segments


def _new_lines(shown: list[str], cue: _Cue) -> list[str]:
    lines = cue.lines
    # A cue that stays on screen ends with a new line, even if the speaker repeats themselves.
    keeps_last = not cue.is_flash and (len(lines) > 1 or cue.starts_blank)
    for count in range(min(len(shown), len(lines) - keeps_last, 4), 0, -1):
        if shown[-count:] == lines[:count]:
            return lines[count:]
    if shown and lines and not cue.starts_blank and lines[0].startswith(shown[-1] + " "):
        return [lines[0][len(shown[-1]) :], *lines[1:]]
    return lines
