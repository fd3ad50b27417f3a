"""Whether a statement's numbers are those that were said."""

import re
from collections.abc import Sequence

from feed_assets.stages.evidence.quantities import Quantity, quantities_in
from feed_assets.stages.evidence.transcript import Passage
from feed_assets.stages.evidence.units import MONEY, PERCENT, TIMES, in_unit
from feed_assets.stages.evidence.words import folded

_MOST_COUNTED = 4
_YEARS_FROM_NOW = {"last year": -1, "a year ago": -1, "next year": 1}


def unsaid_number(statement: str, quotes: Sequence[Passage], contexts: Sequence[Passage]) -> str | None:
    """The first that is in neither the quotes nor the words around them, as the statement writes it."""
    language = quotes[0].transcript.language
    stated = quantities_in(statement, language)
    if language != "en" and (in_english := quantities_in(statement)) and len(in_english) >= len(stated):
        stated = in_english
    quoted, nearby = _quantities(quotes), _quantities(contexts)
    unused = [said for said in quoted if not any(quantity.states(said) for quantity in stated)]
    for quantity in stated:
        if quantity.is_in_name:
            is_wrong = _is_other_version(statement, quantity, contexts)
        elif _is_among(quantity, quoted, nearby) or _is_part_of_name(statement, quantity, quotes):
            is_wrong = False
        elif any(_is_rival(quantity, said) for said in unused):
            is_wrong = True
        elif _is_own_count(statement, quantity):
            is_wrong = any(said.unit is None and not (said.is_loose or said.is_year) for said in unused)
        else:
            is_wrong = not (quantity.is_loose or _is_among(quantity, nearby, nearby) or _is_known(quantity, contexts))
        if is_wrong:
            return statement[quantity.start : quantity.end]
    return None


def has_figures(statement: str) -> bool:
    return any(not (q.is_loose or q.is_in_name or q.is_year) for q in quantities_in(statement))


def has_multiple(text: str) -> bool:
    return any(quantity.unit == TIMES for quantity in quantities_in(text))


def _quantities(passages: Sequence[Passage]) -> list[Quantity]:
    return [found for passage in passages for found in quantities_in(passage.text, passage.transcript.language)]


def _is_among(quantity: Quantity, said: Sequence[Quantity], nearby: Sequence[Quantity]) -> bool:
    matches = [other for other in said if quantity.states(other) and not other.is_in_name]
    if quantity.unit is None or any(reading.unit for other in matches for reading in other.readings):
        return bool(matches)
    # Speakers often say a unit once. The statement may supply it, unless the passage uses only others of its kind.
    units = {other.unit.name for other in nearby if other.unit and other.unit.dimension == quantity.unit.dimension}
    must_be_said = quantity.unit == PERCENT or (bool(units) and quantity.unit.dimension == MONEY)
    return bool(matches) and (quantity.unit.name in units or not must_be_said)


def _is_rival(quantity: Quantity, said: Quantity) -> bool:
    """Whether the quote gives another number of this very kind."""
    if quantity.unit is None or said.unit is None:
        return quantity.is_year and said.is_year
    is_period = any(q.is_loose and q.unit and q.unit.dimension == "[time]" for q in (quantity, said))
    return not is_period and in_unit(said.value, said.unit, quantity.unit) is not None


def _is_own_count(statement: str, quantity: Quantity) -> bool:
    """A writer may count a few things that the speaker only lists, as in "two risks"."""
    is_spelled = statement[quantity.start].isalpha()
    return is_spelled and quantity.unit is None and not quantity.is_loose and quantity.value <= _MOST_COUNTED


def _is_known(quantity: Quantity, contexts: Sequence[Passage]) -> bool:
    """A year may come from elsewhere in the transcript, from the title or from the date."""
    if not quantity.is_year:
        return False
    for context in contexts:
        if published_on := context.transcript.published_on:
            steps = [0, *(step for phrase, step in _YEARS_FROM_NOW.items() if phrase in context.text.lower())]
            if quantity.value - published_on.year in steps:
                return True
        if quantity.value in context.transcript.mentioned.years:
            return True
    return False


def _is_part_of_name(statement: str, quantity: Quantity, quotes: Sequence[Passage]) -> bool:
    before = re.search(r"\b([A-Z]\w*) $", statement[: quantity.start])
    after = re.match(r" ([A-Z]\w*)", statement[quantity.end :])
    words = [folded(found[1]) for found in (before, after) if found and quantity.unit is None and not quantity.is_year]
    if before and before.start() == 0 and before[1].lower() in ("the", "about", "in", "only", "over", "around"):
        words = words[1:]
    return any(quote.transcript.mentioned.has_numbered_name(word, quantity.value) for word in words for quote in quotes)


def _is_other_version(statement: str, quantity: Quantity, contexts: Sequence[Passage]) -> bool:
    # Q2 may have been said as "the second quarter".
    if statement[: quantity.start].endswith("Q") and any("quarter" in context.text.lower() for context in contexts):
        return False
    stem = re.search(r"([^\W\d_]{2,}|\b[A-Z])-?$", statement[: quantity.start])
    mentions = [context.transcript.mentioned for context in contexts]
    return stem is not None and all(said.has_other_version(folded(stem[1]), quantity.value) for said in mentions)
