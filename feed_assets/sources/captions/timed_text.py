"""YouTube's own formats: json3, and the XML of srv1, srv2 and srv3."""

import json

from lxml import etree

from feed_assets.core.errors import FeedError
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row, parse_seconds
from feed_assets.sources.captions.cues import styled_cues
from feed_assets.sources.captions.repeats import Cue, spoken_once
from feed_assets.sources.captions.segment import Captions, Segment, visible, without_overlap
from feed_assets.sources.captions.styled import read_styled

_ROOTS = ("<timedtext", "<transcript", "<tt ", "<tt:tt ", "<tt\n")


def is_timed_xml(text: str) -> bool:
    return text[:300].lstrip().startswith("<") and any(root in text[:1000] for root in _ROOTS)


def read_json3(text: str) -> Captions:
    return read_events(sanitized(json.loads(text))["events"])


def read_events(events: list[Row]) -> Captions:
    shown = []
    looks_generated = False
    for event in events:
        pieces = event.get("segs") or []
        looks_generated |= any("tOffsetMs" in piece or "acAsrConf" in piece for piece in pieces)
        text = "".join(piece.get("utf8") or "" for piece in pieces)
        shown.append(_segment(event.get("tStartMs"), event.get("dDurationMs"), text, 1000))
    return _captions(shown, looks_generated)


def read_timed_xml(text: str) -> Captions:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, huge_tree=False)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise FeedError(f"not valid XML: {error}") from error
    if etree.QName(root).localname == "tt":
        return read_styled(text)
    if root.tag not in ("timedtext", "transcript"):
        raise FeedError(f"XML that starts with <{etree.QName(root).localname}> holds no captions")
    for line_break in root.iter("br"):
        line_break.text = "\n"
    shown = []
    for cue in root.iter("p", "text"):
        said = "".join(cue.itertext())
        if "start" in cue.attrib:
            shown.append(_segment(cue.get("start"), cue.get("dur"), said, 1))
        else:
            shown.append(_segment(cue.get("t"), cue.get("d"), said, 1000))
    return _captions(shown, looks_generated=root.find(".//s[@ac]") is not None)


def _segment(start: object, length: object, text: str, per_second: int) -> Segment:
    began, lasted = parse_seconds(start) or 0, parse_seconds(length)
    end_s = round((began + lasted) / per_second, 3) if lasted else None
    return Segment(began / per_second, end_s, visible(text).strip())


def _captions(shown: list[Segment], looks_generated: bool) -> Captions:
    ordered = sorted((segment for segment in shown if segment.text), key=lambda segment: segment.start_s or 0)
    if looks_generated:
        # These formats scroll by window, and hold each word once already.
        return Captions(without_overlap(ordered), True)
    cues: list[Cue] = []
    for given, ended in zip(ordered, without_overlap(ordered), strict=True):
        cues += styled_cues(given.start_s or 0, given.end_s or ended.end_s or 0, given.text)
    segments, is_rolling = spoken_once(cues)
    return Captions(without_overlap(segments), is_rolling)
