"""Telling phone numbers from other figures."""

import re

# Numbers with no country code are checked against this numbering plan.
_REGION = "US"
# The library is slow, so it sees only text that has a long run of digits.
_MANY_DIGITS = re.compile(r"\d(?:\W{0,3}\d){6}")
_CUE = r"\b(?:tel|telephone|phone|call|text|sms|fax|mobile|hotline|whatsapp)(?: us| me)?(?: at| on)?[.: ]*"
_AFTER_CUE = re.compile(rf"{_CUE}\Z", re.IGNORECASE)
_LONGEST_CUE = 30
# Most other countries write a number at home with a leading zero.
_CUED_NATIONAL = re.compile(
    rf"({_CUE})\(?0(?=(?:[ )-]{{0,2}}\d){{8}})\d{{1,4}}\)?[ -]?\d{{3,8}}(?:[ -]\d{{3,4}})?(?![\d:])", re.IGNORECASE
)


def without_phone_numbers(text: str) -> str:
    if not _MANY_DIGITS.search(text):
        return text
    from phonenumbers import Leniency, PhoneNumberMatcher

    for match in reversed(list(PhoneNumberMatcher(text, _REGION, Leniency.STRICT_GROUPING))):
        if _is_written_as_one(match.raw_string, text[: match.start]):
            text = f"{text[: match.start]} {text[match.end :]}"
    return _CUED_NATIONAL.sub(r"\1 ", text)


def _is_written_as_one(number: str, before: str) -> bool:
    """Bare digits, as in an id or "256 512 1024", often make a valid number by chance."""
    is_bare = number.replace(" ", "").isdigit()
    return not is_bare or bool(_AFTER_CUE.search(before[-_LONGEST_CUE:]))
