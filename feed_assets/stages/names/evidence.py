"""What one text shows about each possible name: how it is written, and the words around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from feed_assets.stages.names.capitals import NameSpan, word_counts
from feed_assets.stages.names.mentions import name_key

_WINDOW_CHARACTERS = 32
_JOB = r"(?:c[a-z]o|founders?|president|head|vp|director|employees?)"
# By clue, what may come just before a name.
_BEFORE = {
    "common_noun": r"an?|your|our|my|their|every|each|any|some|many|more|good|great"
    r"|click(?: on)?|choose|select|press|hit",
    "definite": r"the",
    "person": r"name is|named|i'm|thanks?(?: you)?,?|hey,?|hi,?|friend,?|guest(?: is)?,?|wife,?|husband,?|colleague,?"
    rf"|met|told|asked|written by|book by|{_JOB},?",
    "organization": rf"(?<!look )(?<!looking )at|joined|join|founded|left|acquired|acquired by|{_JOB} of"
    r"|work(?:ed|s)? for|compan(?:y|ies) (?:like|called)|to you by|sponsored by",
    "product": r"uses?|using|used|install(?:ed)?|download|launch(?:ed)?|built|via|on|into"
    r"|(?:apps?|tools?|products?|books?|movies?|games?|shows?) (?:like|called)",
    "place": r"in|near|across|throughout|visit(?:ed)?|(?:moved?|went|go|flew|trip) to|(?:city|state|country) of",
}
_AFTER = {
    "person": r",? (?:said|says|wrote|told|thinks|asked|who|himself|herself|and I)\b|, (?:he|she|thank|welcome)\b",
    "organization": r"(?:'s)? (?:team|employees?|customers?|founders?|CEO|stock|acquired)\b|, which\b",
    "product": r"(?:'s)? (?:app|users?|account|API|model|version|plugin|\d)\b",
}
_BEFORE_PATTERNS = {clue: re.compile(rf"\b(?:{words}) $", re.IGNORECASE) for clue, words in _BEFORE.items()}
_AFTER_PATTERNS = {clue: re.compile(words, re.IGNORECASE) for clue, words in _AFTER.items()}


class Evidence(NamedTuple):
    """The clues are counts, so that a channel's evidence is the sum of its videos', in any order."""

    name: str
    clues: Counter[str]


def clues_by_key(text: str, spans: Iterable[NameSpan]) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    surfaces = {}
    for span in spans:
        key = name_key(span.surface)
        found[key].update(_clues(text, span))
        surfaces[key] = span.surface
    counts = word_counts(text)
    for key, surface in surfaces.items():
        if found[key]["sure"] and not surface.islower():
            found[key]["lower_case"] = text.count(f" {key}") if " " in key else counts[key]
        if surface.isupper():
            found[key]["common_noun"] += counts[f"{surface}s"]
    return found


def _clues(text: str, span: NameSpan) -> list[str]:
    before = text[max(0, span.offset - _WINDOW_CHARACTERS) : span.offset]
    end = span.offset + len(span.surface)
    clues = ["mention", "sure"] if span.is_sure else ["mention"]
    clues += [clue for clue, pattern in _BEFORE_PATTERNS.items() if pattern.search(before)]
    clues += [clue for clue, pattern in _AFTER_PATTERNS.items() if pattern.match(text, end)]
    return clues
