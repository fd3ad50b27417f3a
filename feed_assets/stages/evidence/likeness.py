"""Whether one word could be a mishearing of another."""

from functools import lru_cache

from jellyfish import metaphone

_NEGATING = ("un", "in", "im", "il", "ir", "dis", "non", "anti", "a", "de", "mis")
_OPPOSED = [("in", "de"), ("in", "ex"), ("im", "ex"), ("over", "under"), ("up", "down"), ("max", "min"), ("a", "de")]
_OPPOSED += [("hyper", "hypo"), ("micro", "macro"), ("pre", "post"), ("in", "out"), ("en", "dis"), ("ac", "de")]


def spelling_likeness(one: str, other: str) -> float:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(one, other)


@lru_cache(maxsize=65536)
def likeness(one: str, other: str) -> float:
    """From 0 to 1, by spelling and by sound."""
    by_letters = spelling_likeness(one, other)
    sounds = sound_of(one), sound_of(other)
    if by_letters < 0.4 or not all(sounds):
        return by_letters
    return max(by_letters, (by_letters + 2 * spelling_likeness(*sounds)) / 3)


@lru_cache(maxsize=65536)
def sound_of(word: str) -> str:
    """Empty for a word that isn't in Latin letters. Voiced and unvoiced sounds, easily misheard, count as one."""
    return metaphone(word).translate(str.maketrans("BJ0EIOU", "PKTAAAA")) if word.isascii() else ""


def are_opposites(one: str, other: str) -> bool:
    """By form alone, as with likely and unlikely, or increase and decrease."""
    for first, second in ((one, other), (other, one)):
        if len(first) > 3 and any(second == prefix + first for prefix in _NEGATING):
            return True
        if first.endswith("ful") and second == first.removesuffix("ful") + "less":
            return True
        for prefix, opposed in _OPPOSED:
            if first.startswith(prefix) and second == opposed + first.removeprefix(prefix):
                return True
    return False
