"""The names that a model's statement uses, as its capitals show them."""

import re

from feed_assets.services.vocabulary import load_vocabulary
from feed_assets.stages.evidence.words import FUNCTION_WORDS, plain_words

_NAME_WORD = re.compile(r"(?:[A-Z]\.){2,}|[^\W\d_]+")
# Capitalized words with the small ones that may join them, as in Food and Drug Administration.
LONG_NAME = re.compile(r"\b[A-Z][\w.-]*(?: (?:(?:of|for|and|on|the|&) )*[A-Z][\w.-]*){2,}")
_BRACKETED_ACRONYM = re.compile(r" \(([A-Z]{2,})\)")
# What writers put in a name and speakers leave out: a country before an institution, a university before its campus,
# and a middle initial.
_UNSPOKEN = re.compile(
    r"\b(?:U\.S\.|US) (?=[A-Z])|\bUniversity of [A-Z]\w+(?:,| at) (?=[A-Z]\w+(?: [A-Z]\w+)?(?:[,.)]|$))"
    r"|(?<=[a-z] )[A-Z]\. (?=[A-Z][a-z])"
)
# SMBs are a kind of thing, and the II of "Type II" is a number.
_NO_NAME = re.compile(r"[A-Z]{2,}s|[IVX]{2,4}")
# The word list lacks most words of a trade, but their endings and prefixes give them away.
_LEARNED_WORD = re.compile(
    r"\w{3,}(?:[ts]ion|ment|ness|it(?:y|ie)|ism|ist|[ae]nce|olog(?:y|ie)|[iu]al|ical|ous|ive|ing|ized?|izer|[eoy]si)s?"
    r"|(?:poly|micro|macro|hydro|photo|electro|neuro|thermo|cardio|inter|intra|anti|bio|geo|exo)\w{6,}"
)


def names_in(statement: str) -> list[str]:
    """Runs of capitalized words. A sentence's first word counts only if it isn't an ordinary one."""
    statement = _BRACKETED_ACRONYM.sub(_unless_spelled_out, statement)
    statement = _UNSPOKEN.sub("", statement)
    spans: list[tuple[int, int]] = []
    for word in _NAME_WORD.finditer(statement):
        before = statement[: word.start()]
        if word[0] == word[0].lower() or len(word[0]) == 1 or before[-1:].isdigit() or _NO_NAME.fullmatch(word[0]):
            continue
        if re.search(r"(^|[.?!:] |[\"“])\W*$", before) and _needs_no_capital(word[0]):
            continue
        if spans and statement[spans[-1][1] : word.start()] in (" ", "-"):
            spans[-1] = (spans[-1][0], word.end())
        else:
            spans.append(word.span())
    return [statement[start:end] for start, end in spans if not _is_purpose(statement, start, end)]


def _is_purpose(statement: str, start: int, end: int) -> bool:
    """Speakers leave off the end of "Joint Center for Housing Studies" and "New England Journal of Medicine"."""
    follows_name = re.search(r"\b[A-Z]\w+ [A-Z]\w+ (for|of) $", statement[:start])
    words = plain_words(statement[start:end])
    if not follows_name or (follows_name[1] == "for" and len(words) == 1):
        return False
    return all(map(load_vocabulary().is_familiar, words))


def initials_of(words: list[str]) -> list[str]:
    """Without the small words, as in FDA, and with them, as in DOE."""
    return ["".join(word[0] for word in words if word not in FUNCTION_WORDS), "".join(word[0] for word in words)]


def _unless_spelled_out(bracketed: re.Match[str]) -> str:
    """In "net revenue retention (NRR)", the brackets name nothing new."""
    before = plain_words(bracketed.string[: bracketed.start()])
    is_spelled_out = any(initials.endswith(bracketed[1].lower()) for initials in initials_of(before))
    return "" if is_spelled_out else bracketed[0]


def _needs_no_capital(word: str) -> bool:
    vocabulary, lower = load_vocabulary(), word.lower()
    if word[1:] != lower[1:]:
        return False
    return vocabulary.is_ordinary(lower) or (not vocabulary.is_listed(lower) and bool(_LEARNED_WORD.fullmatch(lower)))
