"""When two wordings are one claim. Only listed differences are harmless, so any other keeps both."""

import hashlib
import re
from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

from feed_assets.core.values import Row
from feed_assets.stages.evidence.figures import has_figures
from feed_assets.stages.evidence.quantities import quantities_in
from feed_assets.stages.evidence.words import plain_words
from feed_assets.store.session import Session
from feed_assets.store.tables.claims import CLAIM_WORDINGS

_HARMLESS = frozenset("a an the that its their has have".split())
# "A few" is not "few".
_NEED_THEIR_ARTICLE = frozenset({"few", "little"})
_SIGNS = re.compile(r"[<>≤≥≠~±?]|(?<=\w)[+#]+")
_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = rf"(?:\d{{1,2}} )?(?:{_MONTH} )?(?:\d{{1,2}}, )?(?:19|20)\d\d"
_WHEN = re.compile(rf"^(?:In|On) {_DATE},? | (?:in|on) {_DATE}(?=\.?$)")
_WHERE = re.compile(r" in (?:the )?[A-Z]\w+(?: [A-Z]\w+)*(?=\.?$)")

Words = tuple[str, ...]


class Relation(StrEnum):
    FIRST = "first"
    REPEAT = "repeat"
    DETAIL = "detail"


class _Wording(NamedTuple):
    core: Words
    # When it happened, and where a figure was taken.
    details: frozenset[Words]


def fingerprint(source: str, claim: str) -> str:
    text = "|".join(" ".join(part.lower().split()) for part in (source, claim))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def relation(current: str, new: str) -> Relation | None:
    """A repeat says nothing more, and a detail adds only a date or a place. None is another claim."""
    return _relation(_wording(current), _wording(new))


def _relation(current: _Wording, new: _Wording) -> Relation | None:
    if current.core != new.core:
        return None
    if new.details <= current.details:
        return Relation.REPEAT
    return Relation.DETAIL if current.details < new.details else None


def _wording(claim: str) -> _Wording:
    details = set()
    for pattern in (_WHEN, _WHERE) if has_figures(claim) else (_WHEN,):
        if found := pattern.search(claim):
            details.add(_words(found[0])[1:])
            claim = claim[: found.start()] + claim[found.end() :]
    return _Wording(_words(claim), frozenset(details))


def _words(text: str) -> Words:
    """With each quantity as its value and unit, however it is written."""
    words: list[str] = []
    read_to = 0
    for quantity in quantities_in(text):
        if not quantity.is_loose:
            unit = quantity.unit
            value = f"{quantity.value:.12g} {unit.name} {unit.scale}" if unit else f"{quantity.value:.12g}"
            words += [*plain_words(text[read_to : quantity.start]), value]
            read_to = quantity.end
    words += plain_words(text[read_to:])
    following = [*words[1:], ""]
    kept = [
        word
        for word, after in zip(words, following, strict=False)
        if word not in _HARMLESS or after in _NEED_THEIR_ARTICLE
    ]
    return (*kept, *_SIGNS.findall(text))


def link_wordings(db: Session) -> None:
    """Tie each wording to the claim that it states, in the order taken in, and new ones oldest episode first."""
    rows = db.rows(
        """
        select fingerprint, claim, source, claim_fingerprint, relation, sequence
        from claim_evidence join videos using (video_id) left join claim_wordings using (fingerprint)
        qualify row_number() over (partition by fingerprint order by published_at, video_id) = 1
        order by sequence nulls last, published_at, video_id, start_s, fingerprint
        """
    )
    sequence = db.value("select coalesce(max(sequence), 0) from claim_wordings")
    taken = {row["fingerprint"] for row in rows}
    claims: dict[tuple[Words, Words], dict[str, _Wording]] = defaultdict(dict)
    changed: list[Row] = []
    for row in rows:
        wording = _wording(row["claim"])
        alike = claims[_words(row["source"]), wording.core]
        matches = [(key, found) for key, current in alike.items() if (found := _relation(current, wording))]
        same = [match for match in matches if alike[match[0]] == wording]
        if same or len(matches) == 1:
            key, found = (same or matches)[0]
        else:
            # A claim keeps its fingerprint when the episode with its first wording goes.
            earlier = row["claim_fingerprint"]
            key, found = earlier if earlier and earlier not in taken else row["fingerprint"], Relation.FIRST
            taken.add(key)
        if found is not Relation.REPEAT:
            alike[key] = wording
        if (key, found) != (row["claim_fingerprint"], row["relation"]):
            sequence += 1
            link = {"claim_fingerprint": key, "relation": found.value, "sequence": row["sequence"] or sequence}
            changed.append({"fingerprint": row["fingerprint"], **link})
    db.upsert(CLAIM_WORDINGS, changed)
