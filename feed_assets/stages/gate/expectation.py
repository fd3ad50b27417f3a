"""Whether an `expect` text names a subject. Titles can't be held against a name, or against a person."""

import re

from feed_assets.stages.evidence.words import FUNCTION_WORDS, plain_words

_FILLERS = frozenset(
    "channel channels content episodes main official own podcast s show uploads video videos youtube".split()
)
_PERSON = re.compile(
    r"\b(he|she|his|her|who|dr|prof|host(ed)?|present(er|ed)|run by|guy|girl|lady|man|woman|couple|person|youtuber"
    r"|creator|(co-?)?founder|ceo|author|professor|teacher|lecturer|instructor|educator|student|engineer|developer"
    r"|programmer|researcher|doctor|lawyer|coach|chef|expert|investor|entrepreneur|designer|writer|former|retired"
    r"|\w{2,}(?:ogist|icist|emist|entist|omist|alist|tician|sician|orian|edian))\b",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"\b(about|on|cover(s|ing)|explain(s|ing)|teach(es|ing)|lectures|tutorials|lessons|courses|reviews|talks|news"
    r"|interviews|explainers|demos|recipes|protocols|research)\b",
    re.IGNORECASE,
)


def is_only_the_name(expect: str, *names: str | None) -> bool:
    """Nothing is left without the channel's own name and handle, however they are spaced."""
    words = [word for word in plain_words(expect) if word not in _FILLERS and word not in FUNCTION_WORDS]
    spellings = ["".join(plain_words(name)) for name in names if name]
    own_words = {word for name in names if name for word in plain_words(name)}.union(spellings)
    return all(word in own_words or word.removesuffix("s") in own_words for word in words) or (
        "".join(words) in spellings
    )


def describes_a_person(expect: str) -> bool:
    is_a_name = re.fullmatch(r"([A-Z][\w.'’-]+ ){1,2}[A-Z][\w.'’-]+", expect.strip())
    return bool(is_a_name or _PERSON.search(expect)) and not _SUBJECT.search(expect)
