"""Which of a topic's claims a drafted edit states, and which it turns round."""

import re
from collections.abc import Sequence

from feed_assets.core.values import Row
from feed_assets.stages.evidence.likeness import are_opposites
from feed_assets.stages.evidence.words import FUNCTION_WORDS, NEGATIONS, plain_words

_STOP_WORDS = FUNCTION_WORDS | {"more", "some", "such", "over", "after", "before"}
# A text states a claim if it has all its numbers and this share of its telling words.
_STATED_SHARE = 0.8
# A sentence with this share of them is about the same thing.
_SAME_SUBJECT_SHARE = 0.6
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
# These are about a claim's standing, or add to it, and deny nothing.
_NO_DENIAL = re.compile(
    r"(?:\bnot|n['’]t|\bwithout|\bno)\s+(?:(?:yet|been|be|independent\w*)\s+)*(?:verif|confirm|check|corroborat)\w*"
    r"|\bnot (?:only|just)\b",
    re.IGNORECASE,
)
_DENYING = NEGATIONS | set("fail fails failed denies denied false untrue lack lacks lacked unable".split())
# How far before its first telling word a denial of a claim can stand, as in "it is not true that".
_LEAD_WORDS = 4
_UP = frozenset("rise rises rose risen grew grown grows increased increases raised gained higher doubled".split())
_DOWN = frozenset("fall falls fell fallen shrank dropped declined decreased decreases reduced cut lost lower".split())


def completeness(text: str, claims: Sequence[Row]) -> float:
    """The share of the claims that the text states."""
    written = set(plain_words(text))
    stated = [row for row in claims if _is_among(row["claim"], written) and not _is_reversed(row["claim"], text)]
    return len(stated) / len(claims)


def reversed_claims(text: str, claims: Sequence[Row]) -> list[str]:
    return [row["claim"] for row in claims if _is_reversed(row["claim"], text)]


def _is_among(claim: str, written: set[str]) -> bool:
    telling = _telling(plain_words(claim))
    numbers = {word for word in telling if word[-1].isdigit()}
    return numbers <= written and len((telling - numbers) & written) >= _STATED_SHARE * len(telling - numbers)


def _is_reversed(claim: str, text: str) -> bool:
    """Whether the sentences that are most like the claim all deny it, or swap a word for its opposite."""
    claimed = _words(claim)
    telling = _telling(claimed)
    sentences = [_words(sentence) for sentence in _SENTENCE_END.split(text)]
    most_shared = max(len(telling.intersection(sentence)) for sentence in sentences)
    if not telling or most_shared < _SAME_SUBJECT_SHARE * len(telling):
        return False
    closest = [sentence for sentence in sentences if len(telling.intersection(sentence)) == most_shared]
    return all(_disagree(claimed, sentence, telling) for sentence in closest)


def _disagree(claimed: list[str], sentence: list[str], telling: set[str]) -> bool:
    places = [place for place, word in enumerate(sentence) if word in telling]
    stated = sentence[max(0, places[0] - _LEAD_WORDS) : places[-1] + 1]
    dropped, added = set(claimed).difference(sentence), set(sentence).difference(claimed)
    has_opposite = any(_are_opposed(one, other) for one in dropped for other in added)
    is_denial_changed = _DENYING.isdisjoint(claimed) != _DENYING.isdisjoint(stated)
    # "Not likely" and "unlikely" agree.
    return is_denial_changed != has_opposite


def _are_opposed(one: str, other: str) -> bool:
    return (one in _UP and other in _DOWN) or (one in _DOWN and other in _UP) or are_opposites(one, other)


def _words(text: str) -> list[str]:
    return plain_words(_NO_DENIAL.sub(" ", text))


def _telling(words: list[str]) -> set[str]:
    return {word for word in words if word[-1].isdigit() or len(word) >= 4} - _STOP_WORDS - _DENYING
