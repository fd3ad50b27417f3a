"""The quantities in a text, as values with their magnitude, unit and currency."""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from feed_assets.stages.evidence.numerals import Numeral, Numerals
from feed_assets.stages.evidence.units import MANY, MONEY, PERCENT, TIMES, Unit, currency, in_unit, unit_at
from feed_assets.stages.evidence.words import FILLERS, Word, words_in

_SUFFIXES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "t": 1e12, "tn": 1e12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_MULTIPLES = {
    **dict.fromkeys("twice double doubled doubles doubling twofold".split(), 2),
    **dict.fromkeys("triple tripled triples tripling threefold".split(), 3),
    **dict.fromkeys("quadruple quadrupled fourfold".split(), 4),
    **{"fivefold": 5, "tenfold": 10, "hundredfold": 100},
}
_MANY = {"dozens": 12, "hundreds": 100, "thousands": 1e3, "millions": 1e6, "billions": 1e9, "trillions": 1e12}
_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annually": "year"}
_PERIODS |= {"annual": "year", "hourly": "hour", "annum": "year", "s": "second", "h": "hour", "mo": "month"}
_SPEEDS = {"mph": "mile", "kph": "km"}
_HEDGES = frozenset("about around roughly approximately nearly almost some over under than circa".split())
_AFTER_BARE_NUMBER = frozenset("now today this last next by in and but so".split())
_MAGNITUDE_HOLDS_CHARACTERS = 100
_RANGE_WORDS = frozenset({"to", "or", "and", "through", "maybe"})


class Reading(NamedTuple):
    value: float
    unit: Unit | None = None


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    # What it may mean, the likeliest first: "5m" is five million or five metres.
    readings: tuple[Reading, ...]
    # What a rate is for each of, as in "a year" and "per kilowatt hour".
    per: str | None = None
    # A manner of speaking as much as a number: one, first, half, doubled, a week, millions.
    is_loose: bool = False
    is_rounded: bool = False
    # Joined to letters, as in GPT-4 and B2B.
    is_in_name: bool = False

    @property
    def value(self) -> float:
        return self.readings[0].value

    @property
    def unit(self) -> Unit | None:
        return self.readings[0].unit

    @property
    def is_year(self) -> bool:
        return self.unit is None and 1000 < self.value < 2200 and self.value % 1 == 0 and not self.is_in_name

    def states(self, said: "Quantity") -> bool:
        """Whether this is what was said, perhaps converted or rounded. A unit that one leaves out is no difference."""
        if self.per and said.per and self.per != said.per:
            return False
        return any(self._is_same(own, other) for own in self.readings for other in said.readings)

    def _is_same(self, own: Reading, said: Reading) -> bool:
        value: float | None = said.value
        may_round = self.is_rounded and not self.is_year
        if own.unit and said.unit:
            value = in_unit(said.value, said.unit, own.unit)
            may_round = may_round or value != said.value or said.value * 1000 % 1 > 0.001
        elif MANY in (own.unit, said.unit):
            return False
        if value is None:
            return False
        return math.isclose(value, own.value, rel_tol=1e-6) or (may_round and _rounds_to(value, own.value))


def _rounds_to(exact: float, rounded: float) -> bool:
    if not math.isclose(exact, rounded, rel_tol=0.05) or not math.isfinite(rounded):
        return False
    digits = len(f"{abs(rounded):.9e}".partition("e")[0].replace(".", "").rstrip("0"))
    return math.isclose(float(f"{exact:.{max(digits, 1)}g}"), rounded)


def quantities_in(text: str, language: str = "en", words: list[Word] | None = None) -> list[Quantity]:
    return _Reader(text, words_in(text) if words is None else words, language).quantities()


class _Reader(Numerals):
    def quantities(self) -> list[Quantity]:
        found: list[Quantity] = []
        at = last_end = 0
        while at < len(self._words):
            read = self._fraction(at) or self._figure_of_speech(at) or self._measured(at) or self._single_unit(at)
            if read is None:
                at += 1
                continue
            quantity, following = read
            quantity = replace(quantity, is_rounded=self.word(at - 1) in _HEDGES or "~" in self.gap_before(at))
            if found and self._is_range(last_end, at):
                found[-1] = _as_lower_bound(found[-1], quantity)
            elif self._stands_alone(following):
                quantity = _with_earlier_magnitude(quantity, found)
            found.append(quantity)
            at = last_end = following
        return found

    def _stands_alone(self, following: int) -> bool:
        """Whether the number before this word counts nothing that is named."""
        return not self.is_joined(following) or self.word(following) in _AFTER_BARE_NUMBER

    def _quantity(self, first: int, following: int, readings: list[Reading]) -> Quantity:
        return Quantity(self._words[first].start, self._words[following - 1].end, tuple(readings))

    def _figure_of_speech(self, at: int) -> tuple[Quantity, int] | None:
        word = self.word(at)
        if word in _MULTIPLES:
            readings = [Reading(_MULTIPLES[word], TIMES), Reading((_MULTIPLES[word] - 1) * 100, PERCENT)]
        elif word in ("halve", "halves", "halved", "halving"):
            readings = [Reading(50, PERCENT), Reading(0.5)]
        elif word in _MANY:
            readings = [Reading(_MANY[word], MANY)]
        else:
            return None
        return replace(self._quantity(at, at + 1, readings), is_loose=True), at + 1

    def _fraction(self, at: int) -> tuple[Quantity, int] | None:
        """As in "half", "two thirds", "half a million" and "a quarter of an hour"."""
        count = self._spelled.get(at) or self._digits(at)
        part = at if self.word(at) == "half" else at + 1
        parts = _PARTS.get(self.word(part).removesuffix("s"))
        if not parts or not (part == at or self.word(at) == "a" or count) or not (part == at or self.is_joined(part)):
            return None
        share = (count.values[0] if count else 1) / parts
        if share >= 1:
            return None
        whole = part + 1
        while self.word(whole) in ("of", "a", "an"):
            whole += 1
        if self.magnitude(whole) or (self.word(whole - 1) in ("a", "an") and self._unit(whole)[0]):
            return self._with_unit(at, self.scaled(Numeral((share,), whole)), None)
        quantity = self._quantity(at, part + 1, [Reading(share * 100, PERCENT), Reading(share)])
        return replace(quantity, is_loose=True), part + 1

    def _single_unit(self, at: int) -> tuple[Quantity, int] | None:
        """As in "an hour and a half"."""
        if self.word(at) not in ("a", "an") or not self._unit(at + 1)[0]:
            return None
        quantity, following = self._with_unit(at, Numeral((1,), at + 1), None)
        return replace(quantity, is_loose=quantity.value == 1), following

    def _measured(self, at: int) -> tuple[Quantity, int] | None:
        is_symbol = not self.word(at).isalpha() or self.written(at).isupper()
        sign = currency(self.word(at)) if is_symbol else None
        first = at + 1 if sign else at
        numeral = self.at(first)
        if numeral is None:
            return None
        is_in_digits = self.word(first)[-1].isdigit()
        if is_in_digits and not sign and self.word(at - 1).isalpha() and self._is_glued_to_name(at):
            quantity = self._quantity(at, at + 1, [Reading(value) for value in numeral.values])
            return replace(quantity, is_in_name=True), at + 1
        if self._is_negative(at):
            numeral = numeral._replace(values=tuple(-value for value in numeral.values))
        quantity, following = self._with_unit(at, numeral, sign)
        if quantity.unit is None:
            is_glued = is_in_digits and not self.gap_before(following) and self.word(following).isascii()
            is_in_name = is_glued and self.word(following).isalpha() and self.word(following) not in ("s", "am", "pm")
            is_loose = not is_in_digits and (numeral.is_ordinal or quantity.value == 1 or self.word(at - 1) == "per")
            readings = (*quantity.readings, *self._implied(at, quantity.value, following))
            quantity = replace(quantity, readings=readings, is_loose=is_loose, is_in_name=is_in_name)
        return quantity, following

    def _is_glued_to_name(self, at: int) -> bool:
        gap, before = self.gap_before(at), self.written(at - 1)
        return before.isascii() and (not gap or (gap == "-" and not before.islower()))

    def _is_negative(self, at: int) -> bool:
        start = self._words[at].start
        has_sign = bool(re.fullmatch(r"[\s(]?[-−]", self._text[max(0, start - 2) : start]))
        follows_number = self.word(at - 2)[-1:].isdigit() or self.word(at - 2) == "or"
        return has_sign or (self.word(at - 1) in ("minus", "negative") and not follows_number)

    def _implied(self, at: int, value: float, following: int) -> list[Reading]:
        """The year in "August of 67" and "the 90s", and the share in "one in five"."""
        is_short_year = self.word(at - 1) in ("of", "in", "the", "since", "early", "late", "mid")
        implied = []
        if (is_short_year and 20 <= value < 100) or (self.gap_before(at)[-1:] in ("'", "’") and 0 <= value < 100):
            implied += [Reading(1900 + value), Reading(2000 + value)]
        for joiner in (["in"], ["out", "of"], ["in", "every"], ["out", "of", "every"], ["/"]):
            if [self.word(following + step) for step in range(len(joiner))] == joiner:
                whole = self.at(following + len(joiner))
                if whole and whole.values[0] > max(value, 0):
                    implied.append(Reading(100 * value / whole.values[0], PERCENT))
        return implied

    def _unit(self, at: int) -> tuple[Unit | None, int]:
        """The unit named here, and the index of the word after it."""
        start = at + (self.word(at) in FILLERS or self.word(at) in ("plus", "us", "canadian", "australian", "more"))
        if not self.is_joined(start) and self.gap_before(start).strip() != "+":
            return None, at
        unit, length = unit_at([_SPEEDS.get(self.word(start), self.word(start)), self.word(start + 1)])
        return (unit, start + length) if unit else (None, at)

    def _with_unit(self, first: int, numeral: Numeral, sign: Unit | None) -> tuple[Quantity, int]:
        values, following = numeral.values, numeral.following
        if numeral.is_ordinal:
            return self._quantity(first, following, [Reading(value) for value in values]), following
        others: list[Reading] = []
        suffix = self.word(following)
        if suffix in _SUFFIXES and (not self.gap_before(following) or (suffix == "k" and self.is_joined(following))):
            if not sign and (symbol := unit_at(["kelvin" if suffix == "k" else suffix])[0]):
                others = [Reading(values[0], symbol)]
            values, following = (values[0] * _SUFFIXES[suffix],), following + 1
        unit, following = self._unit(following)
        if unit and (part := self.added_fraction(following)):
            values, following = (values[0] + part,), following + 3
        readings = [Reading(value, sign or unit) for value in values]
        quantity = self._quantity(first, following, readings + others)
        return replace(quantity, per=self._period(following)), following

    def _period(self, at: int) -> str | None:
        """Of a rate. What is counted may stand between, as in "90 meteors an hour" or "5 g of salt a day"."""
        if self.word(at - 1) in _SPEEDS:
            return "hour"
        for start in range(at, at + (3 if self.word(at) == "of" else 2)):
            word, following = self.word(start), self.word(start + 1)
            if not self.is_joined(start) or word[-1:].isdigit():
                break
            if word in _PERIODS and len(word) > 2:
                return _PERIODS[word]
            if word in ("per", "a", "an", "each", "every", "/") and self.word(start + 2) not in ("ago", "later"):
                unit = unit_at([_PERIODS.get(following, following), self.word(start + 2)])[0]
                return unit.name if unit and (unit.dimension.startswith("[") or unit.name == "pound") else None
        return None

    def _is_range(self, first_end: int, second: int) -> bool:
        if first_end == second:
            return self.gap_before(second).strip() in ("-", "–", "—", ",")
        return second == first_end + 1 and self.word(first_end) in _RANGE_WORDS


def _with_earlier_magnitude(bare: Quantity, earlier: list[Quantity]) -> Quantity:
    """In "we made ten million, and we're at 25 now", the magnitude may still hold."""
    if bare.unit or bare.is_in_name or bare.is_loose or not 0 < bare.value < 1000:
        return bare
    for before in reversed(earlier):
        if bare.start - before.end > _MAGNITUDE_HOLDS_CHARACTERS:
            break
        if before.value >= 1e6 and before.unit != MANY and math.isfinite(before.value):
            magnitude = 1000 ** (int(math.log10(before.value)) // 3)
            return replace(bare, readings=(*bare.readings, Reading(bare.value * magnitude, before.unit)))
    return bare


def _as_lower_bound(low: Quantity, high: Quantity) -> Quantity:
    """In "20 to $50,000", the first number borrows the second's magnitude and unit."""
    if low.is_in_name or not 0 < low.value < high.value or (low.unit and low.unit.dimension != MONEY):
        return low
    if high.unit == MANY:
        return low
    unit = low.unit or (None if low.is_year else high.unit)
    factors = (100,) if low.value < 10 and high.value in range(200, 1000, 100) else (1e12, 1e9, 1e6, 1e3)
    fitting = [low.value * factor for factor in factors if low.value * factor < high.value]
    borrowed = [Reading(value, unit) for value in fitting[:1] if low.value < 1000]
    readings = (*borrowed, Reading(low.value, unit), *low.readings[1:])
    return replace(low, readings=readings, per=low.per or high.per, is_loose=low.is_loose and not unit)
