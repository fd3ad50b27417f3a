"""With the real model."""

import re

import pytest

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.speech import DEFAULT_MODEL
from feed_assets.services.speech.utterances import is_loop
from feed_assets.services.speech.whisper.hearing import hear
from feed_assets.services.speech.whisper.model import load_whisper
from feed_assets.services.speech.windows import speech_windows
from feed_assets_tests.spoken import SENTENCES, compose, music

TALK = ("lighthouse", 1, "glacier", 1, "violin", 1, "train")


@pytest.fixture
def whisper():
    return load_whisper(DEFAULT_MODEL, 2)


def words(text):
    return re.findall(r"\w+", text.lower())


def heard_in(whisper, *parts, language=None):
    samples, spans = compose(*parts)
    return hear(whisper, list(speech_windows([samples])), language), spans


def spoil_first_decoding(monkeypatch, whisper, spoil):
    decode, calls = whisper.decode, []

    def spoiled(*arguments, **options):
        calls.append(decode(*arguments, **options))
        return [d._replace(tokens=spoil(d.tokens)) for d in calls[0]] if len(calls) == 1 else calls[-1]

    monkeypatch.setattr(whisper, "decode", spoiled)


def test_sentences_keep_their_times_across_music_and_long_pauses(whisper):
    heard, spans = heard_in(whisper, music(35), "lighthouse", 70, "glacier", 0.5, "violin", music(12), "train", 20)

    assert [words(said.text) for said in heard] == [words(SENTENCES[name]) for name in spans]
    for said, span in zip(heard, spans.values(), strict=True):
        assert (said.start_s, said.end_s) == pytest.approx(span, abs=1)
        assert said.language == "en"


def test_the_language_is_detected_after_an_opening_of_music(whisper):
    heard, _ = heard_in(whisper, music(40), "german")

    assert {said.language for said in heard} == {"de"}
    assert "kindern" in words(" ".join(said.text for said in heard))


@pytest.mark.parametrize("spoil", [lambda tokens: tokens[:3] * 40, lambda tokens: tokens[:12]], ids=["loop", "stop"])
def test_a_window_that_loops_or_stops_early_is_decoded_again(whisper, monkeypatch, spoil):
    spoil_first_decoding(monkeypatch, whisper, spoil)

    heard, spans = heard_in(whisper, *TALK)

    assert words(" ".join(said.text for said in heard)) == words(" ".join(SENTENCES[name] for name in spans))


def test_a_loop_in_a_short_window_is_decoded_again(whisper, monkeypatch):
    spoil_first_decoding(monkeypatch, whisper, lambda tokens: tokens[:3] * 40)

    heard, _ = heard_in(whisper, "violin")

    assert [words(said.text) for said in heard] == [words(SENTENCES["violin"])]


def test_loops_are_told_from_speech_in_any_script():
    assert is_loop("No, " * 30)
    assert is_loop("ありがとう" * 30)
    assert not is_loop(" ".join(SENTENCES.values()))
    assert not is_loop("आज मौसम बहुत अच्छा है और हम बच्चों के साथ बगीचे में जा रहे हैं। कल हम नदी के किनारे गाँव जाएँगे।")


def test_a_language_that_the_model_lacks_is_named(whisper):
    with pytest.raises(FeedError, match=r"speech\.language"):
        heard_in(whisper, "bees", language="xx")
