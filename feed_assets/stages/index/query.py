"""What a person typed: its keywords, its quoted phrases, and where those stand in a text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from feed_assets.core.errors import FeedError

MAX_QUERY_CHARACTERS = 4000
# DuckDB can't compile the pattern for a much longer one.
MAX_PHRASE_WORDS = 150
_QUESTION_WORDS = frozenset(
    """what how why when where which who whom did does do done was were been being has have had he she his her
    him we you i our your its about from can could would should so than them those said say""".split()
)
# Too common in questions to show that a passage is about one.
_STOP_WORDS = frozenset(
    """a an and are as at be but by for if in into is it no not of on or such that the their then there these they
    this to will with my me s t think thinks people anyone someone anybody tell talk talks""".split()
)
# Scripts in which no space marks where a word ends.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_BETWEEN_WORDS = re.compile(r"[\s_\x00-/:-@\[-`{-~\u2010-\u205e\u3001\u3002]+")
_ENDING = re.compile(r"(?<=\w{4})(?:ations?|ings?|ies|ed|es|ly|[esy])$|(?<=^\w{3})s$")

# The keyword index ignores accents, so phrases and marking do too.
_ACCENTED = {"a": "àáâãäå", "c": "ç", "e": "èéêë", "i": "ìíîï", "n": "ñ", "o": "òóôõöø", "u": "ùúûü"}
_PLAIN_LETTERS = {letter: plain for plain, letters in _ACCENTED.items() for letter in letters}
_WITHOUT_ACCENTS = str.maketrans(
    _PLAIN_LETTERS | {letter.upper(): plain.upper() for letter, plain in _PLAIN_LETTERS.items()}
)
_WITH_ANY_ACCENT = str.maketrans(
    {letter: f"[{plain}{letters}]" for plain, letters in _ACCENTED.items() for letter in (plain, plain.upper())}
)
_ANY_ENDING = r"(?:\w?(?:ing|ed)|ations?|ings|ies|ied|es|ly|[esy])?"


class Query:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text.encode(errors="ignore").decode()).strip()
        if not self.text or len(self.text) > MAX_QUERY_CHARACTERS:
            raise FeedError(f"A query needs 1 to {MAX_QUERY_CHARACTERS:,} characters")
        parts = re.split('["“”„]', self.text)
        # A quote without its partner is only a character.
        quoted = parts[1::2] if len(parts) % 2 else []
        self.phrases = [phrase for phrase in quoted if re.search(r"[^\W_]", phrase)]
        if any(len(_word_patterns(phrase)) > MAX_PHRASE_WORDS for phrase in self.phrases):
            raise FeedError(f"A phrase in quotes may have at most {MAX_PHRASE_WORDS} words. Quote a part of it")
        self._unquoted = " ".join(parts[::2] if quoted else parts)

    @property
    def keywords(self) -> str:
        """As plain words, without those that only make it a question."""
        words = re.sub(r"""["“”„?!()]""", " ", self.text).split()
        return " ".join([word for word in words if word.lower() not in _QUESTION_WORDS] or words)

    def matches_in(self, text: str) -> tuple[tuple[int, int], ...]:
        return tuple(found.span() for found in self._found_in(text))

    def phrases_in(self, text: str) -> tuple[tuple[int, int], ...]:
        return tuple(found.span() for found in self._found_in(text) if (found.lastindex or 0) <= len(self.phrases))

    def share_in(self, text: str) -> float:
        """The share of its telling words that the text has."""
        term_count = self._pattern.groups
        return len({found.lastindex for found in self._found_in(text)}) / term_count if term_count else 1

    @property
    def is_latin(self) -> bool:
        return self.text.isascii() or all(ord(letter) < 0x250 for letter in self.text if letter.isalpha())

    def _found_in(self, text: str) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(text if text.isascii() else text.translate(_WITHOUT_ACCENTS))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """A group for each phrase and telling word. The words share one ending, or compiling takes most of a search."""
        words = dict.fromkeys(re.findall(r"[^\W_]+", self._unquoted.lower()))
        telling = [word for word in words if word not in _QUESTION_WORDS and word not in _STOP_WORDS]
        phrases = [phrase_pattern(phrase, r"[\W_]", r"\b", r"\b") for phrase in self.phrases]
        options = [f"({term})" for term in (*phrases, *filter(_UNSPACED.search, telling))]
        if stems := [f"({_ENDING.sub('', word)})" for word in telling if not _UNSPACED.search(word)]:
            options.append(rf"\b(?:{'|'.join(stems)}){_ANY_ENDING}\b")
        return re.compile("|".join(options).translate(_WITHOUT_ACCENTS) or "(?!)", re.IGNORECASE)


def phrase_pattern(phrase: str, separator: str, word_start: str, word_end: str) -> str:
    """The words in order, whatever stands between them. The arguments spell that for one dialect of patterns."""
    words = _word_patterns(phrase)
    if _UNSPACED.search(phrase):
        return f"{separator}*".join(words)
    return word_start + f"{separator}+".join(words) + word_end


def part_patterns(phrase: str, separator: str) -> tuple[str, str]:
    """Loosely, a text that opens the phrase, whole or at its very end, and one that starts with a later word."""
    words = _word_patterns(phrase)
    opening = words[-1]
    for word in reversed(words[:-1]):
        opening = f"{word}{separator}*(?:$|{opening})"
    return f"(?i){opening}", f"(?i)^{separator}*(?:{'|'.join([*words[1:], '$'])})"


def _word_patterns(phrase: str) -> list[str]:
    """The Swiss, and anyone without the key, write ß as ss."""
    words = [re.escape(word) for word in _BETWEEN_WORDS.split(phrase.translate(_WITHOUT_ACCENTS)) if word]
    return [re.sub("(?i)ss|ß", "(?:ss|ß)", word).translate(_WITH_ANY_ACCENT) for word in words]
