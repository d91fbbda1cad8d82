"""Scores the sentence chunker: python -m benchmarks.sentences DATA_FOLDER

The folder holds sentences.json, a list of {"text": ..., "sentences": [...]}.
"""

import argparse
import json
import random
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from iriis.agent.sentences import SentenceChunker


def at_random(text: str) -> list[str]:
    cuts = sorted(random.Random(text).choices(range(len(text) + 1), k=len(text) // 4))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


CHUNKINGS: dict[str, Callable[[str], Iterable[str]]] = {
    "whole": lambda text: [text],
    "by character": list,
    "by word": lambda text: re.findall(r"\s*\S+|\s+", text),
    "at random": at_random,
}


def split(chunks: Iterable[str]) -> list[str]:
    chunker = SentenceChunker()
    pieces = [piece for chunk in chunks for piece in chunker.feed(chunk)]
    return [piece.strip() for piece in pieces + chunker.finish()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    cases = json.loads((parser.parse_args().data_folder / "sentences.json").read_text("utf-8"))

    missed: dict[str, list[str]] = {}
    for name, cut in CHUNKINGS.items():
        results = [(case, split(cut(case["text"]))) for case in cases]
        wrong = {case["text"]: found for case, found in results if found != case["sentences"]}
        missed |= wrong
        print(f"{name:<16}{len(cases) - len(wrong)} of {len(cases)}")
    print(f"{'under all':<16}{len(cases) - len(missed)} of {len(cases)}")
    for found in missed.values():
        print("  missed:", " | ".join(found))

    for size in (50_000, 200_000):
        started = time.process_time()
        split("word " * (size // 5))
        cost = (time.process_time() - started) / size
        print(f"{size // 1000} kB without a stop, by character: {cost * 1e6:.1f} µs each")


if __name__ == "__main__":
    main()
