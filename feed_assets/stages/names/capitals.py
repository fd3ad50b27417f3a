"""Possible names in text whose capitals can be trusted: runs of capitalized words."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from feed_assets.services.vocabulary import Vocabulary
from feed_assets.stages.names.likeness import sounds_like_name
from feed_assets.stages.names.words import COMMANDS, CONTRACTION, is_filler, is_title

LONGEST_NAME_WORDS = 7
# Above this share of capitals inside sentences, as in German, a capital alone doesn't make a name.
_CAPITALIZED_NOUNS_SHARE = 0.1

# Latin, Greek, Cyrillic and Armenian. Other scripts have no capitals, and may touch a name with no space between.
_CASED = [letter for letter in map(chr, [*range(0x590), *range(0x1E00, 0x1F00)]) if letter.isalpha()]
_UPPER = "[" + "".join(filter(str.isupper, _CASED)) + "]"
LETTER_OR_DIGIT = "[0-9A-Za-zÀ-ÖØ-öø-ɏΆ-ֆḀ-ỿ]"
_INITIALS = r"(?:[A-Z]\.){2,}|(?:Mr|Mrs|Ms|Dr|St|Prof|[A-HJ-Z])\.(?= [A-Z])"
_JOINED = rf"(?:[-&'’]{LETTER_OR_DIGIT}+|\.(?:com|org|net|io|ai|js|\d+)\b|\+\+|#)"
_WORD = rf"(?:{_INITIALS}|(?:[a-z]?{_UPPER}|[a-z]\d){LETTER_OR_DIGIT}*{_JOINED}*)"
_RUN = re.compile(
    rf"(?=[a-z]?{_UPPER}|[a-z]\d)(?<!{LETTER_OR_DIGIT})(?<![-'’./@])"
    rf"{_WORD}(?:(?<!['’]s) (?:(?:of|de|van|von|del|da|bin) )?{_WORD}){{0,20}}"
)
# The number of a sequel or a model, unless it counts what follows.
_EDITION = re.compile(r" \d{1,2}(?:\.\d)?(?=[,.?!](?!\d)| (?:is|was|and|or|in|on|with|came|has)\b)")
# Symbols read off a blackboard, such as X1.
_SYMBOLS = re.compile(r"(?:[A-Z][0-9.]{0,2}(?:['’]?s)?(?:[ -]|$))+")


class NameSpan(NamedTuple):
    offset: int
    surface: str
    # Whether its capital is more than the start of a sentence, or chance.
    is_sure: bool


def capitalized_spans(text: str, vocabulary: Vocabulary) -> list[NameSpan]:
    runs = [NameSpan(run.start(), run[0], not _starts_sentence(text, run.start())) for run in _RUN.finditer(text)]
    inside = [span for run in runs if run.is_sure for span in _tidied(run, text)]
    inside_counts = Counter(span.surface for span in inside)
    inside_words = {word for surface in inside_counts for word in surface.split()}
    lower_counts = word_counts(text)
    is_english = vocabulary.is_english(lower_counts)
    capitalizes_nouns = not is_english and len(inside) > _CAPITALIZED_NOUNS_SHARE * lower_counts.total()

    def opens_with_name(run: NameSpan) -> bool:
        first = CONTRACTION.sub("", run.surface.split()[0])
        lower = first.lower()
        if is_filler(first):
            return False
        if is_title(first) or _has_name_shape(first):
            return True
        if inside_counts[CONTRACTION.sub("", run.surface)] > (lower_counts[lower] if " " not in run.surface else 0):
            return True
        if inside_counts[first] > lower_counts[lower]:
            return True
        if " " in run.surface and vocabulary.capital_odds(lower) > -0.8 and sounds_like_name(run.surface):
            return not vocabulary.is_everyday(lower) or vocabulary.capital_odds(run.surface.split()[1].lower()) > 0
        is_unusual = not lower_counts[lower] and not vocabulary.is_ordinary(lower) and "-" not in first
        if is_unusual and first in inside_words:
            return True
        if not is_english or not is_unusual:
            return False
        is_full_name = " " in run.surface and not vocabulary.is_listed(lower)
        return is_full_name or vocabulary.capital_odds(lower) > 3 or sounds_like_name(first)

    spans = inside
    for run in runs:
        if not run.is_sure:
            is_whole = opens_with_name(run) or _needs_first_word(run.surface, inside_counts, vocabulary)
            spans += _tidied(run if is_whole else _without_first_word(run), text)
    if capitalizes_nouns:
        spans = [span for span in spans if _is_more_than_noun(span.surface, vocabulary)]
    return sorted(spans)


def _needs_first_word(surface: str, inside_counts: Counter[str], vocabulary: Vocabulary) -> bool:
    """As "Harbour Mill" does: its first word often has a capital, and the rest is no name by itself."""
    first, _, rest = CONTRACTION.sub("", surface).partition(" ")
    if not rest or inside_counts[rest] or first.lower() in COMMANDS or not vocabulary.is_ordinary(first.lower()):
        return False
    is_plain = all(not is_filler(word) and vocabulary.is_familiar(word.lower()) for word in rest.split())
    return is_plain and vocabulary.capital_odds(first.lower()) > -0.8


@lru_cache(maxsize=8)
def word_counts(text: str) -> Counter[str]:
    """How often each word is written just so. Several steps ask about the same text."""
    counts: Counter[str] = Counter()
    for token, count in Counter(text.split()).items():
        counts[token.strip('.,?!;:"“”()')] += count
    return counts


def _starts_sentence(text: str, offset: int) -> bool:
    before = text[max(0, offset - 4) : offset].rstrip(" ")
    return not before or before[-1] in ".?!:\n\"'‘“„«¿¡>-–—[](){}♪…|*•"


def _has_name_shape(word: str) -> bool:
    """A capital, digit or dot inside it, as in PyTorch."""
    return any(letter.isupper() or letter.isdigit() or letter == "." for letter in word.partition("-")[0][1:])


def _is_more_than_noun(surface: str, vocabulary: Vocabulary) -> bool:
    words = surface.split()
    if len(words) == 1:
        return _has_name_shape(surface) or (vocabulary.is_proper(surface.lower()) and sounds_like_name(surface, 0.6))
    return vocabulary.is_proper(words[0].lower()) and sounds_like_name(surface, at_least=0.7)


def _without_first_word(run: NameSpan) -> NameSpan:
    first, _, rest = run.surface.partition(" ")
    return NameSpan(run.offset + len(first) + 1, rest, is_sure=True)


def _tidied(run: NameSpan, text: str) -> Iterator[NameSpan]:
    """The run without the words at its ends that are no part of a name, if anything is left."""
    words, offset = run.surface.split(), run.offset
    while words and _is_edge(words[0]):
        offset += len(words.pop(0)) + 1
    while words and _is_edge(words[-1]):
        words.pop()
    # "Paris-based" names Paris.
    surface = re.sub(r"-[a-z]{3,}$", "", CONTRACTION.sub("", " ".join(words)))
    if len(words) > LONGEST_NAME_WORDS or len(surface) < 2 or _SYMBOLS.fullmatch(surface):
        return
    edition = _EDITION.match(text, offset + len(surface))
    yield NameSpan(offset, surface + edition[0] if edition else surface, run.is_sure or _has_name_shape(words[0]))


def _is_edge(word: str) -> bool:
    return is_filler(word) or (word.islower() and word.isalpha())
