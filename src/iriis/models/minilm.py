"""MiniLM on onnxruntime. It is slow to import and it blocks, so use it through `Embedder`."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
import tokenizers
from numpy.typing import NDArray

from iriis.core.text import clean

Vectors = NDArray[np.float32]

_DIMENSIONS = 384
_CHARACTERS_PER_TOKEN = 12  # Generous: it only spares the tokenizer the middle of a huge text.


@dataclass(frozen=True)
class Embedding:
    """`whole` stands for the text, and each row of `tokens` for one word in its context."""

    whole: Vectors
    tokens: Vectors


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


class MiniLM:
    def __init__(self, weights: Path, tokenizer: Path, kept: Path) -> None:
        self._kept = kept
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(2, os.cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(self, text: str, most_tokens: int) -> Embedding:
        """A longer text loses its middle, since people put the request first or last."""
        if len(text) > 2 * (side := most_tokens * _CHARACTERS_PER_TOKEN):
            text = f"{text[:side]} {text[-side:]}"
        ids = self._tokenizer.encode(clean(text), padding=None, truncation=None).ids
        if len(ids) > most_tokens:
            tail = most_tokens // 4
            ids = ids[: most_tokens - tail] + ids[-tail:]
        batch = np.array([ids], dtype=np.int64)
        inputs = {
            "input_ids": batch,
            "attention_mask": np.ones_like(batch),
            "token_type_ids": np.zeros_like(batch),
        }
        states = self._session.run(None, inputs)[0][0]
        # The first and last tokens are markers, not words.
        return Embedding(unit(states.mean(axis=0)), unit(states[1:-1] if len(ids) > 2 else states))

    def recall(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """The vectors kept on disk. That file only saves time, so its faults are passed over."""
        found = {}
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._kept)) as db:
            for text in texts:
                row = db.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)])
                for (vector,) in row:
                    found[text] = np.frombuffer(vector, np.float32, _DIMENSIONS)
        return found

    def keep(self, vectors: Mapping[str, Vectors]) -> None:
        rows = [(_key(text), vector.tobytes()) for text, vector in vectors.items()]
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._kept, timeout=0.2)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def _key(text: str) -> bytes:
    return sha256(text.encode(errors="replace")).digest()
