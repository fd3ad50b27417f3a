"""Lists of cues in JSON or a table, from speech recognizers, podcast hosts, scrapers and transcript libraries.

They differ in their keys and units more than in their shape, so each is looked up under all of its known names.
"""

import re
from itertools import pairwise
from statistics import median
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row, parse_seconds
from feed_assets.sources.captions.cues import without_tags
from feed_assets.sources.captions.repeats import unrolled_words
from feed_assets.sources.captions.segment import Captions, Segment, tidy, without_overlap
from feed_assets.sources.fields import plain_key

TEXT_KEYS = """text body texts utf8 transcript sentence content punctuatedword word caption subtitle snippet line
    value""".split()
START_KEYS = """startms starttimems tstartms offsetms offsetmilliseconds start starttime startseconds startsec
    starttimeseconds starts offset offsets from begin timestamp timestamps time ts seconds timecode""".split()
_END_KEYS = "endms endtimems end endtime endseconds endsec ends to stop endts".split()
_LENGTH_KEYS = "durationms ddurationms durationmilliseconds duration dur durationseconds".split()
_SPEAKER_KEYS = "speakername speaker speakerlabel speakerid name".split()
# Speech takes about 0.07 s a character. Times a hundred times slower than that are milliseconds.
_SLOWEST_S_PER_CHARACTER = 7
_LONGEST_S = 7 * 24 * 3600
_PHRASE_WORDS = 16
_PAUSE_S = 1.5


def plain_keys(row: dict[Any, Any]) -> Row:
    return {plain_key(str(key)): value for key, value in row.items() if value is not None and value != ""}


def is_cue_list(value: Any) -> bool:
    if not isinstance(value, list):
        return False
    return any(isinstance(cue, dict) and _text(plain_keys(cue)) for cue in value[:50])


def first_of(fields: Row, keys: list[str]) -> Any:
    return next((fields[key] for key in keys if key in fields), None)


def has_times(cues: list[Any]) -> bool:
    return any(_times(plain_keys(cue))[0] is not None for cue in cues[:50] if isinstance(cue, dict))


def _text(cue: Row) -> str:
    said = first_of(cue, TEXT_KEYS)
    if isinstance(guesses := cue.get("alternatives"), list) and guesses and isinstance(guesses[0], dict):
        said = first_of(guesses[0], ["content", "transcript"])
    elif isinstance(said, dict):
        said = said.get("text")
    if isinstance(said, list) and all(isinstance(line, str) for line in said):
        return " ".join(said)
    return str(said) if isinstance(said, str | int | float) and not isinstance(said, bool) else ""


def _number(value: Any) -> float | None:
    if not isinstance(value, str):
        return parse_seconds(value)
    # Google writes 1.5s, and video editors end a time with its frame, as in 00;01;15;12.
    return parse_seconds(":".join(re.split("[:;]", value.strip("[]() ").removesuffix("s"))[:3]))


def _times(cue: Row) -> tuple[float | None, float | None]:
    """In the cue's own unit."""
    start, end = first_of(cue, START_KEYS), first_of(cue, _END_KEYS)
    if isinstance(start, dict):
        start, end = first_of(start, ["from", "start"]), first_of(start, ["to", "end"])
    elif isinstance(start, list) and len(start) == 2:
        start, end = start
    elif isinstance(start, str) and "-" in start[1:] and start.count("-") <= 2 and ":" in start[:6]:
        start, end = re.split("-+>?", start, maxsplit=1)
    began, ended = _number(start), _number(end)
    if began is None:
        return None, None
    if length := _number(first_of(cue, _LENGTH_KEYS)):
        ended = began + length
    return began, max(began, ended) if ended else None


def _speaker(cue: Row) -> str | None:
    speaker = first_of(cue, _SPEAKER_KEYS)
    if isinstance(speaker, dict):
        speaker = speaker.get("name")
    if not isinstance(speaker, str | int):
        return None
    name = tidy(str(speaker))
    return f"Speaker {name}" if name.isdigit() or (len(name) == 1 and name.isascii()) else name or None


def read_cue_list(listed: list[Any]) -> Captions:
    cues = [plain_keys(cue) if isinstance(cue, dict) else {"text": cue} for cue in listed]
    if len({str(cue["videoid"]) for cue in cues if "videoid" in cue}) > 1:
        raise FeedError("the cues are of several videos; keep each video's in a file or a row of its own")
    spoken = [cue for cue in cues if _text(cue).strip() and cue.get("type") != "spacing"]
    segments = [Segment(*_times(cue), without_tags(_text(cue)).strip(), _speaker(cue)) for cue in spoken]
    if any(segment.start_s is not None for segment in segments):
        for cue, segment in zip(spoken, segments, strict=True):
            if segment.start_s is None and re.search(r"\d", start := str(first_of(cue, START_KEYS))):
                raise FeedError(f"the cue time {start[:60]!r} can't be read")
    if spoken and _is_in_milliseconds(spoken[0], segments):
        segments = [
            s._replace(start_s=s.start_s and s.start_s / 1000, end_s=s.end_s and s.end_s / 1000) for s in segments
        ]
    if any((segment.start_s or 0) > _LONGEST_S for segment in segments):
        segments = [segment._replace(start_s=None, end_s=None) for segment in segments]  # They are dates.
    segments, is_rolling = unrolled_words(_in_phrases(_all_timed(segments)))
    rounded = [s._replace(end_s=s.end_s and max(round(s.end_s, 3), s.start_s or 0)) for s in segments]
    return Captions(without_overlap(rounded), is_rolling)


def _is_in_milliseconds(first: Row, segments: list[Segment]) -> bool:
    start_key = next((key for key in START_KEYS if key in first), "")
    if start_key.endswith(("ms", "milliseconds", "offsets")) or "texts" in first:
        return True
    if re.search("[:;s]", str(first.get(start_key))):
        return False
    paces = [
        (s.end_s - s.start_s) / (len(s.text) or 1)
        for s in segments
        if s.start_s is not None and s.end_s and s.end_s > s.start_s
    ]
    if not paces:
        paces = [
            (b.start_s - a.start_s) / (len(a.text) or 1)
            for a, b in pairwise(segments)
            if b.start_s and a.start_s is not None
        ]
    return bool(paces) and median(paces) > _SLOWEST_S_PER_CHARACTER


def _all_timed(segments: list[Segment]) -> list[Segment]:
    """In order. Aligners leave numbers and symbols without a time, and those follow what came before."""
    if all(segment.start_s is None for segment in segments):
        return segments
    timed = []
    latest = 0.0
    for segment in segments:
        timed.append(segment._replace(start_s=latest) if segment.start_s is None else segment)
        latest = timed[-1].start_s or 0
    return sorted(timed, key=lambda segment: segment.start_s or 0)


def _in_phrases(segments: list[Segment]) -> list[Segment]:
    """Join single words into phrases, and the lines of one cue into one."""
    steps = [b.start_s - a.start_s for a, b in pairwise(segments) if a.start_s is not None and b.start_s is not None]
    is_by_word = bool(steps) and median(steps) < 0.9 and sum(" " in s.text for s in segments) * 10 <= len(segments)
    phrases: list[list[Segment]] = []
    for segment in segments:
        if not phrases or not _continues(phrases[-1], segment, is_by_word):
            phrases.append([segment])
        elif is_by_word and segment.text in ".,?!;:":
            phrases[-1][-1] = phrases[-1][-1]._replace(text=phrases[-1][-1].text + segment.text)
        elif is_by_word or segment != phrases[-1][-1]:
            phrases[-1].append(segment)
    return [
        Segment(phrase[0].start_s, phrase[-1].end_s, " ".join(part.text for part in phrase), phrase[0].speaker)
        for phrase in phrases
    ]


def _continues(phrase: list[Segment], segment: Segment, is_by_word: bool) -> bool:
    last = phrase[-1]
    if segment.start_s is None or last.start_s is None or segment.speaker not in (None, phrase[0].speaker):
        return False
    if not is_by_word:
        return segment[:2] == last[:2]
    is_over = len(phrase) >= _PHRASE_WORDS or last.text.endswith((".", "?", "!", "。"))
    return not is_over and segment.start_s - (last.end_s or last.start_s) < _PAUSE_S
