"""The child process behind `Reranker`. It answers with one score for each text."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
import tokenizers

from iriis.embedded.resident_child import Packet, serve

_QUERY_TOKENS = 48
_PAIR_TOKENS = 208


class CrossEncoder:
    def __init__(self, graph: str, tokenizer: str) -> None:
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Pairs side by side are quicker than one pair shared.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._threads = ThreadPoolExecutor(min(4, os.cpu_count() or 1))

    def __call__(self, request: Packet) -> Iterator[Packet]:
        query, texts = request.value
        return map(Packet, self._threads.map(partial(self.score, query), texts))

    def score(self, query: str, text: str) -> float:
        asked = self._ids(query, _QUERY_TOKENS)
        told = self._ids(text, _PAIR_TOKENS - len(asked))[1:]
        inputs = {
            "word": asked + told,
            "token_type": [0] * len(asked) + [1] * len(told),
            "position": list(range(len(asked) + len(told))),
        }
        batch = {name: np.array([row], dtype=np.int64) for name, row in inputs.items()}
        return float(self._session.run(None, batch)[0].item())

    def _ids(self, text: str, most: int) -> list[int]:
        *ids, end = self._tokenizer.encode(text, padding=None, truncation=None).ids
        return [*ids[: most - 1], end]


def main(graph: str, tokenizer: str) -> None:
    os.nice(5)  # A reply comes before a search.
    serve(lambda: CrossEncoder(graph, tokenizer))


if __name__ == "__main__":
    main(*sys.argv[1:])
