"""Telling a speaker's label, as in `Ada: hello`, from speech that has a colon, as in `Next: the oven`."""

import re
from collections import Counter
from itertools import groupby

from feed_assets.sources.captions.segment import Segment, divided

_LABEL = re.compile(
    r"(?:(?:>>|&gt;&gt;|[-–—]) ?)?"
    r"(?:[\[(](?P<numbered>(?i:speaker)[ _]?\w{1,3})[\])]:?"
    r"|\[(?P<bracketed>[^\[\]:]{1,60})\]:"
    r"|(?P<plain>[^\W\d_][^:：\[\]?!;\"]{0,59}?) ?(?::(?=\s|$)|：))"
)
_ASIDE = re.compile(r" ?\([^()]*\)$")
_NAME_WORD = re.compile(r"[\w.'’·&-]+,?")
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


def is_name(text: str) -> bool:
    """Shaped like a name or a role: a few words, with capitals if the script has them."""
    if is_role(text):
        return True
    words = _ASIDE.sub("", text).split() if len(text) <= 60 else []
    if not 1 <= len(words) <= 5 or words[0].lower().rstrip(",") in _OPENERS or not words[0][0].isalpha():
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
    return " ".join((found["numbered"] or found["bracketed"] or found["plain"]).split()), line[found.end() :]


def with_speakers(segments: list[Segment]) -> list[Segment]:
    """Move labels from the starts of lines to `speaker`. Each holds until the next, or until a bare `>>`."""
    if any(segment.speaker for segment in segments):
        names = {segment.speaker for segment in segments if segment.speaker}
        names |= _speakers_among([segment for segment in segments if not segment.speaker])
    else:
        names = _speakers_among(segments)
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


def _speakers_among(segments: list[Segment]) -> set[str]:
    """One label proves little, so they are judged together."""
    labels, at_sentence_start = _labels(segments)
    counts = Counter(labels)
    names = [label for label in labels if is_name(label)]
    if len(labels) >= max(3, 0.9 * len(segments)) and len(counts) < len(labels):
        # Meeting software labels every cue, with whatever people typed as their names.
        return {*names, *(label for label, count in counts.items() if count > 1 and len(label.split()) <= 6)}
    certain = {name for name in names if is_role(name) or (name.isupper() and counts[name] > 1)}
    has_capitals = [name for name in names if name[0].isupper()]
    opens_with_name = bool(names) and any(split_label(segment.text)[0] == names[0] for segment in segments[:3])
    is_dialogue = (
        (len(names) >= 2 and len(names) * 2 >= len(segments) and opens_with_name)
        or (opens_with_name and takes_turns(names))
        or (opens_with_name and sum(" " in name for name in has_capitals) >= 2 and " " in names[0])
        or (len(has_capitals) >= 6 and takes_turns(has_capitals))
    )
    if is_dialogue:
        return certain | {name for name in names if counts[name] > 1 or name in at_sentence_start}
    return certain | {name for name in names if certain and name.isupper() and name in at_sentence_start}


def _labels(segments: list[Segment]) -> tuple[list[str], set[str]]:
    """Every possible label in order, and those that don't interrupt a sentence."""
    labels, at_sentence_start = [], set()
    previous = "."
    for segment in segments:
        if ":" in segment.text or "：" in segment.text or "speaker" in segment.text[:10].lower():
            for number, line in enumerate(segment.text.split("\n")):
                if label := split_label(line.strip())[0]:
                    labels.append(label)
                    if previous.rstrip().endswith(_SENTENCE_ENDS) or (number == 0 and " " in label):
                        at_sentence_start.add(label)
                previous = line
        previous = segment.text
    return labels, at_sentence_start
