"""Converts Whisper from the hub's safetensors to CTranslate2's int8, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec  # type: ignore[import-untyped]
from safetensors.numpy import load_file

SOURCES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]


def convert(source: Path, target: Path) -> None:
    """`target` appears whole or not at all."""
    sizes, generation, tokenizer = (
        json.loads((source / name).read_bytes()) for name in SOURCES[:3]
    )
    if sizes.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    spec = WhisperSpec(
        *(sizes["encoder_layers"], sizes["encoder_attention_heads"]),
        *(sizes["decoder_layers"], sizes["decoder_attention_heads"]),
    )
    _Weights(source / "model.safetensors").fill(spec)
    spec.register_vocabulary(_vocabulary(tokenizer, sizes["vocab_size"]))
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize("int8")

    scratch = target.with_name(f"{target.name}.partial")
    for folder in (scratch, target):
        shutil.rmtree(folder, ignore_errors=True)
    scratch.mkdir(parents=True)
    spec.save(str(scratch))
    shutil.copyfile(source / "tokenizer.json", scratch / "tokenizer.json")
    scratch.rename(target)


def _vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    known = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    known |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    # Older tokenizers leave out the timestamps, which come last.
    return [known.get(n, f"<|{(n - len(known)) * 0.02:.2f}|>") for n in range(size)]


class _Weights:
    def __init__(self, file: Path) -> None:
        self._tensors = {
            name.removeprefix("model."): tensor.astype(np.float32, copy=False)
            for name, tensor in load_file(file).items()
        }

    def fill(self, spec: Any) -> None:
        encoder, decoder = spec.encoder, spec.decoder
        self._linear(encoder.conv1, "encoder.conv1")
        self._linear(encoder.conv2, "encoder.conv2")
        decoder.embeddings.weight = self._tensors["decoder.embed_tokens.weight"]
        decoder.projection.weight = self._tensors.get("proj_out.weight", decoder.embeddings.weight)
        for name, half in (("encoder", encoder), ("decoder", decoder)):
            half.position_encodings.encodings = self._tensors[f"{name}.embed_positions.weight"]
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                at = f"{name}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", ("q k v", "out"))
                if half is decoder:
                    self._attention(layer.attention, f"{at}.encoder_attn", ("q", "k v", "out"))
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")

    def _attention(self, spec: Any, name: str, groups: tuple[str, ...]) -> None:
        """The projections of a group are fused into one."""
        for linear, group in zip(spec.linear, groups, strict=True):
            self._linear(linear, *(f"{name}.{each}_proj" for each in group.split()))
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        weights = [self._tensors.pop(f"{name}.weight") for name in names]
        none = np.zeros(len(weights[0]), np.float32)  # Keys have no bias.
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", none) for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
