"""A sentence model in ONNX, run without PyTorch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.embedding import Embedding
from feed_assets.services.embedding.tokens import hub_tokenizer, model_file

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


@cache
def load_session(model: str) -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One thread a call and one call a core is much faster than batches on shared threads.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    weights: Path = model_file(model, *_WEIGHTS)
    try:
        return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise FeedError(f"{weights} can't be loaded; delete it to download it again: {error}") from error


def embed_locally(model: str, window: int, texts: Sequence[str]) -> np.ndarray:
    """One text a call, so that a vector never depends on what was batched with it."""
    session, tokenizer = load_session(model), hub_tokenizer(model)
    input_names = [wanted.name for wanted in session.get_inputs()]
    vectors = []
    for text in texts:
        tokens = tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids
        # Passages always fit. Only an overlong query loses its end.
        ids = np.array([tokens if len(tokens) <= window else tokens[: window - 1] + tokens[-1:]])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors.append(session.run(None, {name: given[name] for name in input_names})[0][0].mean(axis=0))
    return np.array(vectors)


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def embed_freely(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors from the default local model, for checks whose thresholds were measured on it."""
    default = Embedding()
    return unit(embed_locally(default.model, default.window, texts))
