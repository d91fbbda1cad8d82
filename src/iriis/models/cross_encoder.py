"""The child process behind `Reranker`. It answers each line of JSON, and ends with its input."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
import tokenizers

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
    model = CrossEncoder(graph, tokenizer)
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
        for line in sys.stdin:
            query, texts = json.loads(line)
            print(json.dumps(list(threads.map(partial(model.score, query), texts))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
