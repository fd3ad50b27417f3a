"""The loaded model. Each call takes one core, and any number of threads may call at once."""

import json
import threading
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import ctranslate2
import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from feed_assets.core.errors import FeedError
from feed_assets.services.speech.whisper.files import ENCODER, SIZES, TOKENIZER, converted_folder
from feed_assets.services.speech.whisper.mel import log_mel

_ENCODED_FRAME_S = 0.02
# Up to this width, averaging the encoded frames in pairs was measured to save a third of the decoding, at little
# cost in words. Whoever picks a larger model wants every word.
_WIDEST_POOLED = 512
# The decoder keeps keys and values for each frame of each window, so large models and many threads get small batches.
_BATCH_BYTES = 450e6
_WINDOWS_AT_ONCE, _SMALLEST_SHARE = 16, 4
# English is far from filling the decoder in 30 seconds, so its loops can be cut short. Other scripts come close.
_MOST_ENGLISH_TOKENS, _MOST_TOKENS = 200, 440
_loading = threading.Lock()


class Decoded(NamedTuple):
    tokens: list[int]
    mean_log_chance: float
    no_speech_chance: float
    is_cut_off: bool


class Whisper:
    def __init__(self, model: str, threads: int) -> None:
        folder = converted_folder(model)
        sizes = json.loads((folder / SIZES).read_bytes())
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._encoder = onnxruntime.InferenceSession(folder / ENCODER, options, providers=["CPUExecutionProvider"])
        self._decoder = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=1, inter_threads=threads
        )
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        self._bands = sizes["num_mel_bins"]
        self._pooling = 2 if sizes["d_model"] <= _WIDEST_POOLED else 1
        window_bytes = 8 * sizes["decoder_layers"] * sizes["d_model"] * sizes["max_source_positions"] / self._pooling
        share = max(_SMALLEST_SHARE, _WINDOWS_AT_ONCE // threads)
        self.batch_size = max(1, min(share, int(_BATCH_BYTES / window_bytes)))

    def encode(self, samples: np.ndarray) -> np.ndarray:
        frames = self._encoder.run(None, {"mel": log_mel(samples, self._bands)[None]})[0][0]
        return frames.reshape(-1, self._pooling, frames.shape[1]).mean(axis=1)

    def language_chances(self, encoded: Sequence[np.ndarray]) -> list[dict[str, float]]:
        if not self._decoder.is_multilingual:
            return [{"en": 1.0} for _ in encoded]
        detected = self._decoder.detect_language(_stacked(encoded))
        return [{token.strip("<|>"): chance for token, chance in chances} for chances in detected]

    def decode(self, encoded: Sequence[np.ndarray], language: str, bans_repeats: bool = False) -> list[Decoded]:
        prompt = [*self._opening(language), self._token("<|notimestamps|>")]
        most = _MOST_ENGLISH_TOKENS if language == "en" else _MOST_TOKENS
        results = self._decoder.generate(
            _stacked(encoded),
            [prompt] * len(encoded),
            beam_size=1,
            max_length=2 * most,  # The library gives half of this to a prompt.
            no_repeat_ngram_size=3 if bans_repeats else 0,
            return_scores=True,
            return_no_speech_prob=True,
        )
        end = self._token("<|endoftext|>")
        return [
            Decoded(
                [t for t in r.sequences_ids[0] if t < end],
                r.scores[0],
                r.no_speech_prob,
                len(r.sequences_ids[0]) >= most,
            )
            for r in results
        ]

    def token_starts_s(self, encoded: np.ndarray, tokens: list[int], language: str, length_s: float) -> list[float]:
        """When in the window each token begins, and then when the last one ends."""
        frame_s = _ENCODED_FRAME_S * self._pooling
        mel_frames = 2 * max(2, int(length_s / frame_s))
        (aligned,) = self._decoder.align(
            _stacked([encoded]), self._opening(language), [tokens], mel_frames, median_filter_width=3
        )
        first_frames = dict(reversed(aligned.alignments))
        return [first_frames[position] * frame_s for position in range(len(tokens) + 1)]

    def text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens)

    def _opening(self, language: str) -> list[int]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._decoder.is_multilingual else []
        return [self._token(name) for name in ("<|startoftranscript|>", *task)]

    def _token(self, name: str) -> int:
        if (token := self._tokenizer.token_to_id(name)) is None:
            raise FeedError(f"The speech model doesn't know {name.strip('<|>')!r}; check speech.language")
        return token


def load_whisper(model: str, threads: int) -> Whisper:
    """Once a process, however many threads ask at the same time."""
    with _loading:
        return _loaded(model, threads)


@cache
def _loaded(model: str, threads: int) -> Whisper:
    return Whisper(model, threads)


def _stacked(encoded: Sequence[np.ndarray]) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(np.stack(encoded))
