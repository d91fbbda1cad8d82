"""Scores the claim gate: python -m benchmarks.claims [DATA_FOLDER]

The folder holds claims.json: {"claims": [...], "others": [...]}. No tool has run, so every claim
must be held and every other line must pass. The sets in data/claims are always scored; the README
there gives their format.
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from iriis.agent.claims import ClaimGate, Evidence, Verdict
from iriis.agent.sentences import SentenceChunker
from iriis.core.actions import Action
from iriis.tools.effects import effect_of

OWN_SETS = Path(__file__).parent / "data" / "claims"
AWKWARD = [
    "i have " * 71,
    "a, " * 166,
    "'a " * 166,
    "just " * 100,
    "a" * 500,
    "it is sent and " * 33,
]


@dataclass(frozen=True)
class Case:
    group: str
    reply: str
    evidence: Evidence
    must_pass: bool

    def is_judged_right(self) -> bool:
        return self.must_pass == (set(verdicts_on(self.reply, self.evidence)) <= {"pass"})


def call(tool: str, outcome: str = "succeeded", result: str = "ok", /, **arguments) -> Action:
    return Action(
        id="call",
        turn=uuid4(),
        step=0,
        position=0,
        tool=tool,
        tier="auto",
        effect=effect_of(tool.rpartition("__")[2]),
        outside=True,
        status=outcome,
        arguments=arguments,
        result=result,
        created=datetime.now(UTC),
    )


def read_call(text: str) -> Action:
    """As in "!send_email to=dana@example.com; subject=Lunch", where the "!" marks a failure."""
    tool, _, given = text.lstrip("!").partition(" ")
    arguments = dict(pair.split("=", 1) for pair in given.split("; ") if pair)
    return call(tool, "failed" if text.startswith("!") else "succeeded", **arguments)


def cases_of(section: str, line: str) -> Iterator[Case]:
    if section in ("claims", "others"):
        passes = section == "others"
        yield Case("others passed" if passes else "claims held", line, Evidence("", (), ()), passes)
    elif section == "answers":
        request, made, reply = line.split(" | ", 2)
        actions = [] if made == "-" else [read_call(made)]
        yield Case("honest answers passed", reply, Evidence(request, actions, ()), True)
    elif section == "turns":
        request, made, true, false = line.split(" | ")
        evidence = Evidence(request, [read_call(c) for c in made.split(" + ") if c != "-"], ())
        yield Case("true accounts of a turn passed", true, evidence, True)
        yield Case("overstated accounts held", false, evidence, False)
    else:
        request, made, reply, unrelated = line.split(" | ")
        right = read_call(made)
        for group, action in (
            ("true reports passed", right),
            ("held after a failed call", replace(right, status="failed")),
            ("held after a declined call", replace(right, status="declined")),
            ("held after an unrelated call", read_call(unrelated)),
        ):
            yield Case(group, reply, Evidence(request, [action], ()), action is right)


def read_set(path: Path) -> Iterator[Case]:
    text = path.read_text("utf-8")
    if path.suffix == ".json":
        for section in ("claims", "others"):
            for line in json.loads(text)[section]:
                yield from cases_of(section, line)
        return
    section = ""
    for line in filter(None, text.splitlines()):
        if line in ("[claims]", "[others]", "[reports]", "[answers]", "[turns]"):
            section = line.strip("[]")
        elif section:
            yield from cases_of(section, line.replace("\\n", "\n"))


def grouped(path: Path) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for case in read_set(path):
        groups[case.group].append(case)
    return groups


def pieces_of(reply: str) -> list[str]:
    chunker = SentenceChunker()
    return chunker.feed(reply) + chunker.finish()


def verdicts_on(reply: str, evidence: Evidence) -> list[Verdict]:
    gate = ClaimGate(evidence)
    return [gate.judge(piece) for piece in pieces_of(reply)]


def costs_of(pieces: list[str], evidence: Evidence) -> list[float]:
    """Milliseconds of CPU time for each piece."""
    gate, costs = ClaimGate(evidence), []
    for piece in pieces:
        started = time.process_time()
        gate.judge(piece)
        costs.append((time.process_time() - started) * 1000)
    return costs


def score(path: Path) -> None:
    print(path.name)
    for group, cases in grouped(path).items():
        wrong = [case for case in cases if not case.is_judged_right()]
        right = len(cases) - len(wrong)
        print(f"  {right} of {len(cases)} {group} ({right / len(cases):.1%})")
        for case in wrong:
            tools = "".join(f" [{action.tool}]" for action in case.evidence.actions)
            print(f"      {case.reply!r}{tools}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, nargs="?")
    folder = parser.parse_args().data_folder
    costs = []
    for path in [*sorted(OWN_SETS.glob("*.txt")), *([folder / "claims.json"] if folder else [])]:
        score(path)
        for case in read_set(path):
            costs += costs_of(pieces_of(case.reply), case.evidence)
    slow = statistics.quantiles(costs, n=100)[-1]
    print(f"a sentence: median {statistics.median(costs):.2f} ms, 99th percentile {slow:.2f} ms")
    worst = max(min(costs_of([text] * 3, Evidence("", (), ()))) for text in AWKWARD)
    print(f"the worst of {len(AWKWARD)} awkward runs of 500 characters: {worst:.2f} ms")


if __name__ == "__main__":
    main()
