"""Each word once. Captions show words again to scroll, highlight or style them, and a real repeat must stay."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from feed_assets.sources.captions.segment import Segment

# Rolling captions hold the finished line on screen in a cue of about 10 ms.
_FLASH_S = 0.05
_ONE_WORD_S = 0.6
_FASTEST_CHARACTERS_PER_S = 40
_MOST_CARRIED_LINES = 4
_MOST_CARRIED_WORDS = 40
# Whether words roll is judged on this many cues, so that other captions cost little.
_SAMPLE = 200


class Cue(NamedTuple):
    """What is on screen for a time."""

    start_s: float
    end_s: float
    lines: list[str]
    speaker: str | None = None
    starts_blank: bool = False
    has_word_times: bool = False
    # Where the style changes, as places inside the text.
    style_changes: tuple[int, ...] = ()


def spoken_once(cues: list[Cue]) -> tuple[list[Segment], bool]:
    """The speech, with its line breaks, and whether the cues were rolling, which only automatic captions are."""
    cues = _without_highlighting(_without_copies(cues))
    if _lines_roll(cues):
        return _unrolled_lines(cues), True
    cues = _merged([cue for cue in cues if cue.lines], _is_redrawn)
    return unrolled_words([Segment(cue.start_s, cue.end_s, "\n".join(cue.lines), cue.speaker) for cue in cues])


def unrolled_words(segments: list[Segment]) -> tuple[list[Segment], bool]:
    """For captions that grow word by word, or that rolled before a converter joined their lines."""
    sample = [segment.text.split() for segment in segments[:_SAMPLE]]
    carries = sum(3 <= _overlap(shown, words, _MOST_CARRIED_WORDS) < len(words) for shown, words in pairwise(sample))
    if carries < max(2, len(sample) / 3):
        return segments, False
    unrolled = []
    shown: list[str] = []
    for segment in segments:
        words = segment.text.split()
        carried = len(shown) if words[: len(shown)] == shown else _overlap(shown, words, _MOST_CARRIED_WORDS)
        if carried == 1 and min(len(shown), len(words)) > 1:
            carried = 0  # One word in common is chance.
        if words[carried:]:
            unrolled.append(segment._replace(text=" ".join(words[carried:])))
        shown = words
    return unrolled, True


def _without_copies(cues: list[Cue]) -> list[Cue]:
    """Styled captions draw a line once for each layer, and streams repeat a cue at each join."""
    if len({cue.start_s for cue in cues}) == len(cues):
        return cues
    firsts: dict[tuple[object, ...], Cue] = {}
    for cue in cues:
        firsts.setdefault((cue.start_s, cue.end_s, cue.speaker, *cue.lines), cue)
    return list(firsts.values())


def _merged(cues: list[Cue], continues: Callable[[Cue, Cue], bool]) -> list[Cue]:
    merged = cues[:1]
    for earlier, cue in pairwise(cues):
        if cue.lines == earlier.lines and cue.speaker == earlier.speaker and continues(earlier, cue):
            merged[-1] = merged[-1]._replace(end_s=max(merged[-1].end_s, cue.end_s))
        else:
            merged.append(cue)
    return merged


def _without_highlighting(cues: list[Cue]) -> list[Cue]:
    """A highlight moves forwards through its sentence, so one that starts over is a real repeat."""
    if not any(cue.style_changes for cue in cues) or any(cue.has_word_times for cue in cues):
        return cues
    # Between two words, the sentence may be shown with no highlight.
    filled = cues[:1]
    for cue in cues[1:]:
        earlier = filled[-1]
        if earlier.style_changes and not cue.style_changes and cue.lines == earlier.lines and _adjoins(earlier, cue):
            filled[-1] = earlier._replace(end_s=max(earlier.end_s, cue.end_s))
        else:
            filled.append(cue)
    return _merged(filled, _highlight_moves_on)


def _highlight_moves_on(earlier: Cue, cue: Cue) -> bool:
    return cue.style_changes > earlier.style_changes and (bool(earlier.style_changes) or _adjoins(earlier, cue))


def _is_redrawn(earlier: Cue, cue: Cue) -> bool:
    return cue.start_s == earlier.start_s or (_adjoins(earlier, cue) and (_is_too_brief(earlier) or _is_too_brief(cue)))


def _adjoins(earlier: Cue, cue: Cue) -> bool:
    return abs(cue.start_s - earlier.end_s) <= _FLASH_S


def _is_flash(cue: Cue) -> bool:
    return cue.end_s - cue.start_s < _FLASH_S


def _is_too_brief(cue: Cue) -> bool:
    """Nobody could say it in the time."""
    seconds = cue.end_s - cue.start_s
    return _is_flash(cue) or seconds < min(_ONE_WORD_S, sum(map(len, cue.lines)) / _FASTEST_CHARACTERS_PER_S)


def _overlap(shown: list[str], following: list[str], most: int) -> int:
    """How many of the last lines or words shown come first in what follows."""
    for count in range(min(len(shown), len(following), most), 0, -1):
        if shown[-count] == following[0] and shown[-count:] == following[:count]:
            return count
    return 0


def _lines_roll(cues: list[Cue]) -> bool:
    carried = held = 0
    for earlier, cue in pairwise(cues):
        if not cue.lines or cue.lines[0] not in earlier.lines:
            continue
        count = _overlap(earlier.lines, cue.lines, _MOST_CARRIED_LINES)
        if count == len(cue.lines) and (_is_flash(cue) or (earlier.has_word_times and not cue.has_word_times)):
            return True
        carried += 0 < count < len(cue.lines)
        held += count == len(cue.lines)
    return carried > 1 and carried >= len(cues) / 4 and carried + held >= len(cues) / 2


def _unrolled_lines(cues: list[Cue]) -> list[Segment]:
    segments = []
    earlier = Cue(0, 0, [])
    was_held = True
    for cue in cues:
        is_held = _is_held(earlier, cue, was_held)
        if not is_held and (new := _new_lines(earlier.lines, cue)):
            segments.append(Segment(cue.start_s, cue.end_s, "\n".join(new), cue.speaker))
        earlier, was_held = cue, is_held
    return segments


def _is_held(earlier: Cue, cue: Cue, was_held: bool) -> bool:
    """Whether the cue only keeps finished lines on screen. Older captions do so for up to seconds."""
    if not cue.lines or cue.lines != earlier.lines[-len(cue.lines) :]:
        return False
    if _is_flash(cue):
        return True
    return not cue.has_word_times and (not was_held or (_adjoins(earlier, cue) and _is_too_brief(cue)))


def _new_lines(shown: list[str], cue: Cue) -> list[str]:
    lines = cue.lines
    # A cue that stays on screen ends with a new line, even if the speaker repeats themselves.
    keeps_last = not _is_flash(cue) and (len(lines) > 1 or cue.starts_blank or cue.has_word_times)
    if count := _overlap(shown, lines[:-1] if keeps_last else lines, _MOST_CARRIED_LINES):
        lines = lines[count:]
    elif shown and lines and not cue.starts_blank and lines[0].startswith(shown[-1] + " "):
        lines = [lines[0][len(shown[-1]) + 1 :], *lines[1:]]
    return lines
