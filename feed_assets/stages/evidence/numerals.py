"""Numbers as people write and say them. text2num reads the words; this adds the forms of everyday speech."""

import re
from functools import lru_cache
from typing import NamedTuple

from text_to_num import Token, find_numbers, text2num

from feed_assets.stages.evidence.words import FILLERS, Word

LANGUAGES = frozenset("en de es fr pt it nl da".split())
_MAGNITUDES = {"dozen": 12, "grand": 1e3, "lakh": 1e5, "crore": 1e7, "mil": 1e6, "bn": 1e9, "trillion": 1e12}
_MAGNITUDES |= {"万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_FRACTION_SIGNS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties".split()


class Numeral(NamedTuple):
    """`values` has more than one where the form is ambiguous, the likeliest first."""

    values: tuple[float, ...]
    # The index of the word after it.
    following: int
    is_ordinal: bool = False


class _Token(Token):
    def __init__(self, word: str, is_after_pause: bool, is_excluded: bool) -> None:
        self._word, self._is_after_pause, self._is_excluded = word, is_after_pause, is_excluded

    def text(self) -> str:
        return self._word

    def nt_separated(self, previous: Token) -> bool:
        return self._is_after_pause

    def not_a_number_part(self) -> bool:
        return self._is_excluded


class Numerals:
    """Reads the numeral that starts at any of a text's words."""

    def __init__(self, text: str, words: list[Word], language: str) -> None:
        self._text, self._words = text, words
        self._language = language if language in LANGUAGES else "en"
        tokens = [
            _Token(self.written(at).lower(), not self.is_joined(at), self._is_lone_magnitude(at))
            for at in range(len(words))
        ]
        self._spelled = {
            found.start: Numeral((found.value,), found.end, found.is_ordinal)
            for found in find_numbers(tokens, self._language, 0)
        }

    def word(self, at: int) -> str:
        return self._words[at].plain if 0 <= at < len(self._words) else ""

    def written(self, at: int) -> str:
        return self._text[self._words[at].start : self._words[at].end] if 0 <= at < len(self._words) else ""

    def gap_before(self, at: int) -> str:
        return self._text[self._words[at - 1].end : self._words[at].start] if 0 < at < len(self._words) else "."

    def is_joined(self, at: int) -> bool:
        """Whether no punctuation stands between this word and the one before."""
        return self.gap_before(at).strip() in ("", "-")

    def magnitude(self, at: int) -> float | None:
        return _magnitude(self.written(at).lower(), self._language)

    def at(self, at: int) -> Numeral | None:
        numeral = self._digits(at) or self._in_words(at)
        return numeral if numeral is None or numeral.is_ordinal else self.scaled(self._with_half(numeral))

    def scaled(self, numeral: Numeral) -> Numeral:
        """With the words of magnitude that follow it."""
        at = numeral.following + (self.word(numeral.following) in FILLERS)
        if self.is_joined(at) and not self.word(at).endswith(("ions", "nds", "eds")) and (factor := self.magnitude(at)):
            return self.scaled(Numeral((numeral.values[0] * factor,), at + 1))
        return numeral

    def _is_lone_magnitude(self, at: int) -> bool:
        """After digits or "half", text2num would add what it should multiply."""
        before = self.word(at - 1)
        return (before[-1:].isdigit() or before == "half") and self.magnitude(at) is not None

    def _digits(self, at: int) -> Numeral | None:
        word = self.word(at)
        if word in _FRACTION_SIGNS:
            return Numeral((_FRACTION_SIGNS[word],), at + 1)
        if not word[-1:].isdecimal():
            return None
        if self.word(at + 1) in ("st", "nd", "rd", "th") and not self.gap_before(at + 1):
            return Numeral(_digit_values(word), at + 2, is_ordinal=True)
        groups = [word]
        while len(word) <= 3 and word.isdecimal() and self._is_spaced_group(at + len(groups)):
            groups.append(self.word(at + len(groups)))
        if len(groups) == 1:
            return Numeral(_digit_values(word), at + 1)
        # "13 000" is one number, but "100 200 300" may be three.
        apart = () if any(group.startswith("0") for group in groups) else tuple(map(float, groups))
        return Numeral((float("".join(groups)), *apart), at + len(groups))

    def _is_spaced_group(self, at: int) -> bool:
        return self.gap_before(at).isspace() and bool(re.fullmatch(r"\d{3}", self.word(at)))

    def _in_words(self, at: int) -> Numeral | None:
        word = self.word(at)
        if word in _DECADES:
            return Numeral((20 + 10 * _DECADES.index(word),), at + 1)
        if word in ("a", "an") and self.magnitude(at + 1):
            return self._spelled.get(at + 1) or Numeral((1,), at + 1)
        if word == "couple" and self.magnitude(scale := at + 1 + (self.word(at + 1) == "of")):
            return Numeral((2,), scale)
        numeral = self._spelled.get(at) if word not in ("o", "oh") else None
        return numeral and (self._in_pairs(numeral) or numeral)

    def _in_pairs(self, century: Numeral) -> Numeral | None:
        """As in "nineteen oh five" and "twenty twenty-four". A price is said the same way: "two fifty"."""
        has_zero = self.word(century.following) in ("oh", "o")
        rest = self._spelled.get(century.following + has_zero)
        if self.word(century.following) in _DECADES:
            rest = self._in_words(century.following)
        if not rest or century.is_ordinal or rest.is_ordinal or not self.is_joined(century.following):
            return None
        first, second = century.values[0], rest.values[0]
        if first in range(1, 21) and (second < 10 if has_zero else 10 <= second <= 99):
            return Numeral((first * 100 + second, first, second), rest.following)
        return None

    def _with_half(self, numeral: Numeral) -> Numeral:
        at = numeral.following
        if self.word(at) in _FRACTION_SIGNS:
            return Numeral((numeral.values[0] + _FRACTION_SIGNS[self.word(at)],), at + 1)
        if part := self.added_fraction(at):
            return Numeral((numeral.values[0] + part,), at + 3)
        return numeral

    def added_fraction(self, at: int) -> float | None:
        """Of the three words "and a half" or "and a quarter"."""
        phrase = " ".join(self.word(at + step) for step in range(3))
        return {"and a half": 0.5, "and a quarter": 0.25, "and three quarters": 0.75}.get(phrase)


def _digit_values(digits: str) -> tuple[float, ...]:
    """1,500 and 1.500 swap their meanings between languages. A version such as 3.1.4 gives its parts."""
    if re.fullmatch(r"\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?", digits):
        return (float(digits.replace(",", "")),)
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3}){2,}(,\d+)?|\d+,\d{1,2}", digits):
        return (float(digits.replace(".", "").replace(",", ".")),)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        return float(digits), float(digits.replace(".", ""))
    if re.fullmatch(r"\d*\.?\d+", digits):
        return (float(digits),)
    return tuple(float(part) for part in re.findall(r"\d+", digits))


@lru_cache(maxsize=65536)
def _magnitude(word: str, language: str) -> float | None:
    if word in _MAGNITUDES:
        return _MAGNITUDES[word]
    try:
        value = text2num(word, language)
    except ValueError:
        return None
    return value if value in (100, 1e3, 1e6, 1e9, 1e12) else None
