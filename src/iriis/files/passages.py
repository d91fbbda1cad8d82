"""Cuts a file's text into passages, and ranks them against a question."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from iriis.core.words import stems, telling, words

PASSAGE_CHARACTERS = 800

_TABLE_RULE = re.compile(r"\|[ :|-]*-[ :|-]*\|")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_SENTENCE_END = re.compile(r"(?<=[\n。])|(?<=[.!?] )")
_MOST_TERMS = 40
_LONGEST_LABEL = 300


@dataclass(frozen=True)
class Passage:
    """`heading` and `columns` stand above it in the file, and are needed to read it alone."""

    text: str
    heading: str
    columns: str


def cut(text: str) -> list[Passage]:
    """Joined, the passages are the text. They end at line breaks where they can."""
    passages: list[Passage] = []
    lines: list[str] = []
    size, heading, columns, last, above = 0, "", "", "", ("", "")
    for line in _lines(text):
        is_heading = line.startswith("## ")
        if size + len(line) > PASSAGE_CHARACTERS or (is_heading and size > PASSAGE_CHARACTERS / 8):
            passages.append(Passage("".join(lines), *above))
            lines, size = [], 0
        if is_heading:
            heading, columns = line.strip()[:_LONGEST_LABEL], ""
        elif _TABLE_RULE.fullmatch(line.strip()):
            columns = last.strip()[:_LONGEST_LABEL]
        elif not line.strip():
            columns = ""
        if not lines:
            above = (heading, columns)
        lines.append(last := line)
        size += len(line)
    return [*passages, Passage("".join(lines), *above)] if lines else passages


def _lines(text: str) -> Iterator[str]:
    for line in text.splitlines(keepends=True):
        start = 0
        while len(line) - start > PASSAGE_CHARACTERS:
            earliest, end = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
            stops = (line.rfind(stop, earliest, end) + len(stop) for stop in (". ", "。", " "))
            end = next((stop for stop in stops if stop > earliest), end)
            yield line[start:end]
            start = end
        yield line[start:]


def scores(passages: Sequence[Passage], question: str) -> list[float]:
    """BM25 over words and pairs of words. Searching for each costs less than indexing the file."""
    texts = [f"{each.heading}\n{each.text}".casefold() for each in passages]
    totals = [0.0] * len(texts)
    for needle, pattern in _terms(question):
        counts = {n: len(pattern.findall(text)) for n, text in enumerate(texts) if needle in text}
        counts = {n: count for n, count in counts.items() if count}
        rarity = math.log(1 + (len(texts) - len(counts) + 0.5) / (len(counts) + 0.5))
        for n, count in counts.items():
            totals[n] += rarity * count / (count + 0.6)
    return totals


def from_best_sentence(text: str, question: str) -> str:
    """For where there is room for only a piece of a passage."""
    sentences = _SENTENCE_END.split(text)
    found = scores([Passage(each, "", "") for each in sentences], question)
    return "".join(sentences[found.index(max(found)) :])


def _terms(question: str) -> list[tuple[str, re.Pattern[str]]]:
    """For each term, a string that any match holds, and its pattern."""
    said = telling(words(question))[:_MOST_TERMS]
    roots = [_root(*pair) for pair in zip(said, stems(said), strict=True)]
    forms = [(root, _form(root)) for root in roots if root]
    forms += [
        (max(a, b, key=len), rf"{one}\W{{0,3}}{two}") for (a, one), (b, two) in pairwise(forms)
    ]
    return [(needle, re.compile(form)) for needle, form in dict.fromkeys(forms)]


def _root(word: str, stem: str) -> str:
    """A stem may end in letters that the word does not have, as "happi" does."""
    while not word.startswith(stem):
        stem = stem[:-1]
    return stem


def _form(root: str) -> str:
    """The word comes before the test of what precedes it, which lets `re` skip ahead to it."""
    literal = re.escape(root)
    if _UNSPACED.search(root):
        return literal
    if root.isdigit():
        return rf"{literal}(?<!\d{literal})(?!\d)"
    return rf"{literal}(?<![^\W\d_]{literal})" + (r"\w*" if len(root) > 3 else r"(?:e?s)?\b")
