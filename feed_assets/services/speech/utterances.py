"""What was heard, in sentence-sized stretches with their times in the recording."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from feed_assets.services.speech.windows import Window

_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！", "؟", "।")
_LONGEST_PAUSE_S, _LONGEST_UTTERANCE_S = 1.5, 12.0
# Text that zlib shrinks by more than this is Whisper repeating itself.
_LOOP_COMPRESSION = 2.4


class Utterance(NamedTuple):
    start_s: float
    end_s: float
    text: str
    language: str | None


class Word(NamedTuple):
    """Times are in its window. The text has its leading space, if any."""

    start_s: float
    # Its edges may have taken in a pause, but this moment is in the word itself.
    spoken_s: float
    end_s: float
    text: str


def utterances(window: Window, words: Sequence[Word], language: str | None) -> list[Utterance]:
    heard: list[Utterance] = []
    for word in words:
        start_s, end_s = window.in_recording(word.start_s, word.end_s, around_s=word.spoken_s)
        if heard and _continues(heard[-1], start_s, end_s):
            heard[-1] = heard[-1]._replace(end_s=end_s, text=heard[-1].text + word.text)
        else:
            heard.append(Utterance(start_s, end_s, word.text, language))
    return [said._replace(text=said.text.strip()) for said in heard if any(map(str.isalnum, said.text))]


def is_loop(text: str) -> bool:
    # Characters, not bytes: the bytes of other scripts than Latin shrink that much in any text.
    return len(text) > _LOOP_COMPRESSION * len(zlib.compress(text.encode()))


def is_invented(no_speech_chance: float, mean_log_chance: float) -> bool:
    """The model doubts both that anyone spoke and the words that it gave, or the words are mere guesses."""
    return (no_speech_chance > 0.6 and mean_log_chance < -1) or mean_log_chance < -2


def _continues(said: Utterance, start_s: float, end_s: float) -> bool:
    if said.text.endswith(_SENTENCE_ENDS):
        return False
    return start_s - said.end_s <= _LONGEST_PAUSE_S and end_s - said.start_s <= _LONGEST_UTTERANCE_S
