"""Telling postal addresses from titles such as "21 Jump Street": an address has a box, a postcode or a cue."""

import re

_WORD = r"[A-ZÀ-Þ][\w'’.-]{0,24}"
_TOWN = rf"{_WORD}(?: {_WORD}){{0,2}}"
_GAP = r"[,\s]{1,4}"
_NUMBER = r"\d{1,6}[A-Za-z]?(?:[-/]\d{1,5})?"
_STREET_KINDS = """street st avenue ave road rd boulevard blvd drive dr lane ln way court ct place pl parkway pkwy
    highway hwy terrace square circle close crescent trail plaza""".split()
_US_STATES = """AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND
    OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY""".split()

_UNIT = r"(?:(?i:suite|ste|apt|unit|flat|floor|pmb)\.? ?#?|# ?)\w{1,6}"
_STREET = (
    rf"(?:{_UNIT}{_GAP})?{_NUMBER},? (?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}"
    rf"(?i:{'|'.join(_STREET_KINDS)})\b\.?(?: [NS]?[EW]\b| [NS]\b)?(?:{_GAP}{_UNIT})?"
)
_BOX = r"(?i:p\.? ?o\.? ?box|postfach|postbus) ?#?\d{1,7}"
_US_CODE = r"\d{5}(?:-\d{4})?"
_CANADIAN_CODE = r"[A-Z]\d[A-Z] ?\d[A-Z]\d"
_BRITISH_CODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}"
_AUSTRALIAN_CODE = r"(?:NSW|VIC|QLD|SA|WA|TAS|ACT|NT) \d{4}"
_POSTCODE = f"(?:{_US_CODE}|{_CANADIAN_CODE}|{_BRITISH_CODE}|{_AUSTRALIAN_CODE})"
_TOWN_AND_POSTCODE = rf"(?:{_WORD}{_GAP}){{1,5}}{_POSTCODE}\b"
# Elsewhere in Europe, the postcode comes before the town.
_POSTCODE_AND_TOWN = rf"\d{{4,5}}(?: ?[A-Z]{{2}})? {_WORD}"
_EUROPEAN_STREET = (
    rf"(?:(?:{_WORD} )?[\w-]{{0,24}}(?i:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|straat|laan|gracht) {_NUMBER}"
    rf"|{_NUMBER},? (?i:rue|avenue|boulevard|place|chemin|quai)(?: [\w'’-]{{1,24}}){{1,5}}"
    rf"|(?:Calle|Avenida|Via|Viale|Piazza|Rua)(?: [\w'’-]{{1,24}}){{1,4}},? {_NUMBER})"
)
_CUE = (
    r"(?i:address(?: is)?|mail(?: \w{1,12})? to|write to(?: us| me)?(?: at)?|(?:visit|find) us at|located at)[:\s]{1,4}"
)

_FORMS = (
    rf"(?:{_STREET}|{_BOX}){_GAP}{_TOWN_AND_POSTCODE}",
    rf"(?:{_EUROPEAN_STREET}|{_BOX}){_GAP}{_POSTCODE_AND_TOWN}",
    _BOX,
    rf"{_TOWN}, (?:{'|'.join(_US_STATES)}),? {_US_CODE}\b",
    rf"(?P<cue>{_CUE}){_STREET}(?:{_GAP}{_TOWN_AND_POSTCODE})?",
)
# Compiled on first use, as every command imports this.
_ADDRESS = rf"\b(?:{'|'.join(_FORMS)})"
# The whole pattern is slow, so it sees only text with a part of an address in it.
_HINT = rf"\d{{4}}|\d[A-Z][A-Z\d]|{_BOX}|{_CUE}\d"


def without_postal_addresses(text: str) -> str:
    return re.sub(_ADDRESS, r"\g<cue> ", text) if re.search(_HINT, text) else text
