"""From the evidence about a possible name: whether it is one, and of what kind."""

import math
import re
from collections.abc import Mapping

from feed_assets.core.name_kinds import NAME_KINDS
from feed_assets.services.vocabulary import Vocabulary
from feed_assets.stages.names.evidence import Evidence
from feed_assets.stages.names.words import MONTHS, ORGANIZATION_WORDS, PLACE_WORDS, is_acronym, is_title

Likeness = Mapping[str, float]

_ADJECTIVE = re.compile(r"(?:an|ese|ish|ic|al|ern|ist|ch|i|ek|in|et)$")
_INITIAL = re.compile(r"[A-Z]\.")
_CLUE_WEIGHTS = {"person": 0.7, "organization": 1.0, "product": 0.7, "place": 0.25}
# Most people and places sound like one. What sounds like nothing in particular is mostly a brand or a title.
_HEAD_STARTS = {"person": -0.15, "organization": 0.0, "product": 0.1, "place": -0.2, "concept": -0.1}


def is_name(evidence: Evidence, likeness: Likeness, vocabulary: Vocabulary) -> bool:
    name, clues = evidence.name, evidence.clues
    words = name.lower().split()
    if clues["speaker"]:
        return True
    if words[0] in MONTHS and not any(map(str.isalpha, words[1:])):
        return clues["person"] > clues["place"] and clues["person"] * 4 > clues["mention"]
    if all(map(is_title, words)):
        # Addressed, or named by the office alone, it is one person.
        return len(words) > 1 or (len(name) > 4 and name.istitle() and clues["sure"] > max(1, clues["lower_case"]))
    if is_acronym(name):
        return _is_named_acronym(evidence, likeness, vocabulary)
    if len(words) > 1:
        return not _is_common_phrase(evidence, likeness, vocabulary)
    if _describes(name, likeness):
        return False
    if name[0].islower() and name[1].isdigit():
        return clues["product"] + clues["organization"] > 0 and clues["common_noun"] * 3 < clues["mention"]
    if vocabulary.is_ordinary(words[0]) and clues["sure"]:
        return _is_word_as_name(evidence, likeness, vocabulary)
    if clues["lower_case"] > 4 * clues["sure"]:
        return False
    if not clues["sure"] and vocabulary.capital_odds(words[0]) < 2:
        # Never seen with a capital that means anything, so it is a guess. Few names take an article.
        return (clues["common_noun"] + clues["definite"]) * 4 <= clues["mention"]
    return True


def kind_of(evidence: Evidence, likeness: Likeness, vocabulary: Vocabulary) -> str:
    name, clues = evidence.name, evidence.clues
    words = name.lower().split()
    if clues["speaker"] or is_title(words[0]):
        return "person"
    head = words[words.index("of") - 1] if "of" in words else words[-1]
    if head in ORGANIZATION_WORDS or words[0] == "university":
        return "organization"
    if head in PLACE_WORDS and len(words) > 1:
        return "place"
    scores = {kind: likeness[kind] + _HEAD_STARTS[kind] for kind in NAME_KINDS}
    # The more often a name is said, the more the words around it count against the sound of it.
    for kind, weight in _CLUE_WEIGHTS.items():
        scores[kind] += weight * clues[kind] / (clues["mention"] + 2) * math.log2(2 + clues["mention"])
    if re.search(r"\d|[a-z][A-Z]|\.[a-z]", name.replace("Mc", "")):
        scores["product"] += 0.4
    if all(map(vocabulary.is_ordinary, words)) and likeness["person"] < 0.6:
        scores["person"] -= 0.3 if likeness["person"] > 0.3 else 0.8
    return max(scores, key=lambda kind: scores[kind])


def is_distinctive(key: str, vocabulary: Vocabulary) -> bool:
    """Whether it is safe to look for in lower case, as "kubernetes" is and "apple" or "us" is not."""
    if " " in key:
        return not all(map(vocabulary.is_everyday, key.split()))
    return len(key) > 2 and not vocabulary.is_ordinary(key) and not vocabulary.is_familiar(key)


def _is_word_as_name(evidence: Evidence, likeness: Likeness, vocabulary: Vocabulary) -> bool:
    """An ordinary word is a name where people keep giving it a capital, and no article."""
    clues = evidence.clues
    if evidence.name.isupper() or clues["sure"] * 4 <= clues["lower_case"] or clues["sure"] * 2 < clues["mention"]:
        return False
    if vocabulary.capital_odds(evidence.name.lower()) > 0 and not is_title(evidence.name.removesuffix("s")):
        return clues["sure"] > clues["lower_case"] and likeness["term"] < 0.5
    if (clues["common_noun"] + clues["definite"]) * 2 >= clues["mention"]:
        return False
    is_introduced = clues["organization"] + clues["product"] + clues["person"] > 0
    return clues["sure"] > 1 or (is_introduced and not clues["lower_case"])


def _is_named_acronym(evidence: Evidence, likeness: Likeness, vocabulary: Vocabulary) -> bool:
    """Most acronyms stand for common nouns. One is a name if it sounds like one, or is used like one."""
    name, clues = evidence.name, evidence.clues
    as_name = max(likeness["organization"], likeness["place"], likeness["concept"])
    if name.endswith("s") or (len(name) > 3 and vocabulary.is_everyday(name.lower())):
        return False
    as_term = max(likeness["term"], likeness["word"])
    if as_name > max(0.45, as_term + 0.25):
        return True
    if clues["common_noun"] * 5 > clues["mention"]:
        return False
    used_as_name = (1.5 * clues["organization"] + 0.3 * clues["definite"]) / (clues["mention"] + 1)
    # The jargon of most trades has three letters or fewer.
    is_long = len(name) > 3 and name.isalpha() and name.isupper()
    return as_name + used_as_name + (0.3 if is_long else 0) > max(as_term, 0.3) + 0.05


def _is_common_phrase(evidence: Evidence, likeness: Likeness, vocabulary: Vocabulary) -> bool:
    """Such as a job's title, which some transcribers give capitals."""
    clues = evidence.clues
    if clues["lower_case"] > 2 * clues["sure"] > 0:
        return True
    words = evidence.name.split()
    # "The Danish Government" is a government that is Danish.
    is_generic = vocabulary.is_everyday(words[-1].lower()) and vocabulary.capital_odds(words[-1].lower()) < -1.5
    if len(words) == 2 and is_generic and likeness["adjective"] > 0.25:
        return True
    if is_title(words[-1].removesuffix("s")):
        return True
    if evidence.name.endswith(("ean", "ian", "can", "ese")) and likeness["adjective"] > max(0.3, likeness["person"]):
        return True
    if _INITIAL.fullmatch(words[0]) and vocabulary.is_ordinary(words[1].lower()):
        return True  # One sentence ends in a letter, and the next begins.
    if "of" in words and is_acronym(words[0]):
        return True
    is_plain = all(is_acronym(word) or vocabulary.is_ordinary(word.lower()) for word in words)
    return is_plain and likeness["term"] > max(0.5, *(likeness[kind] for kind in NAME_KINDS))


def _describes(word: str, likeness: Likeness) -> bool:
    """As "Brazilian" does, while "Brazilians" names."""
    as_name = max(likeness[kind] for kind in NAME_KINDS)
    if word.endswith(("ical", "atic", "istic")):
        return True
    return bool(_ADJECTIVE.search(word)) and likeness["adjective"] >= as_name
