"""Possible names in text with few capitals or none, such as older automatic captions."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from feed_assets.services.vocabulary import Vocabulary
from feed_assets.stages.names.capitals import LETTER_OR_DIGIT, LONGEST_NAME_WORDS, NameSpan, word_counts
from feed_assets.stages.names.likeness import is_first_name, likeness, name_likeness, sounds_like_name
from feed_assets.stages.names.mentions import name_key
from feed_assets.stages.names.words import MONTHS, ORGANIZATION_WORDS, PLACE_WORDS, is_acronym, is_filler, is_title

WORD = re.compile(rf"{LETTER_OR_DIGIT}+(?:[-&.]{LETTER_OR_DIGIT}+)*(?:['’](?!s\b){LETTER_OR_DIGIT}+)?")
_CAMEL_CASE = re.compile(r"\S*[a-z][A-Z]\S*")

# These are odds of a capital, as `Vocabulary.capital_odds` gives them.
_NEVER = -9.0
_CAN_BE_PART = -0.75
_SURNAME = 0.1
_WORTH_A_LOOK = 0.5
_ENOUGH_TOGETHER = 0.9
_ENOUGH_ALONE = 1.2
_UNMISTAKABLE = 1.4


class _Word(NamedTuple):
    start: int
    end: int
    odds: float


def likely_spans(text: str, vocabulary: Vocabulary) -> list[NameSpan]:
    """Runs of words that English mostly writes with capitals, or that sound like names."""
    counts = word_counts(text)
    is_english = vocabulary.is_english(counts)
    has_both_cases = not text.isupper()

    @cache
    def odds_of(word: str) -> float:
        has_capital = has_both_cases and not word.islower() and counts[word] >= 2 * counts[word.lower()]
        return _odds(word, has_capital, vocabulary) if is_english or has_capital else _NEVER

    runs: list[list[_Word]] = []
    for match in WORD.finditer(text):
        odds = odds_of(match[0])
        if odds < 0 and runs and is_english and _is_surname(text, runs[-1][-1], match, vocabulary):
            odds = _SURNAME
        if odds >= _CAN_BE_PART:
            word = _Word(match.start(), match.end(), odds)
            if runs and _continues(text, runs[-1], word):
                runs[-1].append(word)
            else:
                runs.append([word])
    promising = [run for run in runs if _support(run) >= _WORTH_A_LOOK and len(run) <= LONGEST_NAME_WORDS]
    trimmed = [_trimmed(run, text, vocabulary) for run in promising]
    likely = [run for run in trimmed if _is_likely(run, text, vocabulary)]
    return [NameSpan(run[0].start, _surface(run, text), is_sure=False) for run in likely]


def known_spans(text: str, keys: Collection[str]) -> Iterator[NameSpan]:
    """Where names with these keys are said, taking the longest at each place."""
    openers = {key.partition(" ")[0] for key in keys}
    if not openers:
        return

    @cache
    def is_opener(word: str) -> bool:
        return name_key(word).partition(" ")[0] in openers

    words = list(WORD.finditer(text))
    taken_until = 0
    for index, first in enumerate(words):
        if first.start() >= taken_until and is_opener(first[0]):
            for last in reversed(words[index : index + LONGEST_NAME_WORDS]):
                surface = text[first.start() : last.end()]
                if name_key(surface) in keys:
                    yield NameSpan(first.start(), surface, is_sure=False)
                    taken_until = last.end()
                    break


def spelled(surface: str, vocabulary: Vocabulary) -> str:
    """With the capitals that it lacks."""
    words = surface.split()
    if surface.isupper() and not is_acronym(surface):
        words = surface.lower().split()
    return " ".join(_spelled_word(word, vocabulary) if word.islower() and word != "of" else word for word in words)


def _spelled_word(word: str, vocabulary: Vocabulary) -> str:
    is_spelled_out = re.fullmatch(r"(?:\w\.)+\w|[^aeiouy]+", word) and not is_title(word)
    return word.upper() if is_spelled_out else vocabulary.spelling(word)


def _odds(word: str, has_capital: bool, vocabulary: Vocabulary) -> float:
    lower = word.lower()
    if is_filler(lower) or lower in MONTHS or len(word) < 2 or not word[0].isalpha() or "'" in word or "’" in word:
        return _NEVER
    if is_title(lower):
        return _ENOUGH_TOGETHER / 2
    if vocabulary.is_listed(lower):
        return vocabulary.capital_odds(lower) + (1 if has_capital and not vocabulary.is_everyday(lower) else 0)
    if vocabulary.is_ordinary(lower) or (any(map(str.isdigit, word)) and not has_capital):
        return _NEVER
    if len(word) < 3 or ("-" in word and not has_capital):
        return _NEVER
    if has_capital and len(word) > 3:
        return _ENOUGH_ALONE
    scores = likeness(lower)
    as_name = max(scores["person"], scores["organization"], scores["place"], scores["product"] - 0.15)
    if len(word) > 3 and as_name >= max(0.45, scores["word"], scores["term"], scores["adjective"]):
        return _ENOUGH_ALONE
    return 0 if scores["word"] < 0.45 else _NEVER


def _is_surname(text: str, previous: _Word, word: re.Match[str], vocabulary: Vocabulary) -> bool:
    """An unlisted word just after a first name is taken for one."""
    if word.start() != previous.end + 1 or not word[0].isalpha() or vocabulary.is_listed(word[0].lower()):
        return False
    is_verb = word[0].endswith(("ed", "ing"))
    return not is_verb and not is_filler(word[0]) and is_first_name(text[previous.start : previous.end].lower())


def _continues(text: str, run: list[_Word], word: _Word) -> bool:
    last = text[run[-1].start : run[-1].end].lower()
    between = text[run[-1].end : word.start]
    if last == text[word.start : word.end].lower():
        return False
    if between == ". ":
        return last in ("mr", "mrs", "ms", "dr")
    if between == " of ":
        return word.odds > 0 and (last in ORGANIZATION_WORDS or last in PLACE_WORDS)
    return between == " "


def _trimmed(run: list[_Word], text: str, vocabulary: Vocabulary) -> list[_Word]:
    """Words that seldom have a capital stay at a run's ends only if it sounds more like a name with them."""

    def fit(words: list[_Word]) -> float:
        scores = name_likeness(_surface(words, text).lower())
        return max(scores["person"], scores["organization"], scores["place"]) - scores["word"]

    def has_loose_end(words: list[_Word]) -> bool:
        last, before = _surface(words[-1:], text).lower(), _surface(words[-2:-1], text).lower()
        if words[-1].odds <= 0 and fit(words) < fit(words[:-1]) + 0.05:
            return True
        is_head = last in ORGANIZATION_WORDS or last in PLACE_WORDS or is_title(last)
        is_surname = is_title(before) or is_first_name(before)
        return words[-1].odds < _WORTH_A_LOOK and vocabulary.is_familiar(last) and not is_head and not is_surname

    while len(run) > 1 and has_loose_end(run):
        run = run[:-1]
    while len(run) > 1 and run[0].odds < 0 and fit(run) < fit(run[1:]):
        run = run[1:]
    return run


def _is_likely(run: list[_Word], text: str, vocabulary: Vocabulary) -> bool:
    """The more surely its words have capitals, the less it need sound like a name."""
    surface = _surface(run, text)
    if len(run) > 1 and is_title(surface.split()[0]):
        return True
    if len(run) == 1 and vocabulary.is_familiar(surface.lower()):
        return False
    if len(surface) < 3:
        return sounds_like_name(surface, at_least=0.7)
    if _support(run) < (_ENOUGH_ALONE if len(run) == 1 else _ENOUGH_TOGETHER):
        return sounds_like_name(surface, at_least=0.6)
    if _CAMEL_CASE.fullmatch(surface) or sounds_like_name(surface):
        return True
    scores = likeness(surface.lower())
    is_plain = max(scores["word"], scores["term"]) >= 0.4
    return sum(word.odds for word in run) > _UNMISTAKABLE and len(surface) > 4 and not is_plain


def _support(run: list[_Word]) -> float:
    return sum(max(word.odds, 0) for word in run)


def _surface(words: list[_Word], text: str) -> str:
    return text[words[0].start : words[-1].end]
