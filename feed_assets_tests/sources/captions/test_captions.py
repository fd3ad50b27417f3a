import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.formats import read_captions
from feed_assets.stages.transcripts.choice import Candidate, choose
from feed_assets_tests.samples import rolling_vtt, vtt
from feed_assets_tests.sources.captions.talk import said

LINES = st.lists(
    st.lists(st.sampled_from(["no", "yes", "rye", "12", "é"]), min_size=1, max_size=3).map(" ".join), min_size=1
)


@given(LINES)
def test_rolling_captions_give_each_line_once_when_first_spoken(lines):
    assert said("vtt", rolling_vtt(lines)) == [(3 * number, line) for number, line in enumerate(lines)]


@given(LINES)
def test_a_manual_track_keeps_its_repeats(lines):
    assert [text for _, text in said("vtt", vtt(lines))] == lines


@pytest.mark.parametrize("third", ["A\nB", "A B"])
def test_rolling_cues_without_word_times(third):
    srt = "1\n00:00:01,000 --> 00:00:02,000\nA\n\n2\n00:00:02,000 --> 00:00:02,010\nA\n\n"
    srt += f"3\n00:00:02,010 --> 00:00:04,000\n{third}\n"
    assert said("srt", srt) == [(1, "A"), (2.01, "B")]


def test_cue_names_notes_and_markup_are_not_speech():
    text = (
        "WEBVTT\n\nNOTE made by hand\nover two lines\n\nintro\n00:01.000 --> 00:02.000\n<v Ada>x &lt; y</v>\n\n"
        "NOTE again\n\nsecond-cue\n00:02.000 --> 00:03.000\n{\\an8}<i>a < b and c > d</i>\n"
    )
    assert said("vtt", text) == [(1, "x < y"), (2, "a < b and c > d")]


def test_a_mangled_time_is_named():
    with pytest.raises(FeedError, match="00:0x"):
        said("vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nfine\n\n00:0x.000 --> 00:04.000\nlost\n")


def test_json3_skips_events_without_text_and_keeps_those_without_a_duration():
    events = [
        {"tStartMs": 0, "dDurationMs": 9000},
        {"tStartMs": 1000, "segs": [{"utf8": "kept"}]},
        {"tStartMs": 2500, "segs": [{"utf8": "\n"}, {}]},
    ]
    assert said("json3", json.dumps({"events": events})) == [(1, "kept")]


@pytest.mark.parametrize(
    "body",
    [
        "- [00:00:05] one\n- [00:01:10] two",
        "Ada Byron (00:00:05):\none\n\n(00:01:10):\ntwo",
        "0:05\none\n1:10\ntwo",
        "**[0:05](https://example.org)** one\n\n### 01:10 - two",
    ],
)
def test_markdown_times(body):
    assert said("md", f"---\ntitle: T\n---\n# T\n\nSome notes.\n\n## Transcript\n\n{body}\n") == [
        (5, "one"),
        (70, "two"),
    ]


def test_untimed_markdown_has_no_times():
    assert said("md", "---\ntitle: T\n---\nAda:\nWe met at 10:30 that day.\n") == [(None, "We met at 10:30 that day.")]


@pytest.mark.parametrize(
    ("tracks", "spoken", "expected"),
    [
        (["a.en", "en", "de"], None, "en"),
        (["de", "en-GB"], None, "en-GB"),
        (["en-GB", "en"], None, "en"),
        (["a.en", "de"], None, "a.en"),
        (["ar", "ko"], "ko", "ko"),
        (["a.en", "a.ko"], "ko", "a.ko"),
        (["ar", "a.ko"], None, "a.ko"),
    ],
)
def test_the_wanted_language_then_the_original_and_never_a_machine_translation(tracks, spoken, expected):
    segments = read_captions("vtt", vtt(["words"])).segments
    about = [
        {"language": code.removeprefix("a."), "origin": code, "is_original": False, "source": "captions"}
        for code in tracks
    ]
    candidates = [Candidate(track, segments, track["origin"].startswith("a.")) for track in about]
    assert choose(candidates, "en", spoken, None)[0].track["origin"] == expected


def test_a_summary_gives_way_to_the_transcript_without_a_conflict():
    texts = {"a": "It is about bees.", "b": "The hive wakes up when the willow flowers, early in the spring."}
    about = {"language": None, "is_original": False, "source": "captions"}
    candidates = [
        Candidate(about | {"origin": origin}, read_captions("txt", text).segments, False, is_bare_prose=True)
        for origin, text in texts.items()
    ]
    assert choose(candidates, "en", None, "a") == (candidates[1], [])
