"""The child process behind `Detector`. It keeps no state: a sound's own comes with each request."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from iriis.embedded.resident_child import Packet, serve
from iriis.voice.sound import FRAME_BYTES

# From silero-vad 6.3, whose package cannot be installed without torch.
_MODEL = Path(__file__).parent / "silero" / "silero_vad_16k_sequence.onnx"
_FRAME = FRAME_BYTES // 2
_OVERLAP = 64
_MEMORY = 128


class Silero:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_MODEL, options, ["CPUExecutionProvider"])

    def __call__(self, request: Packet) -> Iterator[Packet]:
        """The data is the state, whose length is the value, then whole frames."""
        state = np.frombuffer(request.data[: request.value], np.float32)
        if not state.size:
            state = np.zeros(2 * _MEMORY + _OVERLAP, np.float32)
        hidden, cell = state[:-_OVERLAP].reshape(2, 1, 1, _MEMORY)
        fresh = np.frombuffer(request.data[request.value :], "<i2").astype(np.float32) / 32768
        samples = np.concatenate([state[-_OVERLAP:], fresh])
        frames = np.lib.stride_tricks.sliding_window_view(samples, _OVERLAP + _FRAME)[::_FRAME]
        odds, hidden, cell = self._session.run(None, {"input": frames, "h": hidden, "c": cell})
        yield Packet(
            odds.tolist(), b"".join(x.tobytes() for x in (hidden, cell, fresh[-_OVERLAP:]))
        )


if __name__ == "__main__":
    serve(Silero)
