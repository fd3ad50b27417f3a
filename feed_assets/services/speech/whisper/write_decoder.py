"""Whisper's decoder as a CTranslate2 model. The library's own converter needs PyTorch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

Weights = Mapping[str, np.ndarray]


def write_decoder(weights: Weights, published: Path, folder: Path) -> None:
    sizes, generation = _read_json(published / "config.json"), _read_json(published / "generation_config.json")
    # The format needs an encoder, but this one is never run, so one layer will do.
    spec = WhisperSpec(1, sizes["encoder_attention_heads"], sizes["decoder_layers"], sizes["decoder_attention_heads"])
    _fill_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "encoder.conv2")
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            _fill_layer(layer, weights, f"{side}.layers.{number}")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", spec.decoder.embeddings.weight)
    for number, layer in enumerate(spec.decoder.layer):
        _fill_cross_attention(layer.attention, weights, f"decoder.layers.{number}.encoder_attn")
    spec.register_vocabulary(_vocabulary(published / "tokenizer.json", sizes["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = _alignment_heads(sizes, generation)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


def _alignment_heads(sizes: dict[str, Any], generation: dict[str, Any]) -> list[list[int]]:
    """The attention heads that follow the words through time. Without a list that fits, the later layers'."""
    layers, heads = sizes["decoder_layers"], sizes["decoder_attention_heads"]
    listed = generation.get("alignment_heads")
    if listed and all(layer < layers for layer, _ in listed):
        return listed
    return [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _vocabulary(tokenizer_file: Path, size: int) -> list[str]:
    tokenizer = _read_json(tokenizer_file)
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    by_id |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    tokens = [by_id[number] for number in range(len(by_id))]
    # Older tokenizers leave out the time tokens, which come last.
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]


def _fill_layer(layer: Any, weights: Weights, name: str) -> None:
    inputs, output = layer.self_attention.linear
    _fill_linear(inputs, weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
    _fill_linear(output, weights, f"{name}.self_attn.out_proj")
    _fill_norm(layer.self_attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
    _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
    _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _fill_cross_attention(attention: Any, weights: Weights, name: str) -> None:
    query, key_and_value, output = attention.linear
    _fill_linear(query, weights, f"{name}.q_proj")
    _fill_linear(key_and_value, weights, f"{name}.k_proj", f"{name}.v_proj")
    _fill_linear(output, weights, f"{name}.out_proj")
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    """Several layers that read the same input become one. Whisper's keys have no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    no_bias = np.zeros(len(matrices[0]), np.float32)
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]
