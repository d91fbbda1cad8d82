"""Matching by meaning. It needs numpy, so it is imported only once the embedder has loaded."""

import asyncio
import re
from collections.abc import Mapping, Sequence

import numpy as np

from iriis.core.tools import Tool
from iriis.models.embeddings import Embedder
from iriis.models.minilm import Embedding, Vectors, unit
from iriis.tools.routing_words import spaced

_CLAUSE_END = re.compile(r"(?<=[.!?:;,])\s+| and | or ")
_MOST_CLAUSES = 8
# How much is taken away of what all the tools have in common.
_CENTRING = 0.7
# A tool that does many things matches each of them weakly, so breadth is made up for. The caps
# keep a large server of similar, wordy tools from outranking a better match.
_TYPICAL_WEIGHT, _MOST_TYPICAL = 0.4, 0.2
_LENGTH_WEIGHT, _MOST_WORDS = 0.03, 40
# A short description misses words that those of similar tools have, so their scores count a little.
_NEIGHBOURS, _NEIGHBOUR_WEIGHT, _MOST_LIKENESS = 5, 0.15, 0.4


class MeaningIndex:
    def __init__(self, texts: Mapping[str, Sequence[str]], vectors: Mapping[str, Vectors]) -> None:
        """`texts` has, by each tool's name, its whole text and then its parts."""
        self._names = list(texts)
        wholes = np.stack([vectors[each[0]] for each in texts.values()])
        parts = np.stack([vectors[text] for each in texts.values() for text in each])
        centre = wholes.mean(axis=0)
        self._wholes = unit(wholes - _CENTRING * centre)
        self._parts = unit(parts - _CENTRING * centre)
        self._starts = np.cumsum([0, *map(len, texts.values())])[:-1]

        words = np.array([len(each[0].split()) for each in texts.values()])
        breadth = _TYPICAL_WEIGHT * np.minimum(wholes @ centre, _MOST_TYPICAL)
        breadth += _LENGTH_WEIGHT * np.log(np.minimum(words, _MOST_WORDS))
        self._breadth = breadth - breadth.mean()

        likeness = self._wholes @ self._wholes.T
        np.fill_diagonal(likeness, 0)
        self._neighbours = np.argsort(-likeness)[:, :_NEIGHBOURS].copy()
        self._likeness = np.take_along_axis(likeness, self._neighbours, 1).clip(0, _MOST_LIKENESS)

    def scores(self, query: Embedding) -> dict[str, float]:
        """Whole against whole, the query against a tool's best part, and its best words."""
        whole = self._wholes @ query.whole
        best_part = np.maximum.reduceat(self._parts @ query.whole, self._starts)
        best_words = np.sort(self._wholes @ query.tokens.T)[:, -2:].mean(axis=1)
        scores = 0.3 * whole + 0.3 * best_part + 0.4 * best_words
        shared = (scores[self._neighbours] * self._likeness).sum(axis=1)
        scores = scores + _NEIGHBOUR_WEIGHT * shared + self._breadth
        return dict(zip(self._names, scores.tolist(), strict=True))


async def build(tools: Sequence[Tool], embedder: Embedder) -> MeaningIndex:
    texts = await asyncio.to_thread(lambda: {tool.name: _texts(tool) for tool in tools})
    vectors = await embedder.embed_all([text for each in texts.values() for text in each])
    return await asyncio.to_thread(MeaningIndex, texts, vectors)


def _texts(tool: Tool) -> list[str]:
    name = spaced(tool.own_name)
    clauses = [each for each in _CLAUSE_END.split(tool.description) if each.strip()]
    return [f"{name}: {tool.description}", name, *clauses[:_MOST_CLAUSES]]
