"""From windows of speech to timed words. Greedy decoding is fast but can loop or skip, so each window is checked."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from feed_assets.core.concurrency import chunks
from feed_assets.services.speech.utterances import Utterance, Word, is_invented, is_loop, utterances
from feed_assets.services.speech.whisper.model import Decoded, Whisper
from feed_assets.services.speech.windows import Window

# A window is in the language of those around it, unless it is this plainly in another.
_PLAIN_CHANCE, _PLAIN_LENGTH_S = 0.9, 10
_UNSPACED_LANGUAGES = {"bo", "ja", "km", "lo", "my", "th", "yue", "zh"}
_LONGEST_WORDLESS_S = 4.0
_SHORTEST_HALVED_S = 10
_SPLIT_CHARACTER = "\N{REPLACEMENT CHARACTER}"


def hear(whisper: Whisper, windows: Sequence[Window], language: str | None) -> list[Utterance]:
    """What is said in these neighbouring windows of one recording."""
    encoded = [whisper.encode(window.samples) for window in windows]
    languages = [language] * len(windows) if language else _languages(whisper, windows, encoded)
    heard = []
    for spoken in set(languages):
        alike = [number for number, found in enumerate(languages) if found == spoken]
        for batch in chunks(alike, whisper.batch_size):
            for number, decoded in zip(batch, whisper.decode([encoded[n] for n in batch], spoken), strict=True):
                heard += _checked(whisper, windows[number], encoded[number], decoded, spoken)
    return sorted(heard, key=lambda utterance: utterance.start_s)


def _languages(whisper: Whisper, windows: Sequence[Window], encoded: list[np.ndarray]) -> list[str]:
    chances = [found for batch in chunks(encoded, whisper.batch_size) for found in whisper.language_chances(batch)]
    seconds: dict[str, float] = defaultdict(float)
    for window, found in zip(windows, chances, strict=True):
        for language, chance in found.items():
            seconds[language] += chance * window.length_s
    commonest = max(seconds, key=seconds.__getitem__)
    languages = []
    for window, found in zip(windows, chances, strict=True):
        own = max(found, key=found.__getitem__)
        languages.append(own if found[own] >= _PLAIN_CHANCE and window.length_s >= _PLAIN_LENGTH_S else commonest)
    return languages


def _checked(whisper: Whisper, window: Window, encoded: np.ndarray, decoded: Decoded, language: str) -> list[Utterance]:
    can_halve = window.length_s >= _SHORTEST_HALVED_S
    if decoded.is_cut_off or is_loop(whisper.text(decoded.tokens)):
        if can_halve:
            return _in_halves(whisper, window, language)
        (decoded,) = whisper.decode([encoded], language, bans_repeats=True)
    if not decoded.tokens or is_invented(decoded.no_speech_chance, decoded.mean_log_chance):
        return []
    words = _words(whisper, window, encoded, decoded.tokens, language)
    heard = utterances(window, words, language)
    if can_halve and _longest_wordless_s(words, window) > _LONGEST_WORDLESS_S:
        return max(heard, _in_halves(whisper, window, language), key=_letter_count)
    return heard


def _in_halves(whisper: Whisper, window: Window, language: str) -> list[Utterance]:
    halves = window.halves()
    encoded = [whisper.encode(half.samples) for half in halves]
    attempts = zip(halves, encoded, whisper.decode(encoded, language), strict=True)
    return [utterance for attempt in attempts for utterance in _checked(whisper, *attempt, language)]


def _words(whisper: Whisper, window: Window, encoded: np.ndarray, tokens: list[int], language: str) -> list[Word]:
    starts_s = whisper.token_starts_s(encoded, tokens, language, window.length_s)
    firsts = [0]
    for position in range(1, len(tokens)):
        piece = whisper.text([tokens[position]])
        if piece.startswith(" ") or (
            language in _UNSPACED_LANGUAGES and _starts_character(piece, whisper.text(tokens[firsts[-1] : position]))
        ):
            firsts.append(position)
    return [
        Word(starts_s[first], starts_s[first + 1], starts_s[after], whisper.text(tokens[first:after]))
        for first, after in pairwise([*firsts, len(tokens)])
    ]


def _starts_character(piece: str, before: str) -> bool:
    """A token may hold only some of a character's bytes."""
    return (piece[:1].isalnum() or piece.startswith(_SPLIT_CHARACTER)) and not before.endswith(_SPLIT_CHARACTER)


def _longest_wordless_s(words: list[Word], window: Window) -> float:
    return float(np.diff([0, *(word.start_s for word in words), window.length_s]).max())


def _letter_count(heard: list[Utterance]) -> int:
    return sum(len(utterance.text) for utterance in heard)
