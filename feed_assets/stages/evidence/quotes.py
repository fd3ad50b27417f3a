"""Finding a model's quote in the words that were really said, by aligning the two."""

import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from feed_assets.stages.evidence.likeness import are_opposites, likeness
from feed_assets.stages.evidence.quantities import Quantity, quantities_in
from feed_assets.stages.evidence.words import FILLERS, FUNCTION_WORDS, NEGATIONS, words_in
from feed_assets.stages.transcripts.timeline import Span

FEWEST_LETTERS = 12
# A figure makes a short quote telling, as in "Our NPS is 72".
_LETTERS_A_FIGURE = 3
MOST_WORDS = 300
# What each difference costs. A quote may spend the allowance, and a little more for each of its words.
_ALLOWANCE, _ALLOWANCE_A_WORD = 0.3, 0.12
_TIDIED, _SMALL_WORD, _MISHEARD, _LEFT_OUT, _ADDED, _REPLACED = 0.1, 0.35, 0.5, 0.7, 1.2, 1.6
_NEVER = math.inf
_PADDING = frozenset(
    """like know mean kind sort basically actually really just well right okay ok yeah literally obviously
    essentially honestly guess stuff whatever anyway oh sorry""".split()
)
_ASIDES = [
    aside.split()
    for aside in ("you know", "i mean", "i think", "i think it was", "i believe", "i want to say", "let me see")
]
_ELLIPSIS = re.compile(r"\[?(?:\.\s?){3}\]?|\[?…\]?")
_ELLIPSIS_CHARACTERS = 600
_PLACES_TRIED = 4


class _Token(NamedTuple):
    """A word, or a whole quantity."""

    plain: str
    start: int
    end: int
    quantity: Quantity | None = None

    @property
    def is_fixed(self) -> bool:
        """Whether it may never be added, dropped or changed."""
        return self.plain in NEGATIONS or (self.quantity is not None and self.plain != "1")


class QuoteFinder:
    def __init__(self, text: str, language: str = "en") -> None:
        self._text, self._language = text, language
        self._tokens = _tokens(text, language)
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, token in enumerate(self._tokens):
            self._places[token.plain].append(at)

    def find(self, quote: str) -> Span | None:
        """Where the quote stands. Fillers, stutters and a misheard word may differ, but no number or negation."""
        letters = len(re.findall(r"\w", quote)) + 2 * len(re.findall("[\u3040-\u9fff]", quote))
        if letters + _LETTERS_A_FIGURE * len(re.findall(r"\d[\d.,]*", quote)) < FEWEST_LETTERS:
            return None  # Too short a quote proves nothing.
        return self._unbroken(quote, 0, len(self._text)) or self._in_pieces(quote)

    def _in_pieces(self, quote: str) -> Span | None:
        """A quote with an ellipsis. Its span takes in what was left out."""
        pieces = [piece for piece in _ELLIPSIS.split(quote) if piece.strip()]
        longest = max(pieces, key=len, default="")
        middle = self.find(longest) if len(pieces) > 1 else None
        if middle is None:
            return None
        start, end = middle
        for piece in reversed(pieces[: pieces.index(longest)]):
            span = self._unbroken(piece, start - _ELLIPSIS_CHARACTERS - len(piece), start)
            if span is None or self._hides_negation(span.end, start):
                return None
            start = span.start
        for piece in pieces[pieces.index(longest) + 1 :]:
            span = self._unbroken(piece, end, end + _ELLIPSIS_CHARACTERS + len(piece))
            if span is None or self._hides_negation(end, span.start):
                return None
            end = span.end
        return Span(start, end)

    def _hides_negation(self, start: int, end: int) -> bool:
        left_out = [word.plain for word in words_in(self._text[start:end])]
        return len(left_out) < 6 and not NEGATIONS.isdisjoint(left_out)

    def _unbroken(self, quote: str, earliest: int, latest: int) -> Span | None:
        quoted = _tokens(quote, self._language)
        if not 0 < len(quoted) <= MOST_WORDS:
            return None
        found = []
        slack = 8 + len(quoted) // 2
        for place in self._likely_places(quoted, earliest, latest):
            near = range(max(0, place - slack), min(len(self._tokens), place + len(quoted) + slack))
            inside = [at for at in near if earliest <= self._tokens[at].start < latest]
            cost, first, following = _aligned(quoted, [self._tokens[at] for at in inside])
            if cost <= _ALLOWANCE + _ALLOWANCE_A_WORD * len(quoted) and first < following:
                found.append((cost, inside[first], inside[following - 1]))
                if not cost:
                    break
        if not found:
            return None
        _, first, last = min(found)
        if self._stops_at_negation(quoted, first, last) or _moves_negation(quoted, self._tokens[first : last + 1]):
            return None
        return self._span(first, last)

    def _stops_at_negation(self, quoted: list[_Token], first: int, last: int) -> bool:
        """The cheapest way round a missing "not" may be to give up the quote's first or last words."""
        edges = [
            (quoted[0], self._tokens[first], self._tokens[max(0, first - 2) : first]),
            (quoted[-1], self._tokens[last], self._tokens[last + 1 : last + 3]),
        ]
        return any(
            _swapping_cost(own, said) and any(token.plain in NEGATIONS for token in beyond)
            for own, said, beyond in edges
        )

    def _likely_places(self, quoted: list[_Token], earliest: int, latest: int) -> list[int]:
        """Each word votes for where the quote would start, and a rare word counts for more."""
        votes: Counter[int] = Counter()
        for position, token in enumerate(quoted):
            places = self._places.get(token.plain, [])
            starts = {(at - position) // 4 for at in places if earliest <= self._tokens[at].start < latest}
            weight = round(10 * math.log(1 + len(self._tokens) / max(1, len(places))))
            for start in starts | {start + 1 for start in starts}:
                votes[start] += weight
        chosen: list[int] = []
        for start, _ in sorted(votes.most_common(_PLACES_TRIED * 4), key=lambda vote: (-vote[1], vote[0])):
            if all(abs(start - other) > 1 for other in chosen):
                chosen.append(start)
        return [start * 4 for start in chosen[:_PLACES_TRIED]]

    def _span(self, first: int, last: int) -> Span:
        """Whole words, and a negation that the quote began just after."""
        start, end = self._tokens[first].start, self._tokens[last].end
        before = self._tokens[first - 1]
        if first and before.plain in NEGATIONS and self._text[before.end : start].isspace():
            start = before.start
        while start and re.match(r"[A-Za-z'’]", self._text[start - 1]) and self._text[start].isalpha():
            start -= 1
        ending = re.match(r"n['’]t\b|['’][a-z]{1,2}\b", self._text[end : end + 4])
        return Span(start, end + len(ending[0]) if ending else end)


def _tokens(text: str, language: str) -> list[_Token]:
    words = words_in(text)
    quantities = {quantity.start: quantity for quantity in quantities_in(text, language, words)}
    tokens: list[_Token] = []
    for word in words:
        if word.plain in FILLERS or (tokens and word.start < tokens[-1].end):
            continue
        quantity = quantities.get(word.start)
        if quantity and not (quantity.is_loose and word.plain in ("a", "an")):
            tokens.append(_Token(f"{quantity.value:.12g}", quantity.start, quantity.end, quantity))
        else:
            tokens.append(_Token(*word))
    return tokens


def _moves_negation(quoted: list[_Token], said: list[_Token]) -> bool:
    """Whether a negation was matched with one that denies something else."""
    denied = [word for at, token in enumerate(said) if token.plain in NEGATIONS for word in said[at + 1 : at + 6]]
    for at, token in enumerate(quoted):
        following = quoted[at + 1 : at + 3] if token.plain in NEGATIONS else []
        if following and all(_swapping_cost(own, other) > _MISHEARD for own in following for other in denied):
            return True
    return False


def _aligned(quoted: list[_Token], said: list[_Token]) -> tuple[float, int, int]:
    """The cheapest way to read the whole quote as some stretch of `said`: its cost, start and end."""
    drops, adds = _skipping_costs(said, _LEFT_OUT), _skipping_costs(quoted, _ADDED)
    # For each prefix of the quote and each end in `said`: the cost so far, and where the stretch starts.
    rows = [[(0.0, end) for end in range(len(said) + 1)]]
    for i, token in enumerate(quoted):
        above = rows[-1]
        row = [(above[0][0] + adds[i], 0)]
        for j, heard in enumerate(said):
            options = [
                (above[j][0] + _swapping_cost(token, heard), above[j][1]),
                (above[j + 1][0] + adds[i], above[j + 1][1]),
                (row[j][0] + drops[j], row[j][1]),
            ]
            if j:
                options.append((above[j - 1][0] + _splitting_cost(token, said[j - 1], heard), above[j - 1][1]))
            if i:
                options.append((rows[-2][j][0] + _splitting_cost(heard, quoted[i - 1], token), rows[-2][j][1]))
            row.append(min(options))
        rows.append(row)
    end = min(range(len(said) + 1), key=lambda at: rows[-1][at][0])
    cost, start = rows[-1][end]
    return cost, start, end


def _skipping_costs(tokens: list[_Token], usual: float) -> list[float]:
    plain = [token.plain for token in tokens]
    costs = []
    for at, token in enumerate(tokens):
        if _is_repeated(plain, at) or plain[at + 1 : at + 2] == ["sorry"]:
            costs.append(_TIDIED)
        elif token.is_fixed:
            costs.append(_NEVER)
        elif token.plain in _PADDING or _is_in_aside(plain, at):
            costs.append(_TIDIED)
        else:
            is_false_start = at + 1 < len(plain) and plain[at + 1].startswith(token.plain)
            costs.append(_SMALL_WORD if token.plain in FUNCTION_WORDS or is_false_start else usual)
    return costs


def _is_in_aside(plain: list[str], at: int) -> bool:
    return any(
        plain[start : start + len(aside)] == aside
        for aside in _ASIDES
        for start in range(max(0, at - len(aside) + 1), at + 1)
    )


def _is_repeated(plain: list[str], at: int) -> bool:
    """Whether it is in a phrase that is at once said again, as in "I don't, I don't think"."""
    return any(
        plain[start : start + length] == plain[start + length : start + 2 * length]
        for length in range(1, 5)
        for start in range(max(0, at - length + 1), at + 1)
    )


def _swapping_cost(quoted: _Token, said: _Token) -> float:
    if quoted.quantity and said.quantity:
        pairs = [(own, other) for own in quoted.quantity.readings for other in said.quantity.readings]
        is_exact = any(math.isclose(own.value, other.value) for own, other in pairs)
        return 0 if is_exact and quoted.quantity.states(said.quantity) else _NEVER
    if quoted.plain == said.plain:
        return 0
    if quoted.is_fixed or said.is_fixed:
        return _NEVER
    if quoted.plain in FUNCTION_WORDS and said.plain in FUNCTION_WORDS:
        return _MISHEARD
    if likeness(quoted.plain, said.plain) < 0.6:
        return _REPLACED
    return _NEVER if are_opposites(quoted.plain, said.plain) else _MISHEARD


def _splitting_cost(whole: _Token, first: _Token, second: _Token) -> float:
    """For one word heard as two, such as "open eye" for OpenAI."""
    joined = first.plain + second.plain
    if joined == whole.plain and not (first.quantity or second.quantity):
        return 0
    if whole.plain[0] != joined[0] or len(whole.plain) < 5 or whole.is_fixed or first.is_fixed or second.is_fixed:
        return _NEVER
    is_alike = whole.plain not in (first.plain, second.plain) and likeness(whole.plain, joined) >= 0.75
    return _MISHEARD if is_alike else _NEVER
