"""Runs a Piper voice in two halves, so that a phrase's sound starts before all of it is made."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from onnx.utils import Extractor

from iriis.core.errors import IriisError

_DECODER_START = "dec.conv_pre.weight"
# In the model's frames of about 12 ms. With this margin, the pieces equal the whole.
_MARGIN = 12
_FIRST_PIECE, _LONGEST_PIECE = 36, 300


class Vits:
    """The encoder takes a whole phrase. The decoder, most of the work, looks only nearby."""

    def __init__(self, path: Path) -> None:
        model = onnx.load(path)
        graph = model.graph
        cut = next((node.input[0] for node in graph.node if _DECODER_START in node.input), None)
        if cut is None:
            raise IriisError("it is not a Piper voice")
        latent = onnx.helper.make_tensor_value_info(cut, onnx.TensorProto.FLOAT, [1, None, None])
        graph.value_info.append(latent)
        inputs, halves = [each.name for each in graph.input], Extractor(model)
        # A voice with several speakers tells both halves which one. It is the first.
        self._speaker = {"sid": np.array([0])} if "sid" in inputs else {}
        self._cut = cut
        self._encoder = _session(halves.extract_model(inputs, [cut]))
        self._decoder = _session(
            halves.extract_model([cut, *self._speaker], [graph.output[0].name])
        )

    def sound(self, phonemes: list[int], scales: list[float]) -> Iterator[NDArray[np.float32]]:
        given = {
            "input": np.array([phonemes]),
            "input_lengths": np.array([len(phonemes)]),
            "scales": np.array(scales, np.float32),
        }
        [latent] = self._encoder.run(None, given | self._speaker)
        start, size = 0, _FIRST_PIECE
        while start < latent.shape[2]:
            lead = min(start, _MARGIN)
            piece = latent[:, :, start - lead : start + size + _MARGIN]
            samples = self._decoder.run(None, {self._cut: piece} | self._speaker)[0].ravel()
            hop = len(samples) // piece.shape[2]
            yield samples[lead * hop : (lead + size) * hop]
            start, size = start + size, min(size * 3, _LONGEST_PIECE)


def _session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # On two cores a second thread only waits for the turn that is being answered.
    options.intra_op_num_threads = max(1, min((os.cpu_count() or 1) // 2, 4))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # No two phrases have the same length.
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
