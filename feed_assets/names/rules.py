"""Names without a model: runs of capitals where the text has them, and known names where it doesn't."""

import re
from collections.abc import Iterator, Mapping

from feed_assets.names.mentions import Mention
from feed_assets.names.vocabulary import Vocabulary

LONGEST_NAME_WORDS = 5

_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ĮА-ЯІЇЄҐ]"
_WORD = rf"(?:(?:[A-Z]\.){{2,}}|(?:Mr|Mrs|Ms|Dr|St|Prof|[A-HJ-Z])\.(?= [A-Z])|[ei]?{_CAPITAL}\w*(?:[-&'’]\w+)*)"
_RUN = re.compile(rf"(?<![\w'’-]){_WORD}(?: (?:(?:of|de|van|von|del|bin) )?{_WORD})*")
_LOWER_WORD = re.compile(r"[^\W_]+(?:[-&][^\W_]+)*")
_CONTRACTION = re.compile(r"['’](?:s|m|ve|ll|d|re)$", re.IGNORECASE)
_NEVER = frozenset(
    [
        "i",
        "a",
        "an",
        "the",
        "and",
        "but",
        "or",
        "so",
        "if",
        "in",
        "on",
        "at",
        "to",
        "of",
        "for",
        "as",
        "by",
        "we",
        "he",
        "she",
        "it",
        "you",
        "they",
        "my",
        "our",
        "your",
        "his",
        "her",
        "this",
        "that",
        "these",
        "those",
        "there",
        "here",
        "what",
        "when",
        "where",
        "why",
        "how",
        "who",
        "which",
        "is",
        "are",
        "was",
        "were",
        "do",
        "does",
        "did",
        "not",
        "no",
        "yes",
        "yeah",
        "yep",
        "yup",
        "ok",
        "okay",
        "oh",
        "ooh",
        "ah",
        "uh",
        "um",
        "hmm",
        "mm",
        "huh",
        "hey",
        "hi",
        "hello",
        "bye",
        "wow",
        "well",
        "now",
        "then",
        "thanks",
        "thank",
        "please",
        "like",
        "just",
        "because",
        "alright",
        "anyway",
        "gonna",
        "wanna",
        "gotta",
        "cause",
        "kinda",
        "nope",
        "whoa",
        "gosh",
        "god",
        "music",
        "applause",
        "laughter",
        "audience",
        "speaker",
        "tv",
        "mr",
        "mrs",
        "ms",
        "dr",
        "sir",
        "mom",
        "dad",
        "am",
        "pm",
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ]
)
# "American" and "Chinese" describe; "Americans" names.
_ADJECTIVE = re.compile(
    r"(?:[a-z]{2}[^r]ian|ican|ean|[a-z]{3}ese|[a-z]{2}ish|^French|^German|^Greek|^Dutch|^Latin|ern)$"
)
_TITLES = frozenset(
    ["mr", "mrs", "ms", "dr", "prof", "professor", "president", "senator", "sir", "madam", "governor", "judge", "mayor"]
)
_ORGANIZATION_WORDS = frozenset(
    [
        "university",
        "institute",
        "inc",
        "corp",
        "corporation",
        "company",
        "college",
        "school",
        "foundation",
        "association",
        "committee",
        "council",
        "department",
        "agency",
        "bank",
        "group",
        "labs",
        "lab",
        "society",
        "party",
        "union",
        "nations",
        "senate",
        "congress",
        "ministry",
        "court",
        "journal",
        "times",
        "news",
        "press",
        "center",
        "centre",
        "commission",
        "organization",
        "government",
        "house",
    ]
)
_PLACE_WORDS = frozenset(
    [
        "city",
        "county",
        "street",
        "river",
        "island",
        "islands",
        "lake",
        "mount",
        "valley",
        "ocean",
        "sea",
        "states",
        "kingdom",
        "republic",
        "bay",
        "park",
    ]
)
_PLACE_LEAD = re.compile(r"\b(?:in|from|near|across|throughout|visit(?:ed)?) $")
_PERSON_LEAD = re.compile(r"(?:name is|named|I'm|thanks?(?: you)?,?|friend|guest|by|with) $", re.IGNORECASE)
_PERSON_TRAIL = re.compile(r" (?:said|says|wrote|told|thinks|asked|who)\b")
_PRODUCT_LEAD = re.compile(r"\b(?:use|using|used|install|app|tool|open) $")


def capitalized_names(text: str, vocabulary: Vocabulary, is_cased: bool) -> Iterator[Mention]:
    """`is_cased` says that capitals can be trusted. In automatic captions and titles, many mean nothing."""
    lower_words = set(text.split())
    runs = [(run, _starts_sentence(text, run.start())) for run in _RUN.finditer(text)]
    inside_sentences = {word for run, is_first in runs for word in run[0].split()[is_first:]} if is_cased else set()

    def is_name_word(word: str) -> bool:
        bare = _CONTRACTION.sub("", word)
        lower = bare.lower()
        if lower in vocabulary.proper or not bare[1:].islower() or bare in inside_sentences:
            return ("n't" not in lower.replace("’", "'") and lower not in lower_words) or bare.isupper()
        return lower not in vocabulary.common and lower not in lower_words and not lower.endswith(("ly", "ing"))

    for run, is_first in runs:
        words, offset = run[0].split(), run.start()
        if is_first and not is_name_word(words[0]) and not (len(words) > 1 and _leads_name(words[0])):
            offset += len(words.pop(0)) + 1
        while words and (_is_filler(words[0]) or words[0].islower()) and not (len(words) > 1 and _leads_name(words[0])):
            offset += len(words.pop(0)) + 1
        while words and (_is_filler(words[-1]) or words[-1].islower()):
            words.pop()
        name = _CONTRACTION.sub("", " ".join(words))
        if len(name) < 2 or len(words) > LONGEST_NAME_WORDS + 2 or (len(words) == 1 and _ADJECTIVE.search(name)):
            continue
        if is_cased or any(map(is_name_word, words)):
            yield Mention(offset, name, name, _kind(text, offset, name, vocabulary), "rules")


def known_names(text: str, learned: Mapping[str, tuple[str, str]], vocabulary: Vocabulary) -> Iterator[Mention]:
    """Names in lower-case text. `learned` gives the spelling and kind of each, by its lower-case form."""
    openers = {key.partition(" ")[0] for key in learned} | vocabulary.proper.keys() | vocabulary.mostly_proper
    tokens = list(_LOWER_WORD.finditer(text))
    next_free = 0
    for first in [place for place, token in enumerate(tokens) if token[0] in openers]:
        if first < next_free:
            continue
        start, ahead = tokens[first].start(), tokens[first : first + LONGEST_NAME_WORDS]
        surfaces = [text[start : token.end()] for token in ahead]
        if surface := next((s for s in reversed(surfaces) if s.lower() in learned), None):
            yield Mention(start, surface, *learned[surface.lower()], "learned")
        elif name := _proper_run(surfaces, vocabulary):
            surface = text[start : start + len(name)]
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
        is_unknown = bool(words) and word.isalpha() and len(word) > 3 and word not in vocabulary.common
        is_known = word in vocabulary.proper or word in vocabulary.mostly_proper
        if word in _NEVER or not (is_known or is_unknown) or (words and surface[-len(word) - 1] != " "):
            break
        words.append(vocabulary.proper.get(word, word.capitalize()))
    if len(words) == 1 and (len(words[0]) < 4 or surfaces[0] not in vocabulary.proper or _ADJECTIVE.search(words[0])):
        return None
    return " ".join(words) or None


def _starts_sentence(text: str, offset: int) -> bool:
    before = text[max(0, offset - 4) : offset].rstrip(" ")
    return not before or before[-1] in '.?!:\n"“>-–—[]()♪…|'


def _is_filler(word: str) -> bool:
    lower = _CONTRACTION.sub("", word).lower().rstrip(".")
    return (lower in _NEVER and word not in ("US", "IT", "WHO")) or lower.endswith(("n't", "n’t"))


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
    if name.isupper():
        return "organization"
    if re.search(r"\d|[a-z][A-Z]", name.replace("Mc", "")) or _PRODUCT_LEAD.search(before):
        return "product"
    is_full_name = len(words) == 2 and not vocabulary.common.intersection(words)
    if is_full_name or _PERSON_LEAD.search(before) or _PERSON_TRAIL.match(text, offset + len(name)):
        return "person"
    return "concept"
