"""Take contact details and links out of descriptive text. docs/corpus.md says what this misses."""

import re

from feed_assets.core.settings.corpus import Corpus
from feed_assets.stages.documents.addresses import without_postal_addresses
from feed_assets.stages.documents.phones import without_phone_numbers

_EMAIL = re.compile(r"(?:mailto:)?(?<![\w.+%-])[\w.+%-]++@[\w-]++(?:\.[\w-]++)+")
_LINK = re.compile(
    r"(?:https?://|\bwww\.)\S+|(?<![\w.@-])(?:[a-z0-9-]++\.){1,4}(?:com|org|net|io|ly|be|gg|me|co|tv|to|ee)/\S*",
    re.IGNORECASE,
)


def scrub(text: str | None, settings: Corpus) -> str:
    text = text or ""
    if settings.strip_links and ("/" in text or "www." in text.lower()):
        text = _LINK.sub(" ", text)
    if settings.strip_emails and "@" in text:
        text = _EMAIL.sub(" ", text)
    if settings.strip_phones:
        text = without_phone_numbers(text)
    if settings.strip_addresses:
        text = without_postal_addresses(text)
    return " ".join(text.split())
