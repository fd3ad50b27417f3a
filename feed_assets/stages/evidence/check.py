"""What code can tell of a statement from its quotes. `support.py` asks a model about the rest."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from feed_assets.services.vocabulary import load_vocabulary
from feed_assets.stages.evidence.figures import has_figures, has_multiple, unsaid_number
from feed_assets.stages.evidence.stated_names import LONG_NAME, names_in
from feed_assets.stages.evidence.transcript import Passage
from feed_assets.stages.evidence.words import FUNCTION_WORDS, plain_words, reads_as_english

# A quote is a sentence or two, and what it is about may be said just before or after it.
NEARBY_CHARACTERS = 400
# A paraphrase keeps at least this share of its words from the passage.
_LEAST_SHARED = 0.3
_STEM_LETTERS = 4
_LETTERED = re.compile(r"\b(\w{4,}) ([A-HJ-Z])\b(?![.&-]\w)")
_REPORTING = frozenset(
    """says said say states stated according speaker host guest claims believes thinks argues notes explains
    describes suggests recommends advises reports should not
    little much more less many most only just such some any""".split()
)


class Flaw(StrEnum):
    """Why a statement was not kept."""

    QUOTE_NOT_FOUND = "quote_not_found"
    NUMBER_NOT_SAID = "number_not_said"
    SOURCE_NOT_MENTIONED = "source_not_mentioned"
    NAME_NOT_MENTIONED = "name_not_mentioned"
    UNRELATED_QUOTE = "unrelated_quote"
    NOT_SUPPORTED = "not_supported"
    NOT_CONFIRMED = "not_confirmed"
    # These are for claims alone.
    NOT_A_FACT = "not_a_fact"
    NO_SOURCE = "no_source"
    LOW_CONFIDENCE = "low_confidence"
    OVER_LIMIT = "over_limit"


class Objection(NamedTuple):
    flaw: Flaw
    reason: str


class Statement(NamedTuple):
    """What a model said, with those of its quotes that `Passage.find` found."""

    text: str
    quotes: Sequence[Passage]
    source: str = ""

    @property
    def contexts(self) -> list[Passage]:
        return [quote.widened(NEARBY_CHARACTERS) for quote in self.quotes]


def objection_to(statement: Statement) -> Objection | None:
    if not statement.quotes:
        return Objection(Flaw.QUOTE_NOT_FOUND, "its quote is not in the transcript")
    if number := unsaid_number(statement.text, statement.quotes, statement.contexts):
        return Objection(Flaw.NUMBER_NOT_SAID, f"“{number}” is not what is said in or near its quote")
    said = [word for context in statement.contexts for word in plain_words(context.text)]
    # A source in Latin letters may be spelled in others in the transcript.
    is_latin = sum(word.isascii() for word in said) > len(said) / 2
    if is_latin and (name := _unmentioned(statement.source, statement.quotes, said)):
        return Objection(Flaw.SOURCE_NOT_MENTIONED, f"its source, {name}, is not in the transcript, speakers or title")
    if not reads_as_english(said) or not statement.text.strip() or _is_in_other_language(statement.text):
        return None
    if name := _unmentioned(statement.text, statement.quotes, said):
        return Objection(Flaw.NAME_NOT_MENTIONED, f"{name} is not in the transcript, speakers or title")
    if not _is_about(statement, said):
        return Objection(Flaw.UNRELATED_QUOTE, "its quote is about something else")
    return None


def _is_in_other_language(text: str) -> bool:
    """A short English sentence may have no telling word."""
    words = [word for word in plain_words(text) if word.isalpha()]
    vocabulary = load_vocabulary()
    return not reads_as_english(words) and sum(map(vocabulary.is_ordinary, words)) <= len(words) / 3


def _unmentioned(text: str, quotes: Sequence[Passage], nearby: list[str]) -> str | None:
    months = {f"{quote.transcript.published_on:%B}" for quote in quotes if quote.transcript.published_on}
    mentions = [quote.transcript.mentioned for quote in quotes]
    for name in LONG_NAME.findall(text):
        if any(said.has_initials_within(name) for said in mentions):
            text = text.replace(name, "it")
    for name in names_in(text):
        if name not in months and not any(said.has_name(name, set(nearby)) for said in mentions):
            return name
    for lettered in _LETTERED.finditer(text):
        if all(said.has_other_letter(lettered[1].lower(), lettered[2]) for said in mentions):
            return lettered[0]
    return None


def _is_about(statement: Statement, said: list[str]) -> bool:
    """One name proves little, as a whole episode may be about it. A number that was said proves much."""
    names = [set(plain_words(name)) for name in names_in(statement.text)]
    words = {word for word in plain_words(statement.text) if word.isalpha() and len(word) > 2}
    stems = {_stem(word) for word in words.difference(*names, FUNCTION_WORDS, _REPORTING)}
    shared: float = len(stems.intersection(map(_stem, said)))
    quoted = {word for quote in statement.quotes for word in plain_words(quote.text)}
    shared += sum(bool(name & quoted) for name in names) / 2
    if has_figures(statement.text) or (
        has_multiple(statement.text) and any(has_multiple(q.text) for q in statement.quotes)
    ):
        shared += 2
    return shared >= _LEAST_SHARED * len(stems)


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:_STEM_LETTERS]
