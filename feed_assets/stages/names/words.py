"""The few closed classes of words that the rules know."""

import re

# Words that may have a capital, but are never part of a name at its start or its end.
_FILLERS = frozenset(
    """i a an the and but or so if in on at to of for as by we he she it you they my our your his her this that
    these those there here what when where why how who which is are was were do does did not no yes yeah yep
    yup ok okay oh ooh ah uh um huh hey hi hello bye wow well now then thanks thank please like just
    because alright anyway gonna wanna gotta cause kinda nope whoa gosh god music applause laughter audience
    oops anyways yay aka maybe inaudible crosstalk sir mom dad am pm let monday tuesday wednesday thursday
    friday saturday sunday mondays fridays saturdays sundays""".split()
)
# They often have a capital, but only because they open a sentence.
COMMANDS = frozenset("click select choose press check watch join enter add download".split())
MONTHS = frozenset("january february march april may june july august september october november december".split())
TITLES = frozenset(
    """mr mrs ms dr prof professor president vice senator madam governor judge mayor congressman congresswoman
    speaker secretary minister chairman chair""".split()
)
ORGANIZATION_WORDS = frozenset(
    """university institute inc corp corporation company college school foundation association committee
    council department agency bank group labs lab society party union nations senate congress ministry court
    journal times news press center centre commission organization government house""".split()
)
PLACE_WORDS = frozenset(
    "city county street river island islands lake mount valley ocean sea states kingdom republic bay park".split()
)
CONTRACTION = re.compile(r"['’](?:s|m|ve|ll|d|re)$", re.IGNORECASE)
_HUM = re.compile(r"(?:[hm]{2,}|uh)(?:-(?:[hm]{2,}|huh|uh|oh))?")
_ACRONYM = re.compile(r"[A-Z][A-Z0-9&]{1,5}s?|[A-Z][a-z]{1,2}[A-Z]")


def is_filler(word: str) -> bool:
    lower = CONTRACTION.sub("", word).lower().rstrip(".")
    if _HUM.fullmatch(lower):
        return True
    return (lower in _FILLERS and word != "WHO") or lower.endswith(("n't", "n’t"))


def is_title(word: str) -> bool:
    return word.lower().rstrip(".") in TITLES


def is_acronym(name: str) -> bool:
    return bool(_ACRONYM.fullmatch(name.replace(".", "")))
