"""One line of a written transcript: its time, its speaker and its words."""

import re
from dataclasses import dataclass

from feed_assets.core.values import parse_seconds
from feed_assets.sources.captions.speakers import is_name, split_label

_CLOCK = r"(?:\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?)"
_SECONDS = r"(?:\d{1,6}\.\d{1,3}s?|\d{1,6}s)"
_UNTIL = r" {0,3}(?:-{1,2}>?|[–—→]) {0,3}"
_BRACKETED = rf"[\[(]{{1,2}} ?(?P<start>{_CLOCK}|{_SECONDS})(?:{_UNTIL}(?P<end>{_CLOCK}|{_SECONDS}))? ?[\])]{{1,2}}"
_BARE_TIME = rf"(?:{_CLOCK}|\d{{1,6}}\.\d{{1,3}}s)"
_BARE = rf"(?P<start>{_BARE_TIME})(?:{_UNTIL}(?P<end>{_BARE_TIME}))?(?=[\s:]|$)(?!:\d| ?[AaPp]\.?[Mm]\b)"
_SEPARATOR = r"(?: {0,3}[:–—·•|-](?=\s|$))?"
_TIME_FIRST = [re.compile(time + _SEPARATOR) for time in (_BRACKETED, _BARE)]
_NAME = r"\[?(?P<name>[^\[\]:\d][^\[\]:]{0,59}?)\]?"
_NAME_FIRST = [
    re.compile(rf"{_NAME}:? {{0,3}}{_BRACKETED}(?P<colon> ?:)?"),
    re.compile(rf"{_NAME}(?:: {{1,3}}| {{0,3}}[|·•–—-] {{1,3}}|[ \t]{{1,8}}){_BARE}(?::|$)"),
    re.compile(rf"{_NAME}: {{1,3}}{_BARE}{_SEPARATOR}"),
]
_INLINE_TIME = re.compile(rf"\[({_CLOCK})\]")
_INLINE_ROUND_TIME = re.compile(rf"\(({_CLOCK})\)")
_LOGSEQ_TIME = re.compile(r"\{\{youtube-timestamp (\d{1,6})\}\}")
_WIKILINK = re.compile(r"(?<!!)\[\[([^\W\d][^\[\]]{0,200})\]\]")

_HEADING = re.compile(r"(#{1,6})[ \t]+")
_DECORATION = re.compile(r"(?:(?:[-*+•]|>(?!>))[ \t]++|>$|\d{1,5}\. (?=[\[(*]{0,3}\d{1,2}:\d\d))*+")
_ADDRESS = r"\(<?([^()\s<>]{0,500})>?(?: \"[^\"]{0,200}\")?\)"
_TEMPLATE_TAG = r"\{\{[^{}]{1,500}\}\}|\{%[^{}]{1,500}%\}"
_EMBED = re.compile(rf"!\[[^\[\]]{{0,300}}\]{_ADDRESS}|!\[\[[^\[\]]{{1,300}}\]\]|{_TEMPLATE_TAG}")
_LINK = re.compile(rf"\[(\[?[^\[\]]{{0,300}}\]?)\]{_ADDRESS}")
_LINKED_TIME = re.compile(rf"\[[\[*`]{{0,3}}{_CLOCK}[\]*`]{{0,3}}\]\((https?://[^()\s]{{1,500}})\)")
_TAG = re.compile(
    r"</?(?:a|b|br|details|div|em|i|iframe|img|p|span|strong|sub|summary|sup|u)(?:\s[^<>]{0,1000})?/?>", re.IGNORECASE
)
_URL = re.compile(r"https?://[^\s<>(){}\"']{1,500}")
_ESCAPE = re.compile(r"\\([\[\]()*_#.!>-])")
_EMPHASIZED_START = re.compile(r"([*_`]{1,3})([^*_`]{1,80})\1(?!\w)")
_EMPHASIZED_TIME = re.compile(rf"[*_`]([\[(]?{_CLOCK}[\])]?)[*_`]")
_BLOCK_ID = re.compile(r" \^[a-z0-9-]{4,20}$")


@dataclass(slots=True)
class Line:
    """`text` is the line without its markup, and `said` is that without its time and speaker."""

    text: str
    said: str
    level: int = 0  # Of a heading; 0 for any other line.
    is_listed: bool = False
    is_inline: bool = False  # It is the rest of a line, from a time inside it.
    start_s: float | None = None
    end_s: float | None = None
    speaker: str | None = None
    # Its first address, and the same again if that stands alone or is behind a time.
    address: str | None = None
    link: str | None = None

    @property
    def is_time_alone(self) -> bool:
        return self.start_s is not None and not self.said

    def untime(self) -> None:
        """What looked like a time was speech."""
        self.said, self.start_s, self.end_s, self.speaker = self.text, None, None, None


def parse_line(written: str) -> Line:
    decoration = _DECORATION.match(written)
    rest = written[decoration.end() :] if decoration else written
    heading = _HEADING.match(rest)
    rest = rest[heading.end() :] if heading else rest
    text = _without_markup(rest)
    line = Line(text, text, len(heading[1]) if heading else 0, written.startswith(("- ", "* ", "+ ", "• ", "|")))
    if "://" in rest and (found := _LINKED_TIME.search(rest) or _URL.search(rest)):
        line.address = found[1] if found.re is _LINKED_TIME else found[0]
        if found.re is _LINKED_TIME or not text or _URL.fullmatch(text) or _LINK.fullmatch(rest):
            line.link = line.address
        line.said = "" if _URL.fullmatch(text) else text
    if any(map(str.isdigit, text[:80])):
        _take_time(line, rest)
    if not line.speaker:
        _take_speaker(line, rest)
    return line


def split_at_times(line: Line) -> list[Line]:
    """Editors such as Descript put `[00:01:00]` in the middle of a paragraph."""
    pattern = _INLINE_ROUND_TIME if line.start_s is not None and line.text.startswith("(") else _INLINE_TIME
    first, *pieces = pattern.split(line.said)
    if line.level or not pieces:
        return [line]
    line.text = line.said = first
    timed = zip(pieces[0::2], pieces[1::2], strict=True)
    return [line, *(Line(said, said.strip(), start_s=parse_seconds(time), is_inline=True) for time, said in timed)]


def _without_markup(text: str) -> str:
    if "[" in text or "{" in text:
        text = _WIKILINK.sub(r"\1", _LOGSEQ_TIME.sub(r"[\1s]", text))
        text = _LINK.sub(_link_text, _EMBED.sub("", text))
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag[0].lower().startswith("<br") else "", text)
    if "\\" in text:
        text = _ESCAPE.sub(r"\1", text).removesuffix("\\")
    if emphasized := _EMPHASIZED_START.match(text):
        text = emphasized[2] + text[emphasized.end() :]
    if " ^" in text:
        text = _BLOCK_ID.sub("", text)
    if text.startswith("|"):
        text = _table_row(text)
    return _EMPHASIZED_TIME.sub(r"\1", text.replace("**", "")).strip()


def _table_row(text: str) -> str:
    """In a row with a time, a name in a cell before the words is written as a label."""
    *leading, words = [cell.strip() for cell in text.replace("**", "").strip("| ").split("|")]
    if any(pattern.fullmatch(cell) for cell in leading for pattern in _TIME_FIRST):
        leading = [f"{cell}:" if is_name(cell) else cell for cell in leading]
    return " ".join([*leading, words])


def _link_text(link: re.Match[str]) -> str:
    words = link[1].strip("*`")
    return f"[{words}]" if re.fullmatch(_CLOCK, words) else words


def _take_time(line: Line, written: str) -> None:
    text = line.said
    found = next(filter(None, (pattern.match(text) for pattern in (*_TIME_FIRST, *_NAME_FIRST))), None)
    if not found:
        return
    if found.re in _NAME_FIRST:
        if not _is_label(found, written):
            return
        line.speaker = found["name"].strip()
    line.start_s = parse_seconds(found["start"].removesuffix("s"))
    line.end_s = parse_seconds((found["end"] or "").removesuffix("s"))
    line.said = text[found.end() :].strip()


def _is_label(name_and_time: re.Match[str], written: str) -> bool:
    """As against the first words of a sentence that has a time in it."""
    name, text = name_and_time["name"].strip(), name_and_time.string
    if name_and_time.groupdict().get("colon"):
        return 0 < len(name.split()) <= 8
    is_set_apart = name_and_time.end() == len(text) or text.startswith(f"{name}:") or written.startswith("**")
    return is_name(name) and (is_set_apart or " " in name)


def _take_speaker(line: Line, written: str) -> None:
    """A name in bold, or alone with a colon, is a label. Others are judged later, all together."""
    label, said = split_label(line.said)
    is_bold = f"**{label}:" in written[:200] or f"**{label}**" in written[:200]
    if label and (is_bold or (not said.strip() and label[0].isupper())) and is_name(label):
        line.speaker, line.said = label, said.strip()
