"""Turns a BERT cross-encoder's safetensors into an 8-bit ONNX graph, with no need of torch.

The graph scores one pair at a time, so it has no padding and no mask.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_RUNTIME = "com.microsoft"
# Seven bits, since the sums of eight overflow on processors without VNNI.
_LARGEST_WEIGHT = 63


class _Graph:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = load_file(folder / "model.safetensors")
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def look_up(self, name: str, ids: str) -> str:
        table = self.weights[f"bert.embeddings.{name}_embeddings.weight"].astype(np.float16)
        return self.node("Cast", self.node("Gather", table, ids), to=TensorProto.FLOAT)

    def dense(self, name: str, states: str) -> str:
        weight, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-9) / _LARGEST_WEIGHT
        small = np.round(weight / scale).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", states, small, scale, "", bias, domain=_RUNTIME)

    def normal_sum(self, name: str, one: str, other: str) -> str:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total, epsilon = self.node("Add", one, other), self.config["layer_norm_eps"]
        return self.node("LayerNormalization", total, weight, bias, epsilon=epsilon)

    def layer(self, name: str, asking: str, states: str) -> str:
        attended = self.node(
            "MultiHeadAttention",
            self.dense(f"{name}.attention.self.query", asking),
            self.dense(f"{name}.attention.self.key", states),
            self.dense(f"{name}.attention.self.value", states),
            num_heads=self.config["num_attention_heads"],
            domain=_RUNTIME,
        )
        attended = self.dense(f"{name}.attention.output.dense", attended)
        states = self.normal_sum(f"{name}.attention.output", attended, asking)
        wide = self.node("Gelu", self.dense(f"{name}.intermediate.dense", states))
        return self.normal_sum(f"{name}.output", self.dense(f"{name}.output.dense", wide), states)


def build(folder: Path, target: Path) -> None:
    graph = _Graph(folder)
    inputs = ("word", "token_type", "position")
    words, types, positions = (graph.look_up(name, name) for name in inputs)
    states = graph.normal_sum("bert.embeddings", graph.node("Add", words, types), positions)
    *layers, last = (f"bert.encoder.layer.{n}" for n in range(graph.config["num_hidden_layers"]))
    for name in layers:
        states = graph.layer(name, states, states)
    # The score is read from the first token, so the last layer can leave out the others.
    first = graph.layer(last, graph.node("Gather", states, np.array([0]), axis=1), states)
    score = graph.dense("classifier", graph.node("Tanh", graph.dense("bert.pooler.dense", first)))
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "cross-encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in inputs],
            [helper.make_tensor_value_info(score, TensorProto.FLOAT, [1, 1, 1])],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
    partial = target.with_suffix(".partial")
    partial.write_bytes(model.SerializeToString())
    partial.replace(target)
