"""ASS, SSA, TTML and SAMI, through pysubs2."""

import re

from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.cues import styled_cues
from feed_assets.sources.captions.repeats import spoken_once
from feed_assets.sources.captions.segment import Captions, tidy, visible


def read_styled(text: str) -> Captions:
    import pysubs2

    if "podcasts:unit" in text:
        text = text.replace("</span>", "</span> ")  # Apple Podcasts writes no space between its words.
    try:
        events = pysubs2.SSAFile.from_string(text.lstrip()).events
    except (pysubs2.Pysubs2Error, SyntaxError, NotImplementedError) as error:
        raise FeedError(f"the subtitles can't be read: {error}") from error
    cues = []
    for event in sorted(events, key=lambda event: event.start):
        # The library's own test for drawings takes quadratic time.
        if event.is_comment or re.search(r"\\p[1-9]", event.text):
            continue
        body = re.sub(r"\\[Nn]", "\n", visible(event.text)).replace(r"\h", " ")
        body = re.sub(r"\{(?!\\)[^{}]*+\}", "", body)
        cues += styled_cues(max(0, event.start) / 1000, event.end / 1000, body, tidy(event.name) or None)
    return Captions(*spoken_once(cues))
