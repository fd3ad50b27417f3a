import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets_tests.sources.captions.talk import TALK, TIMED, cues, in_a_row, said, stamp

SENTENCES = st.lists(
    st.lists(st.sampled_from(["no", "yes", "honey"]), min_size=2, max_size=4).map(" ".join), min_size=1, max_size=6
)
LINES = [text for _, _, text in TALK]


def highlighted(sentences, mark, gap_s):
    shown, at = [], 0
    for sentence in sentences:
        words = sentence.split()
        for number, word in enumerate(words):
            if number and gap_s:
                shown.append((at, at := at + gap_s, sentence))
            shown.append((at, at := at + 0.7, " ".join([*words[:number], mark.format(word), *words[number + 1 :]])))
    return cues(*shown)


@given(
    SENTENCES,
    st.sampled_from(["<u>{}</u>", '<font color="#0f0">{}</font>', "{{\\c&HFF&}}{}{{\\r}}"]),
    st.sampled_from([0, 0.02, 0.9]),
)
def test_a_highlighted_sentence_comes_once_and_a_real_repeat_stays(sentences, mark, gap_s):
    assert [text for _, text in said("vtt", highlighted(sentences, mark, gap_s))] == sentences


def test_highlighting_that_lost_its_tags():
    shown = [(start + n * 0.3, start + (n + 1) * 0.3, text) for start, text in TIMED for n in range(8)]
    assert said("vtt", cues(*shown)) == TIMED


def test_layers_of_one_line_are_one_cue():
    shown = [
        (start, start + 4, style.format(text)) for start, text in TIMED for style in ("\u200b \u200b{}", "<b>{}</b>")
    ]
    assert said("vtt", cues(*shown)) == TIMED
    layers = "".join(
        f'<p t="{start * 1000}" d="4000" p="{pen}">\u200b{text}</p>' for start, text in TIMED for pen in "12"
    )
    assert said("srv3", f"<timedtext><body>{layers}</body></timedtext>") == TIMED


@pytest.mark.parametrize("hold_s", [0.01, 0.4, 1.5])
@pytest.mark.parametrize("holds_both", [True, False])
@pytest.mark.parametrize("has_word_times", [True, False])
def test_older_rolling_captions(hold_s, holds_both, has_word_times):
    shown, above = [], " "
    for start, text in TIMED:
        new = text.replace(" ", f"<{stamp(start + 1)}> ") if has_word_times else text
        shown += [
            (start, start + 3, f"{above}\n{new}"),
            (start + 3, start + 3 + hold_s, f"{above if holds_both else ' '}\n{text}"),
        ]
        above = text
    assert said("vtt", cues(*shown)) == TIMED


@pytest.mark.parametrize("height", [2, 3])
@pytest.mark.parametrize("joint", ["\n", " "])
def test_roll_up_captions(height, joint):
    shown = [(start, joint.join(LINES[max(0, n + 1 - height) : n + 1])) for n, (start, _) in enumerate(TIMED)]
    assert said("vtt", cues(*((start, start + 4, text) for start, text in shown))) == TIMED
    assert said("json", json.dumps([{"start": start, "text": text} for start, text in shown])) == TIMED


def test_captions_that_grow_word_by_word():
    shown = [" ".join(line.split()[:count]) for line in LINES for count in range(1, len(line.split()) + 1)]
    assert " ".join(text for _, text in said("vtt", in_a_row(*shown))) == " ".join(LINES)


@pytest.mark.parametrize(
    "texts",
    [
        ["Row your boat", "Row your boat", "Row your boat"],
        ["<i>Hey</i> you", "<i>Hey</i> you"],
        ["We will go\nover the hill"] * 4,
        ["and it is", "it is true", "true to form"],
    ],
)
def test_real_repeats_stay(texts):
    assert len(said("vtt", in_a_row(*texts))) == len(texts)
    assert len({text for _, text in said("vtt", in_a_row(*texts))}) == len(set(texts))
