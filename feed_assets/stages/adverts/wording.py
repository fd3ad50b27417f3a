"""Stretches of one transcript that are worded like a sponsor read.

A read opens by naming its sponsor, keeps saying that name, and closes with an address or an offer. One with no such
opening is found from its close, and is sure only if it makes an offer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from feed_assets.stages.transcripts.sentences import sentence_at, sentence_starts
from feed_assets.stages.transcripts.timeline import Timeline

# In characters. People say about 15 a second.
LONGEST_READ = 2600
SHORTEST_UNANNOUNCED = 250
# The longest that a read goes without its sponsor's name, before and after it has given the address.
_GAP, _GAP_AFTER_ADDRESS = 900, 220
# How far an unannounced read may run before it first names its sponsor.
_LEAD_IN = 450
_LONGEST_PHRASE = 40

_SHOW = r"(?:episode|video|podcast|show|program(?:me)?|segment|stream|message|week)"
_NAME = r"(?:our (?:good )?friends (?:over )?at |the (?:folks|people|team) at |the )?(?P<name>[^\W_][\w&'’-]*)"
_OPENINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_SHOW}(?: of(?: \S+){{1,4}})?(?:'s| is| was| has been)(?: \w+ly| also)? (?:brought to you|sponsored"
        rf"|presented|supported|made possible|powered)(?: today| in part)? by {_NAME}",
        rf"(?:we're|we are|is|also) (?:brought to you|sponsored today)(?: today| in part)? by {_NAME}",
        rf"(?:support for (?:\S+ ){{1,5}}|this message )comes from {_NAME}",
        rf"(?:(?:thanks|thank you|shout-? ?out)(?: again| so much)? to|thank|thanks,?) {_NAME}(?: \S+){{0,2}}"
        rf" for sponsoring(?! (?:my|his|her|their) (?!{_SHOW}|channel))",
        rf"(?:today's|this week's|this {_SHOW}'s|(?:from|thank|thanks to|about) our(?: next| first)?) sponsor"
        rf"(?:,|:| is| today,?)? {_NAME}",
        rf"sponsor (?:of|for) (?:today's|this) {_SHOW}(?:,|:| is)? {_NAME}",
        rf"{_NAME},? (?:one of )?our (?:\S+ ){{0,3}}sponsors?\b",
        r"(?:word|message|hear) from (?:our|today's) sponsors?\b(?P<name>)",
    )
]
_ADDRESS = re.compile(
    r"(?<![\w-])(?P<site>[a-z0-9-]{2,40})(?:\.| dot )(?:com|io|co|app|ai|dev|net|org|so|tv|fm|me|ly)\b"
)
# What comes just before an address that listeners are sent to, and before one in a story.
_SENDS_TO = re.compile(r"(?<!\bi )(?<!\bwe )(?<!\bto )\b(?:(?:go|head)(?: on)?(?: over)? to|visit) \Z")
_TELLS_OF = re.compile(r"\b(?:went(?: over)? to|visited|bought|registered|launched|built|sold) \Z")
_PATH = re.compile(r"/\w| ?slash \w")
_OFFER = re.compile(
    r"(?:promo|discount|coupon|offer|use|using|with|enter) (?:the |my |our )?code\b(?! to | in | that )"
    r"|(?:%| percent|\$\d[\d,]*| dollars) (?:off|discount|(?:in )?credit)|free trial"
    r"|(?:days|months?|weeks) (?:for )?free"
    r"|free for \S+ (?:days|months)|terms (?:and conditions )?apply|money-back|special offer|claim your"
)
_INVITATION = re.compile(
    r"link (?:is )?(?:in the description|(?:down )?below|in the show notes)"
    r"|(?:sign up|get started|try it) (?:today|now)"
)
# Looked for first, as they are much quicker to find than the patterns.
_OPENING_WORDS = re.compile(
    r"sponsor|brought to you|comes from|(?:presented|supported|possible|powered) (?:by|in part)"
)
_THIS = re.compile(r"\b(?:this|today's) \Z")
_ADDRESS_ENDING = re.compile(r"\.[a-z]{2,3}\b| dot ")
_NOT_NAMES = frozenset("a an the our my your you this that these and so but who which it is was of to for from".split())
_SITE_PREFIX = re.compile(r"^(?:get|try|with|use|go|join|drink|shop|hey|meet)(?=.{4})")


class Candidate(NamedTuple):
    start: int
    end: int
    sponsor: str
    # Whether its wording alone shows it to be an advert, and whether that wording marks its start.
    is_sure: bool
    is_announced: bool


@dataclass(frozen=True)
class _Sentences:
    timeline: Timeline
    # In lower case, at the same offsets.
    text: str
    starts: list[int]

    def __getitem__(self, number: int) -> str:
        return self.text[self.starts[number] : self.starts[number + 1]]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def ends_in(self, pattern: re.Pattern[str], number: int) -> bool:
        """Captions without punctuation may be cut in the middle of a phrase."""
        start, end = self.starts[number], self.starts[number + 1]
        return any(found.end() > start for found in pattern.finditer(self.text, max(0, start - _LONGEST_PHRASE), end))

    def is_guessed(self, offset: int) -> bool:
        """Whether a sentence is taken to start here only because the captions have no punctuation."""
        is_marked = not self.text[max(0, offset - 2) : offset].rstrip()[-1:].isalnum()
        return not is_marked and offset < len(self.text) and offset not in self.timeline.turn_offsets

    def speaker(self, number: int) -> str | None:
        return self.timeline.speaker_at(self.starts[number])

    def distance(self, earlier: int, later: int) -> int:
        return self.starts[later] - self.starts[earlier + 1]


def candidates(timeline: Timeline, own_names: set[str]) -> list[Candidate]:
    """`own_names` are words of the channel's name, as a channel's own address is no sponsor's."""
    text = timeline.text.replace("İ", "I").replace("’", "'").lower()
    openings, addresses = dict(_openings(text)), list(_addresses(text))
    if not openings and not addresses:
        return []
    sentences = _Sentences(timeline, text, sentence_starts(timeline))
    opened = {sentence_at(sentences.starts, offset): name for offset, name in sorted(openings.items())}
    found: list[Candidate] = []
    for offset in sorted(openings):
        first = sentence_at(sentences.starts, offset)
        if not found or sentences.starts[first] >= found[-1].end:
            name = opened[first]
            start = _start_of_opening(sentences, first, offset)
            end = _end_of_read(sentences, _last_sentence(sentences, first, name, opened), name)
            found.append(Candidate(start, max(end, offset + 1), name, True, True))
    for address in addresses:
        is_own = any(name in address["site"] for name in own_names)
        if not is_own and not any(read.start <= address.start() < read.end for read in found):
            earliest = max((read.end for read in found if read.end <= address.start()), default=0)
            if read := _unannounced(sentences, address, earliest, opened):
                found.append(read)
    return sorted(found)


def _openings(text: str) -> Iterator[tuple[int, str]]:
    for word in _OPENING_WORDS.finditer(text):
        for pattern in _OPENINGS:
            found = pattern.search(text, max(0, word.start() - 80), word.end() + 80)
            if found and found.start() <= word.start() < found.end():
                name = found["name"].removesuffix("'s")
                if name not in _NOT_NAMES or found.end("name") == found.end():
                    yield found.start(), "" if name in _NOT_NAMES else name
                    break


def _start_of_opening(sentences: _Sentences, number: int, offset: int) -> int:
    """Without punctuation, the words before an opening are other talk, bar the "this" of "this episode"."""
    start = sentences.starts[number]
    if not sentences.is_guessed(start):
        return start
    this = _THIS.search(sentences.text, max(0, offset - _LONGEST_PHRASE), offset)
    return this.start() if this else sentences.text.rfind(" ", 0, offset) + 1


def _end_of_read(sentences: _Sentences, last: int, sponsor: str) -> int:
    """Without punctuation, the read ends with the caption in which it last says something of an advert's."""
    start, end = sentences.starts[last], sentences.starts[last + 1]
    if not sentences.is_guessed(end):
        return end
    patterns = [_ADDRESS, _PATH, _OFFER, _INVITATION, _OPENING_WORDS, re.compile(re.escape(sponsor))]
    earliest = max(0, start - _LONGEST_PHRASE)
    said = (found for pattern in patterns for found in pattern.finditer(sentences.text, earliest, end))
    said_to = max((found.end() for found in said if found.end() > start), default=end)
    timeline = sentences.timeline
    return min(end, timeline.offsets[timeline.segment_at(said_to - 1) + 1])


def _addresses(text: str) -> Iterator[re.Match[str]]:
    for ending in _ADDRESS_ENDING.finditer(text):
        for found in _ADDRESS.finditer(text, max(0, ending.start() - 41), ending.end() + 4):
            if found.end("site") == ending.start():
                yield found


def _says_sponsor(sentence: str, sponsor: str) -> bool:
    """Captions split names, as in "work OS"."""
    if len(sponsor) < 5:
        return bool(sponsor and re.search(rf"\b{re.escape(sponsor)}\b", sentence))
    return sponsor.replace("-", "") in sentence.replace(" ", "").replace("-", "")


def _is_spelled(sentence: str) -> bool:
    return bool(re.search(r"\b\w-\w-\w\b|^(?:again,? )?that(?:'s| is)\b", sentence))


def _last_sentence(sentences: _Sentences, first: int, sponsor: str, opened: dict[int, str]) -> int:
    last_named, last_close = first, None
    # The sites that the read has given so far.
    sites: set[str] = set()
    for number in range(first, len(sentences)):
        is_next_read = number > first and opened.get(number, sponsor) != sponsor
        gap = sentences.distance(max(last_named, last_close or first), number)
        is_too_long = sentences.starts[number] - sentences.starts[first] > LONGEST_READ
        is_closed = bool(sites) and not _gives_again(sentences, number, sites)
        if is_next_read or is_too_long or gap > (_GAP_AFTER_ADDRESS if is_closed else _GAP):
            break
        if sites and sentences.speaker(number) != sentences.speaker(number - 1):
            break
        sentence = sentences[number]
        given = {address["site"] for address in _ADDRESS.finditer(sentence)}
        # Once the address has been given, only that one again belongs to the read, perhaps spelled out.
        is_address = bool(given) and (
            not sites or bool(given & sites) or _says_sponsor(sentence, sponsor) or _is_spelled(sentence)
        )
        is_offer = sentences.ends_in(_OFFER, number) or sentences.ends_in(_INVITATION, number)
        if is_address or is_offer or " slash " in sentence:
            last_close = number
        # An address in the opening is only the sponsor's name.
        if is_address and (number > first or first not in opened):
            sites |= given
        if _says_sponsor(sentence, sponsor):
            last_named = number
    if last_close is None:
        return _end_without_a_close(sentences, first, last_named, sponsor)
    # A slogan may follow the close.
    return last_named if last_named == last_close + 1 else last_close


def _gives_again(sentences: _Sentences, number: int, sites: set[str]) -> bool:
    """Whether one of these addresses comes again soon, as when a read gives it halfway and at its end."""
    start = sentences.starts[number]
    return any(address["site"] in sites for address in _ADDRESS.finditer(sentences.text, start, start + _GAP))


def _end_without_a_close(sentences: _Sentences, first: int, last_named: int, sponsor: str) -> int:
    """With nothing to mark the end, only an unbroken stretch that keeps naming the sponsor is taken."""
    last = first
    for number in range(first + 1, last_named + 1):
        if sentences.speaker(number) != sentences.speaker(first) or sentences.distance(last, number) > _LEAD_IN:
            break
        if _says_sponsor(sentences[number], sponsor):
            last = number
    return last


def _unannounced(
    sentences: _Sentences, address: re.Match[str], earliest: int, opened: dict[int, str]
) -> Candidate | None:
    before = (max(0, address.start() - _LONGEST_PHRASE), address.start())
    if _TELLS_OF.search(sentences.text, *before):
        return None
    sponsor = _SITE_PREFIX.sub("", address["site"])
    closing = first = sentence_at(sentences.starts, address.start())
    floor = max(earliest, address.start() - LONGEST_READ)
    mention_count = 0
    for number in range(closing - 1, -1, -1):
        is_other_speaker = sentences.speaker(number) != sentences.speaker(closing)
        if is_other_speaker or sentences.starts[number] < floor or sentences.distance(number, first) > _GAP:
            break
        if _says_sponsor(sentences[number], sponsor):
            first, mention_count = number, mention_count + 1
    start = sentences.starts[first]
    end = _end_of_read(sentences, _last_sentence(sentences, closing, sponsor, opened), sponsor)
    has_offer = bool(_OFFER.search(sentences.text, max(start, address.start() - 300), end))
    # Sending listeners to an address for an offer is sign enough, however short the read.
    is_pitch = has_offer and mention_count > 0 and _SENDS_TO.search(sentences.text, *before)
    if not is_pitch and (mention_count < 2 or end - start < SHORTEST_UNANNOUNCED):
        return None
    if not has_offer and not _PATH.match(sentences.text, address.end()):
        return None
    # A read usually has a turn to itself, or follows another read.
    turn_start = max([earliest, *(offset for offset in sentences.timeline.turn_offsets if offset <= start)])
    return Candidate(turn_start if start - turn_start <= _LEAD_IN else start, end, sponsor, has_offer, False)
