"""Telling a speaker's label, as in `Ada: hello`, from speech that has a colon, as in `Next: the oven`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from feed_assets.sources.captions.segment import Segment, divided

_LABEL = re.compile(
    r"(?P<dash>(?:>>|&gt;&gt;|[-–—]) ?)?"
    r"(?:\[(?P<bracketed>[^\[\]:]{1,60})\](?P<colon>:)?"
    r"|\((?P<enclosed>[^()]{1,60})\):?"
    r"|(?P<plain>[^\W\d_][^:：\[\]?!;\"]{0,59}?) ?(?::(?=\s|$)|：|\t))"
)
_LABEL_SIGN = re.compile(r"[:：\[(\t]")
_SOUND = re.compile(r"music|applau|laugh|noise|sound|audi[bo]|silence|cheer|ing$", re.IGNORECASE)
_ASIDE = re.compile(r" ?\([^()]*\)$")
_NAME_WORD = re.compile(r"[^\s\"“”?!;/\\()<>=*|，。、？！]+")
_PARTICLES = frozenset("al and bin da de del della den der di dos du el la le ten ter van von y &".split())
_ROLE = re.compile(
    r"(?:(?:unknown |unidentified )?speaker|spk|host|co-host|guest|narrator|announcer|interviewer|interviewee"
    r"|moderator|professor|audience(?: member)?|caller|unknown)(?:[ _]?#?\d{1,3}| [a-z])?",
    re.IGNORECASE,
)
# Words that open a remark or a heading, which no name begins with.
_OPENERS = frozenset(
    """also and at but by chapter conclusion day disclaimer edit episode example fact figure finally first for fun
    hint however important in lesson level look next note now number okay option part phase plus point pro problem
    ps remember reminder result rule second section see so solution source spoiler step summary then third tip
    today translation update warning well zum par por""".split()
)
_SPEAKER_CHANGE = (">>", "&gt;&gt;")
_SENTENCE_ENDS = tuple('.?!…"”)]。？！-—')


class _Label(NamedTuple):
    text: str
    segment_number: int
    ends_sentence_before: bool
    starts_sentence_after: bool


def is_name(text: str) -> bool:
    """Shaped like a name or a role: a few words, with capitals if the script has them."""
    if is_role(text):
        return True
    words = _ASIDE.sub("", text).split() if len(text) <= 60 else []
    if not 1 <= len(words) <= 5 or _opens_remark(text) or not words[0][0].isalpha():
        return False
    if words[0][0].islower() or words[-1].endswith(",") or words[-1] in _PARTICLES:
        return False
    return all(_NAME_WORD.fullmatch(word) and (not word[0].islower() or word in _PARTICLES) for word in words)


def is_role(text: str) -> bool:
    return bool(_ROLE.fullmatch(text))


def split_label(line: str) -> tuple[str | None, str]:
    """What may be a label at the start of the line, and the rest."""
    found = _LABEL.match(line)
    if not found:
        return None, line
    label, rest = " ".join((found["bracketed"] or found["enclosed"] or found["plain"]).split()), line[found.end() :]
    if not found["plain"] and not found["colon"] and not is_role(label):
        # Sounds are in brackets too. Google Meet puts the name in round ones, on a line of its own.
        is_person = label.istitle() and (" " in label or found["dash"]) and not _SOUND.search(label)
        return (label, rest) if is_person and (rest.strip() or found["enclosed"]) else (None, line)
    return label or None, rest


def with_speakers(segments: list[Segment]) -> list[Segment]:
    """Move labels from the starts of lines to `speaker`. Each holds until the next, or until a bare `>>`."""
    names = {segment.speaker for segment in segments if segment.speaker}
    names |= _speakers_among([segment for segment in segments if not segment.speaker])
    if not names:
        return segments
    labelled = []
    speaker = None
    for segment in segments:
        speaker = segment.speaker or speaker
        lines = []
        for line in segment.text.split("\n"):
            label, said = split_label(line.strip())
            if label in names:
                speaker, line = label, said
            elif line.startswith(_SPEAKER_CHANGE) and not segment.speaker:
                speaker = None
            lines.append((speaker, line))
        turns = [(name, "\n".join(line for _, line in turn)) for name, turn in groupby(lines, lambda pair: pair[0])]
        labelled += divided(segment, turns)
    return labelled


def takes_turns(speakers: list[str]) -> bool:
    """Whether someone speaks again after someone else."""
    turns = [speaker for speaker, _ in groupby(speakers)]
    return len(turns) > len(set(turns))


def _opens_remark(text: str) -> bool:
    return text.partition(" ")[0].lower().rstrip(",") in _OPENERS


def _speakers_among(segments: list[Segment]) -> set[str]:
    """One label proves little, so they are judged together."""
    labels = [label for label in _labels(segments) if not _opens_remark(label.text)]
    counts = Counter(label.text for label in labels)
    names = [label for label in labels if is_name(label.text)]
    if len(labels) >= max(3, 0.9 * len(segments)) and len(counts) < len(labels):
        # Meeting software labels every cue, with whatever people typed as their names.
        typed = {text for text, count in counts.items() if count > 1 and len(text.split()) <= 6}
        return typed | {name.text for name in names}
    certain = {name.text for name in names if is_role(name.text) or (name.text.isupper() and counts[name.text] > 1)}
    likely = {name.text for name in names if counts[name.text] > 1 or name.ends_sentence_before or " " in name.text}
    if _is_dialogue(names, len(segments)):
        return certain | likely | _uncapitalised_names(labels)
    return certain | {name for name in likely if certain and name.isupper()}


def _uncapitalised_names(labels: list[_Label]) -> set[str]:
    """In a dialogue, one word that keeps coming between two sentences is a name as its owner typed it."""
    between = Counter(label.text for label in labels if label.ends_sentence_before and label.starts_sentence_after)
    return {text for text, count in between.items() if count > 1 and text.isalnum()}


def _is_dialogue(names: list[_Label], segment_count: int) -> bool:
    capitalised = [name.text for name in names if name.text[0].isupper()]
    if len(capitalised) >= 6 and takes_turns(capitalised):
        return True
    if len(names) < 2 or names[0].segment_number > 2:
        return False
    is_dense = len(names) * 2 >= segment_count and all(name.starts_sentence_after for name in names)
    are_full_names = " " in names[0].text and sum(" " in name for name in capitalised) >= 2
    return is_dense or are_full_names or takes_turns([name.text for name in names])


def _labels(segments: list[Segment]) -> Iterator[_Label]:
    previous = "."
    for number, segment in enumerate(segments):
        text = segment.text
        if _LABEL_SIGN.search(text):
            for line in text.split("\n"):
                label, said = split_label(line.strip())
                if label and not (line == text and line.endswith(")")):
                    yield _Label(label, number, previous.rstrip().endswith(_SENTENCE_ENDS), not said[:2].islower())
                previous = line
        previous = text
