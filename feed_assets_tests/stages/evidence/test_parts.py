from hypothesis import given
from hypothesis import strategies as st

from feed_assets.stages.evidence.parts import windows
from feed_assets.stages.evidence.transcript import Transcript
from feed_assets.stages.transcripts.timeline import Timeline


@given(st.integers(1, 5000), st.integers(100, 900), st.sampled_from([7, 10_000]))
def test_windows_cover_a_transcript_and_none_is_too_long(length, size, word_length):
    text = "".join(chr(0x4E00 + at) if (at + 1) % word_length else " " for at in range(length)).strip()
    transcript = Transcript("talk", Timeline.of([text], [0], [60]), "A talk", "A show", None)

    parts = [part.text for part in windows(transcript.whole, size)]

    assert set("".join(parts)) - {" "} == set(text) - {" "}
    assert max(map(len, parts)) <= size + 7, "a window may finish its last word"
