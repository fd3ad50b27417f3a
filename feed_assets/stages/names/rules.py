"""Names without a model: runs of capitals where the text has them, and known names where it doesn't."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, compress, count

from feed_assets.stages.names.mentions import Mention
from feed_assets.stages.names.vocabulary import Vocabulary

LONGEST_NAME_WORDS = 5

_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ĮА-ЯІЇЄҐ]"
_WORD = rf"(?:(?:[A-Z]\.){{2,}}|(?:Mr|Mrs|Ms|Dr|St|Prof|[A-HJ-Z])\.(?= [A-Z])|[ei]?{_CAPITAL}\w*(?:[-&'’]\w+)*)"
_RUN = re.compile(rf"(?=[ei]?{_CAPITAL})(?<![\w'’-]){_WORD}(?: (?:(?:of|de|van|von|del|bin) )?{_WORD})*")
_LOWER_WORD = re.compile(r"[^\W_]+(?:[-&][^\W_]+)*")
_CONTRACTION = re.compile(r"['’](?:s|m|ve|ll|d|re)$", re.IGNORECASE)
_PRONOUNS = frozenset({"I", "I'm", "I'll", "I've", "I'd"})
_NEVER = frozenset(
    """i a an the and but or so if in on at to of for as by we he she it you they my our your his her this that
    these those there here what when where why how who which is are was were do does did not no yes yeah yep
    yup ok okay oh ooh ah uh um hmm mm huh hey hi hello bye wow well now then thanks thank please like just
    because alright anyway gonna wanna gotta cause kinda nope whoa gosh god music applause laughter audience
    oops speaker anyways mhm yay aka maybe inaudible ceo cto dna gdp pdf usb url faq diy phd cpu gpu tv mr mrs ms
    dr sir mom dad am pm monday tuesday wednesday thursday friday saturday sunday january february march
    april may june july august september october november december""".split()
)
# "American" and "Islamic" describe, and "Thankfully" only starts sentences; "Americans" names.
_DESCRIBING = re.compile(
    r"(?:[a-z]{2}[^r]ian|[iy]can|[ey]an|[a-z]{3}(?:ese|ic|ical|onal|ly)|[a-z]{2}ish|[a-z]{3}ern|-[a-z]+"
    r"|^(?:French|German|Greek|Dutch|Latin))$"
)
# Symbols read off a blackboard, such as X1.
_SYMBOLS = re.compile(r"(?:[A-Z][0-9.]{0,2}(?: |$))+")
_TITLES = frozenset("""mr mrs ms dr prof professor president senator sir madam governor judge mayor""".split())
_ORGANIZATION_WORDS = frozenset(
    """university institute inc corp corporation company college school foundation association committee
    council department agency bank group labs lab society party union nations senate congress ministry court
    journal times news press center centre commission organization government house""".split()
)
_PLACE_WORDS = frozenset(
    """city county street river island islands lake mount valley ocean sea states kingdom republic bay park""".split()
)
_PLACE_LEAD = re.compile(r"\b(?:in|near|across|throughout|visit(?:ed)?) $")
_ORGANIZATION_LEAD = re.compile(r"\b(?:at|joined|founded) $")
_PERSON_LEAD = re.compile(r"(?:name is|named|I'm|thanks?(?: you)?,?|friend|guest|by|with) $", re.IGNORECASE)
_PERSON_TRAIL = re.compile(r" (?:said|says|wrote|told|thinks|asked|who)\b")
_PRODUCT_LEAD = re.compile(r"\b(?:use|using|used|install|app|tool|open) $")


def capitalized_names(text: str, vocabulary: Vocabulary, is_cased: bool) -> Iterator[Mention]:
    """`is_cased` says that capitals can be trusted. In automatic captions and titles, many mean nothing."""
    lower_words = {word.strip(".,?!;:") for word in set(text.split())}
    runs = [(run, _starts_sentence(text, run.start())) for run in _RUN.finditer(text) if run[0] not in _PRONOUNS]
    inside_sentences = {word for run, is_first in runs for word in run[0].split()[is_first:]} if is_cased else set()

    def is_name_word(word: str) -> bool:
        """Whether its capital is more than the start of a sentence, or chance."""
        bare = _CONTRACTION.sub("", word)
        lower = bare.lower()
        if bare.isupper():
            return len(bare) > 2 and lower not in vocabulary.common if not is_cased else True
        if lower in lower_words:
            return False
        if lower in vocabulary.proper or not bare[1:].islower() or bare in inside_sentences:
            return True
        return lower not in vocabulary.common and not lower.endswith(("ly", "ing"))

    for run, is_first in runs:
        offset, words = _trimmed(run, drops_first=is_first and not is_name_word(run[0].split()[0]))
        name = _CONTRACTION.sub("", " ".join(words))
        if len(words) > LONGEST_NAME_WORDS + 2 or len(name) < 2 or _SYMBOLS.fullmatch(name):
            continue
        if len(words) == 1 and _is_plain_word(name, lower_words, vocabulary):
            continue
        if is_cased or any(map(is_name_word, words)):
            yield Mention(offset, name, name, _kind(text, offset, name, vocabulary), "rules")


def _trimmed(run: re.Match[str], drops_first: bool) -> tuple[int, list[str]]:
    """A run without the words at its ends that are no part of a name, and where it then starts."""
    words, offset = run[0].split(), run.start()
    while words and (drops_first or _is_filler(words[0])) and not (len(words) > 1 and _leads_name(words[0])):
        offset += len(words.pop(0)) + 1
        drops_first = False
    while words and _is_filler(words[-1]):
        words.pop()
    return offset, words


def _is_plain_word(word: str, lower_words: set[str], vocabulary: Vocabulary) -> bool:
    lower = word.lower()
    if word.isupper():  # A speaker's label or a shout, unless it is short enough for an acronym.
        return len(word) > 4 and (lower in vocabulary.common or lower in vocabulary.mostly_proper)
    return bool(_DESCRIBING.search(word)) or (lower in lower_words and lower in vocabulary.common)


def known_names(text: str, learned: Mapping[str, tuple[str, str]], vocabulary: Vocabulary) -> Iterator[Mention]:
    """Names in lower-case text. `learned` gives the spelling and kind of each, by its lower-case form."""
    openers = {key.partition(" ")[0] for key in learned} | vocabulary.proper.keys() | vocabulary.mostly_proper
    tokens = text.split(" ")
    opening = {token for token in set(tokens) if (word := _LOWER_WORD.match(token)) and word[0] in openers}
    letters_before = list(accumulate(map(len, tokens), initial=0))
    next_free = 0
    for first in compress(count(), map(opening.__contains__, tokens)):
        if first < next_free:
            continue
        start = letters_before[first] + first
        ahead = " ".join(tokens[first : first + LONGEST_NAME_WORDS])
        surfaces = [ahead[: word.end()] for word in _LOWER_WORD.finditer(ahead)]
        if surface := next((s for s in reversed(surfaces) if s.lower() in learned), None):
            yield Mention(start, surface, *learned[surface.lower()], "learned")
        elif name := _proper_run(surfaces, vocabulary):
            surface = ahead[: len(name)]
            yield Mention(start, surface, name, _kind(text, start, name, vocabulary), "vocabulary")
        next_free = first + surface.count(" ") + 1 if surface else next_free


def is_distinctive(name: str, vocabulary: Vocabulary) -> bool:
    """Whether it is safe to look for in lower case, as "Kubernetes" is and "Apple" or "US" is not."""
    lower = name.lower()
    return " " in name or (len(name) > 2 and lower not in vocabulary.common and lower not in vocabulary.mostly_proper)


def _proper_run(surfaces: list[str], vocabulary: Vocabulary) -> str | None:
    words: list[str] = []
    for surface in surfaces:
        word = surface[len(" ".join(words)) + bool(words) :]
        # An unlisted word after a first name is taken for a surname.
        is_unknown = len(words) == 1 and surfaces[0] in vocabulary.proper and word not in vocabulary.common
        is_unknown &= word.isalpha() and len(word) > 3 and not _DESCRIBING.search(word)
        is_known = word in vocabulary.proper or word in vocabulary.mostly_proper
        if (
            word in _NEVER
            or word.capitalize() in words
            or not (is_known or is_unknown)
            or (words and surface[-len(word) - 1] != " ")
        ):
            break
        words.append(vocabulary.proper.get(word, word.capitalize()))
    if len(words) == 1 and (len(words[0]) < 4 or surfaces[0] not in vocabulary.proper or _DESCRIBING.search(words[0])):
        return None
    return " ".join(words) or None


def _starts_sentence(text: str, offset: int) -> bool:
    before = text[max(0, offset - 4) : offset].rstrip(" ")
    return not before or before[-1] in '.?!:\n"“>-–—[]()♪…|'


def _is_filler(word: str) -> bool:
    lower = _CONTRACTION.sub("", word).lower().rstrip(".")
    return (lower in _NEVER and word not in ("US", "IT", "WHO")) or lower.endswith(("n't", "n’t")) or word.islower()


def _leads_name(word: str) -> bool:
    return word.lower().rstrip(".") in _TITLES or word in ("New", "North", "South", "East", "West", "United")


def _kind(text: str, offset: int, name: str, vocabulary: Vocabulary) -> str:
    words = name.lower().replace(".", "").split()
    before = text[max(0, offset - 16) : offset]
    if words[0] in _TITLES:
        return "person"
    if _ORGANIZATION_WORDS.intersection(words):
        return "organization"
    if words[-1] in _PLACE_WORDS or (words[-1] in vocabulary.proper and _PLACE_LEAD.search(before)):
        return "place"
    if name.isupper() or _ORGANIZATION_LEAD.search(before):
        return "organization"
    if re.search(r"\d|[a-z][A-Z]", name.replace("Mc", "")) or _PRODUCT_LEAD.search(before):
        return "product"
    is_full_name = len(words) == 2 and not vocabulary.common.intersection(words)
    if is_full_name or _PERSON_LEAD.search(before) or _PERSON_TRAIL.match(text, offset + len(name)):
        return "person"
    return "concept"
