import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from feed_assets.services.speech.windows import FRAME_SAMPLES, speech_windows
from feed_assets_tests.spoken import SENTENCES, compose, music, silence

PARTS = st.lists(
    st.tuples(st.sampled_from(sorted(SENTENCES)), st.floats(0, 6)), min_size=1, max_size=7, unique_by=lambda p: p[0]
)


@settings(max_examples=8)
@given(PARTS, st.integers(1000, 100_000))
def test_windows_hold_all_speech_once_however_the_sound_arrives(parts, block_size):
    samples, spans = compose(*[part for pair in parts for part in pair])

    windows = list(speech_windows(np.split(samples, range(block_size, len(samples), block_size)), longest_s=12))

    numbers = np.concatenate([window.numbers for window in windows])
    assert (np.diff(numbers) > 0).all()
    assert all(window.length_s <= 12 for window in windows)
    assert np.array_equal(numbers, np.concatenate([window.numbers for window in speech_windows([samples], 12)]))
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    assert np.array_equal(np.concatenate([window.frames for window in windows]), frames[numbers])
    loud = np.flatnonzero(np.abs(frames).max(axis=1) > 3000)
    assert np.isin(loud, numbers).mean() > 0.98, spans


def test_silence_noise_and_music_give_no_window():
    noise = np.random.default_rng(0).normal(scale=1500, size=160_000).astype(np.int16)

    assert list(speech_windows([silence(10), music(20), noise])) == []


def test_a_stretch_never_reaches_over_a_pause_that_was_cut_out():
    samples, spans = compose("bees", 60, "train")
    (window,) = speech_windows([samples])

    start_s, end_s = window.in_recording(3, 6, around_s=5.5)

    assert spans["train"][0] - 0.5 < start_s < end_s < spans["train"][1]
