"""Whether a name is in a transcript, its speakers or its title, however the captions spell it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations, pairwise

from feed_assets.services.vocabulary import Vocabulary, load_vocabulary
from feed_assets.stages.evidence.likeness import likeness, sound_of, spelling_likeness
from feed_assets.stages.evidence.name_forms import OTHER_NAMES, are_one_first_name, is_of_place
from feed_assets.stages.evidence.quantities import Quantity, quantities_in
from feed_assets.stages.evidence.stated_names import initials_of
from feed_assets.stages.evidence.words import FILLERS, FUNCTION_WORDS, plain_words, words_in

# Words that a writer puts beside a name, or in its place, and that name nobody.
_LABELS = frozenset(
    """mr mrs ms dr prof professor sir president senator governor secretary minister judge chair
    jr ceo cto cpo cfo coo vp phd inc ltd llc corp co com company university
    college speaker host guest narrator presenter lecturer instructor interviewer interviewee author founder transcript
    video episode podcast bc bce ad ce utc usd cad eur gbp celsius fahrenheit kelvin kb mb gb tb kw mw gw kwh mwh
    gwh hz mhz ghz earth sun moon internet ai""".split()
)
# A writer adds these to say what kind of thing a name is, as in Webb Space Telescope and Census Bureau.
_KINDS = frozenset(
    """international national space telescope observatory station shuttle mission bureau agency administration
    institute center centre laboratory laboratories foundation group rainforest desert river ocean mount""".split()
)
_LONGEST_NAME_WORDS = 12
_AFTER_HEADING = ". "


class Mentioned:
    def __init__(self, text: str, heading: str, language: str) -> None:
        self._text, self._language = heading + _AFTER_HEADING + text, language
        self._heading_end = len(heading)
        self._words = [word for word in words_in(self._text) if word.plain not in FILLERS]
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(self._words):
            self._places[word.plain].append(at)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return load_vocabulary()

    def has_name(self, name: str, nearby: Collection[str] = ()) -> bool:
        """Among the words `nearby`, a worse mishearing will do."""
        written = plain_words(re.sub(r"\b([A-Z])\.", r"\1", name))
        words = [word for word in written if word not in _LABELS and word.isalpha()]
        if len(words) > 1:
            words = [word for word in words if word not in FUNCTION_WORDS and len(word) > 1]
        if not words or self._has_abbreviation(name, written):
            return True
        if any("".join(words) in group and any(map(self._has_run, group)) for group in OTHER_NAMES):
            return True
        if name.isupper() and len(words) == 1 and words[0] in FUNCTION_WORDS:
            return any(self._written(at).isupper() for at in self._places.get(words[0], ()))
        if self._has_run("".join(words)) or self._has_parts(words, nearby):
            return True
        own_words = [word for word in words if word not in _KINDS]
        if not own_words:
            return len(words) > 1 and words[-1] in nearby
        return own_words != words and (self._has_run("".join(own_words)) or self._has_parts(own_words, nearby))

    def has_initials_within(self, name: str) -> bool:
        """As CDC is within "US Centers for Disease Control and Prevention"."""
        words = plain_words(re.sub("-(?=[a-z])", "", name))[:_LONGEST_NAME_WORDS]
        parts = (words[start:end] for start, end in combinations(range(len(words) + 1), 2))
        return any(
            len(initials) > 2 and self._has_acronym(initials) for part in parts for initials in initials_of(part)
        )

    def _has_parts(self, words: list[str], nearby: Collection[str]) -> bool:
        """Its rare words are enough, as with Hubble Space Telescope. Ordinary ones must be written as a name."""
        found = {word: self.spellings(word) or self._garbled(word, nearby) for word in words}
        rare = [word for word in words if len(word) < 3 or not self._vocabulary.is_ordinary(word)]
        if rare or len(words) == 1:
            is_whole = all(found[word] for word in rare or words)
        else:
            is_whole = all(any(map(self._is_capitalized, found[word])) for word in words)
        if is_whole or len(words) != 2:
            return is_whole
        first, last = words
        return self._is_completed(found[first], found[last]) or self._has_other_form(first, found[last])

    def _has_other_form(self, first_name: str, surnames: list[str]) -> bool:
        """As Matt Walker is of Matthew Walker."""
        places = [at for surname in surnames for at in self._places.get(surname, ()) if self._is_joined(at)]
        return any(are_one_first_name(first_name, self._words[at - 1].plain) for at in places)

    def places(self, phrase: str) -> list[tuple[int, int]]:
        """Where in the transcript these very words are said, whatever their case, spacing and punctuation."""
        letters = "".join(word for word in plain_words(phrase) if word not in FILLERS)
        shift = self._heading_end + len(_AFTER_HEADING)
        runs = ((self._words[first], self._words[last]) for first, last in self._runs(letters, frozenset()))
        spans = [(first.start - shift, last.end - shift) for first, last in runs if first.start >= shift]
        # "WHO" and "US" are not every "who" and "us".
        if letters in FUNCTION_WORDS:
            return [(start, end) for start, end in spans if self._text[shift + start : shift + end].isupper()]
        return sorted(spans)

    def is_name_word(self, word: str) -> bool:
        """Whether it is no ordinary word, or the transcript gives it a capital in mid-sentence."""
        return not self._vocabulary.is_ordinary(word) or self._is_capitalized(word)

    def has_numbered_name(self, word: str, value: float) -> bool:
        """Such as Apollo 11 or 51 Pegasi."""
        return any(value in self._numbers_beside.get(spelling, ()) for spelling in self.spellings(word))

    def has_other_version(self, word: str, value: float) -> bool:
        """Whether it says GPT-4, but never GPT-5."""
        return bool(self._numbers_beside.get(word)) and not self.has_numbered_name(word, value)

    def has_other_letter(self, word: str, letter: str) -> bool:
        """Whether it says Series B, but never Series C."""
        following = [at + 1 for at in self._places.get(word, ()) if self._is_joined(at + 1)]
        if any(self._words[at].plain == letter.lower() for at in following):
            return False
        return any(re.fullmatch("[A-HJ-Z]", self._written(at)) for at in following)

    @cached_property
    def years(self) -> set[float]:
        return {quantity.value for quantity in self._quantities if quantity.is_year}

    def spellings(self, word: str) -> list[str]:
        """The transcript's words that are this one, another form of it or a mishearing."""
        exact = [form for form in (word, f"{word}s", word.removesuffix("s")) if form in self._places]
        if exact or len(word) < 3:
            return exact
        if alike := [said for said in self._places if said.isalpha() and self._is_same(word, said)]:
            return alike
        return [word] if self._has_run(word) else []

    def _is_same(self, word: str, said: str) -> bool:
        if word[:1] != said[:1] and sound_of(word)[:1] != sound_of(said)[:1]:
            return False
        is_ordinary = self._vocabulary.is_ordinary(said)
        if is_of_place(word, said) or is_of_place(said, word):
            return self._vocabulary.is_ordinary(word) == is_ordinary
        if is_ordinary and not self._is_capitalized(said):
            return sound_of(word) == sound_of(said) and spelling_likeness(word, said) >= 0.82
        # Captions spell well-known names well, so two such are two names, such as Apple and Apollo.
        if self._vocabulary.is_listed(word):
            return spelling_likeness(word, said) >= (0.9 if self._vocabulary.is_listed(said) else 0.82)
        return spelling_likeness(word, said) >= (0.7 if sound_of(word) == sound_of(said) else 0.82)

    def _garbled(self, word: str, nearby: Collection[str]) -> list[str]:
        """A little-known name that was heard as no word at all, or as two words."""
        if len(word) < 4:
            return []
        alike = [said for said in nearby if sound_of(said)[:1] == sound_of(word)[:1] and said.isalpha()]
        odd = [
            said for said in alike if not self._vocabulary.is_listed(said) and not self._vocabulary.is_ordinary(said)
        ]
        pairs = [(one.plain, two.plain) for one, two in pairwise(self._words) if one.plain in alike]
        least = 0.8 if self._vocabulary.is_listed(word) else 0.7
        return [said for said in odd if likeness(word, said) >= least] + [
            one for one, two in pairs if two in nearby and likeness(word, one + two) >= 0.88
        ]

    def _has_run(self, letters: str) -> bool:
        return any(self._runs(letters, FUNCTION_WORDS))

    def _runs(self, letters: str, skipped: frozenset[str]) -> Iterator[tuple[int, int]]:
        """The first and last of each run of words that spells this."""
        starts = [at for size in range(1, len(letters) + 1) for at in self._places.get(letters[:size], ())]
        for start in starts:
            rest = letters
            for at, word in enumerate(self._words[start : start + _LONGEST_NAME_WORDS], start):
                if rest.startswith(word.plain):
                    rest = rest.removeprefix(word.plain)
                elif word.plain not in skipped:
                    break
                if not rest:
                    yield start, at
                    break

    def _has_abbreviation(self, name: str, words: list[str]) -> bool:
        """WHO for World Health Organization, or the other way round."""
        if len(words) > 1:
            return self._has_acronym(initials_of(words)[0])
        acronym = name.removesuffix("s")
        return acronym.isupper() and any(acronym in initials for initials in self._initials)

    def _has_acronym(self, initials: str) -> bool:
        places = self._places.get(initials, []) if len(initials) > 1 else []
        is_word = self._vocabulary.is_ordinary(initials) or self._vocabulary.is_familiar(initials)
        return any(self._written(at).isupper() or not is_word for at in places)

    @cached_property
    def _initials(self) -> list[str]:
        """Of the capitalized words, with a gap for any other that isn't small: without "of", and with it."""
        without_of, with_of = [], []
        for at, word in enumerate(self._words):
            if word.plain == "of":
                with_of.append("O")
            elif word.plain not in FUNCTION_WORDS:
                capitals = "".join(filter(str.isupper, self._written(at)))
                if not capitals:
                    capitals = word.plain[0].upper() if self._vocabulary.is_proper(word.plain) else " "
                without_of.append(capitals)
                with_of.append(capitals)
        return ["".join(without_of), "".join(with_of)]

    def _is_completed(self, first_names: list[str], surnames: list[str]) -> bool:
        """A first name may be added to a surname that has no other, and a surname to a speaker's first name."""
        places = [at for spelling in surnames or first_names for at in self._places.get(spelling, ())]
        if surnames:
            is_name = any(map(self.is_name_word, surnames))
            return is_name and not any(map(self._follows_name, places))
        in_heading = [at for at in places if self._words[at].start < self._heading_end]
        return bool(in_heading) and not any(self._is_joined(at + 1) and self._is_in_name(at + 1) for at in in_heading)

    def _follows_name(self, at: int) -> bool:
        """Captions in lower case show a name only by the word itself."""
        return self._is_joined(at) and (self._is_in_name(at - 1) or self._is_first_name(self._words[at - 1].plain))

    def _is_first_name(self, word: str) -> bool:
        return word not in _LABELS | FUNCTION_WORDS and self._vocabulary.is_proper(word)

    def _is_capitalized(self, word: str) -> bool:
        return any(self._is_in_name(at) for at in self._places.get(word, ()))

    def _is_in_name(self, at: int) -> bool:
        if not self._written(at)[:1].isupper() or self._words[at].plain in _LABELS | FUNCTION_WORDS:
            return False
        return self._is_joined(at) or not self._vocabulary.is_ordinary(self._words[at].plain)

    def _is_joined(self, at: int) -> bool:
        return 0 < at < len(self._words) and self._text[self._words[at - 1].end : self._words[at].start] == " "

    def _written(self, at: int) -> str:
        return self._text[self._words[at].start : self._words[at].end] if 0 <= at < len(self._words) else ""

    @cached_property
    def _quantities(self) -> list[Quantity]:
        return quantities_in(self._text, self._language)

    @cached_property
    def _numbers_beside(self) -> dict[str, set[float]]:
        starts = [word.start for word in self._words]
        numbers = defaultdict(set)
        for quantity in self._quantities:
            for at in (bisect_left(starts, quantity.start) - 1, bisect_left(starts, quantity.end)):
                if 0 <= at < len(self._words) and not quantity.is_loose:
                    numbers[self._words[at].plain].add(quantity.value)
        return numbers
