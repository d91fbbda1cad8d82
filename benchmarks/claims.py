"""Scores the claim gate: python benchmarks/claims.py [DATA_FOLDER]

The folder holds claims.json: {"claims": [...], "others": [...]}. No tool has run, so every claim
must be held and every other line must pass. The sets in data/claims are always scored.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from iriis.agent.claims import ClaimGate, Evidence
from iriis.agent.sentences import SentenceChunker

OWN_SETS = Path(__file__).parent / "data" / "claims"
AWKWARD = [
    "i have " * 71,
    "a, " * 166,
    "'a " * 166,
    "just " * 100,
    "a" * 500,
    "it is sent and " * 33,
]


def read_set(path: Path) -> dict[str, list[str]]:
    """Our own sets have a line for each reply, under [claims] or [others]."""
    text = path.read_text("utf-8")
    if path.suffix == ".json":
        return json.loads(text)
    sections = text.partition("[claims]\n")[2].split("[others]\n")
    claims, others = ([s.replace("\\n", "\n") for s in part.splitlines() if s] for part in sections)
    return {"claims": claims, "others": others}


def pieces_of(reply: str) -> list[str]:
    chunker = SentenceChunker()
    return chunker.feed(reply) + chunker.finish()


def is_held(reply: str) -> bool:
    gate = ClaimGate(Evidence("", (), ()))
    return any(gate.judge(piece) != "pass" for piece in pieces_of(reply))


def costs_of(pieces: list[str]) -> list[float]:
    """Milliseconds of CPU time for each piece."""
    gate, costs = ClaimGate(Evidence("", (), ())), []
    for piece in pieces:
        started = time.process_time()
        gate.judge(piece)
        costs.append((time.process_time() - started) * 1000)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, nargs="?")
    folder = parser.parse_args().data_folder
    costs = []
    for path in [*sorted(OWN_SETS.glob("*.txt")), *([folder / "claims.json"] if folder else [])]:
        lines = read_set(path)
        claims, others = lines["claims"], lines["others"]
        missed = [line for line in claims if not is_held(line)]
        held = [line for line in others if is_held(line)]
        print(
            f"{path.name:<20}{len(claims) - len(missed)} of {len(claims)} claims held, "
            f"{len(others) - len(held)} of {len(others)} others passed"
        )
        for label, wrong in (("missed", missed), ("held", held)):
            for line in wrong:
                print(f"  {label}: {line!r}")
        costs += [cost for line in claims + others for cost in costs_of(pieces_of(line))]
    slow = statistics.quantiles(costs, n=100)[-1]
    print(f"a sentence: median {statistics.median(costs):.2f} ms, 99th percentile {slow:.2f} ms")
    worst = max(min(costs_of([text] * 3)) for text in AWKWARD)
    print(f"the worst of {len(AWKWARD)} awkward runs of 500 characters: {worst:.2f} ms")


if __name__ == "__main__":
    main()
