"""`pytest --hypothesis-profile=fuzz` runs these for longer."""

import json
from contextlib import suppress
from pathlib import PurePath

from hypothesis import given
from hypothesis import strategies as st

from feed_assets.core.errors import FeedError
from feed_assets.core.sanitize import sanitized
from feed_assets.sources.captions.embedded import content_at, tracks_in
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.captions.recognition import SUFFIXES, recognize
from feed_assets_tests.sources.captions import test_formats
from feed_assets_tests.sources.captions.talk import written

SAMPLES = [
    *test_formats.OTHERS,
    *test_formats.OTHER_TURNS,
    *(("md", written(template)) for template in (test_formats.TIMED_TEXT | test_formats.TIMED_TURNS).values()),
    *(("json", json.dumps(document)) for document in (test_formats.TIMED_JSON | test_formats.JSON_TURNS).values()),
]
PIECES = st.sampled_from(
    [
        *'\n <>[](){}:*#-|"&9',
        "",
        "WEBVTT\n",
        "\n\n",
        " --> ",
        "00:01.000",
        "1:02:03,5",
        "<v A>",
        "<u>",
        "&#0;",
        "---\n",
        "+++\n",
        "Ada: ",
        "[0:01]",
        "\n## Transcript\n",
        "\nChapters\n",
        "NOTE",
        "1e999",
        "null",
        "²",
    ]
) | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=3)
KEYS = st.sampled_from(
    """text texts start end duration timestamp offsets speaker segments transcript subtitles events segs utf8
    language srt en data""".split()
)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | PIECES | st.just("six words are enough for speech"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@st.composite
def damaged_samples(draw):
    suffix, text = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 6))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(PIECES) + text[at + draw(st.integers(0, 20)) :]
    return suffix, text


def assert_read_or_refused(format_name, content):
    try:
        segments = read_captions(format_name, content).segments
    except FeedError as error:
        # The catch-all for bad input must not hide a reader's own slip.
        assert not isinstance(error.__cause__, IndexError | OverflowError)
        return
    for segment in segments:
        assert segment.text == " ".join(segment.text.split()) != ""
        assert segment.start_s is None or 0 <= segment.start_s <= segment.end_s
        assert segment.speaker is None or segment.speaker.strip()


@given(damaged_samples() | st.tuples(st.sampled_from(sorted(SUFFIXES)), st.lists(PIECES).map("".join)))
def test_any_file_is_read_or_clearly_refused(file):
    suffix, text = file
    assert_read_or_refused(suffix, text)
    with suppress(FeedError):
        recognize(PurePath(f"talk.{suffix}"), text)


@given(st.dictionaries(KEYS, DOCUMENTS).map(sanitized))
def test_any_row_is_read_or_clearly_refused(row):
    assert_read_or_refused("cues", row)
    for track in tracks_in(row):
        assert_read_or_refused(track.format, content_at(row, track.payload_path))
