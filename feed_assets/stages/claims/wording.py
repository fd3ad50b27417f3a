"""When two claims are one. A changed number or a negation always makes another claim."""

import hashlib
import re

from feed_assets.store.session import Session
from feed_assets.store.tables.claims import CLAIM_WORDINGS

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million "
    "billion trillion half third quarter double doubled triple tripled twice percent"
)
_TURNS_THE_MEANING = frozenset(
    f"""not no never none neither nor without cannot fail fails failed deny denies denied false falsely wrongly
    unlikely hardly barely only nearly almost less fewer more over under up down may might could allegedly
    retracted except unless {_NUMBER_WORDS}""".split()
)
_FILLER = frozenset("""a an the that is are was were has have had did does do of its their""".split())
_YEAR = re.compile(r"(19|20)\d\d")


def fingerprint(source: str, claim: str) -> str:
    text = "|".join(" ".join(part.lower().split()) for part in (source, claim))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def numbers_in(text: str) -> set[str]:
    return {number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", text)}


def says_numbers_in_words(text: str) -> bool:
    return not set(_NUMBER_WORDS.split()[:32]).isdisjoint(re.findall("[a-z]+", text.lower()))


def relation(current: str, new: str) -> str | None:
    """`repeat` if the new wording says nothing more, `detail` if it only adds, and None for another claim."""
    old_words, new_words = _words(current), _words(new)
    if _is_part_of(new_words, old_words):
        return "repeat"
    return "detail" if _is_part_of(old_words, new_words) else None


def _words(claim: str) -> list[str]:
    plain = re.sub(r"n['’]t\b", " not", claim.lower()).replace("%", " percent").replace("per cent", "percent")
    return [w.replace(",", "") for w in re.findall(r"-?\d+(?:[.,]\d+)*\w*|[$€£]|\w+", plain) if w not in _FILLER]


def _is_part_of(short: list[str], long: list[str]) -> bool:
    """The same words in the same order, and nothing added but harmless ones or a year."""
    matched = 0
    for word in long:
        if matched < len(short) and word == short[matched]:
            matched += 1
        elif word in _TURNS_THE_MEANING or (re.search(r"\d", word) and not _YEAR.fullmatch(word)):
            return False
    return matched == len(short) and len(short) * 3 >= len(long)


def link_new_wordings(db: Session) -> None:
    """Tie each wording not seen before to the claim that it states, oldest episode first."""
    new = db.rows(
        "select fingerprint, claim, source from claim_evidence anti join claim_wordings using (fingerprint) "
        "join videos using (video_id) order by published_at, video_id, start_s, fingerprint"
    )
    if not new:
        return
    claims: dict[tuple[str, ...], dict[str, str]] = {}
    for row in db.rows("select fingerprint, claim, source from assertions order by fingerprint"):
        claims.setdefault(tuple(_words(row["source"])), {})[row["fingerprint"]] = row["claim"]
    first_sequence = db.value("select coalesce(max(sequence), 0) + 1 from claim_wordings")
    links: dict[str, dict[str, object]] = {}
    for sequence, row in enumerate(new, first_sequence):
        if row["fingerprint"] in links:
            continue
        of_source = claims.setdefault(tuple(_words(row["source"])), {})
        matches = ((key, found) for key, wording in of_source.items() if (found := relation(wording, row["claim"])))
        key, found = next(matches, (row["fingerprint"], "first"))
        if found != "repeat":
            of_source[key] = row["claim"]
        link = {"claim_fingerprint": key, "relation": found, "sequence": sequence}
        links[row["fingerprint"]] = {"fingerprint": row["fingerprint"], **link}
    db.insert(CLAIM_WORDINGS, list(links.values()))
