"""Mixed work, while each part but the API is killed or stalled at seeded random times.

SOAK_CASES makes it smaller or larger, and SOAK_SEED makes it another.
"""

import asyncio
import os
import random
import time
from collections import Counter
from itertools import product
from statistics import median

import pytest

from tests.harness import eventually
from tests.soak.audit import Audit, all_ends
from tests.soak.cases import CALLS, MIX, TURNS, Case
from tests.soak.owner import ask
from tests.soak.stack import PARTS, running

CASES = int(os.environ.get("SOAK_CASES", "2000"))
SEED = int(os.environ.get("SOAK_SEED", "1"))
CONVERSATIONS = 8
# Each part is killed once and stalled once for so many cases.
ROUND = 400
# No worker is killed after this share of the cases, so that the last lives long enough to weigh.
LAST_WORKER = 0.4
# The shares of the cases over which each process's median resident size is compared.
WINDOWS = {"api": ((0.25, 0.4), (0.85, 1)), "worker": ((0.55, 0.7), (0.85, 1))}
GROWTH_MB = 10


def plan_faults(chance):
    """(cases begun, seconds after that, part, seconds of a stall or None for a kill), in order."""
    faults = []
    for part, kills in list(product(PARTS, (True, False))) * max(1, CASES // ROUND):
        share = LAST_WORKER if kills and part == "worker" else 0.97
        # Either side of the 3 s after which a silent worker's step is given to another attempt.
        stall = None if kills else chance.uniform(1, 8)
        faults.append((chance.randrange(int(CASES * share)), chance.random() / 2, part, stall))
    return sorted(faults)


class Soak:
    def __init__(self, stack, chance):
        kinds = chance.choices(list(MIX), list(MIX.values()), k=CASES)
        self.stack, self.faults = stack, plan_faults(chance)
        self.cases = [Case(kind, number) for number, kind in enumerate(kinds)]
        self.begun = self.injected = 0
        self.wrong = []
        # Each process's resident megabytes, as each case began.
        self.sizes = {name: {} for name in WINDOWS}

    async def run(self):
        async with asyncio.TaskGroup() as group:
            group.create_task(self._inject())
            for number in range(CONVERSATIONS):
                group.create_task(self._converse(f"lane-{number}"))
        await all_ends(self.stack.client)

    async def _converse(self, conversation):
        while await eventually(self._is_in_step, 300) and self.begun < CASES:
            case = self.cases[self.begun]
            self.begun += 1
            case.conversation = conversation
            self._weigh(case.number)
            try:
                await ask(self.stack.client, case)
            except (AssertionError, TimeoutError) as error:
                self.note(error, case)

    def note(self, error, case):
        """The soak goes on, so that one long run shows every fault."""
        self.wrong.append(f"{error!r} in {case}")
        print(self.wrong[-1])

    def _is_in_step(self):
        """A fast machine must not run out of cases while faults are still to come."""
        return all(self.begun < at + 20 for at, *_ in self.faults[self.injected :][:1])

    async def _inject(self):
        for at, delay, part, stall in self.faults:
            await eventually(lambda at=at: self.begun >= at, 600)
            await asyncio.sleep(delay)
            print(
                f"{time.strftime('%X')} case {self.begun}: {part} {'stalls' if stall else 'dies'}"
            )
            self.injected += 1
            await (self.stack.stall(part, stall) if stall else self.stack.kill(part))

    def _weigh(self, number):
        for name, sizes in self.sizes.items():
            if number >= WINDOWS[name][0][0] * CASES:
                sizes[number] = self.stack.started[name].memory_info().rss / 1e6

    def size(self, name, window):
        start, end = window
        return median(mb for at, mb in self.sizes[name].items() if start <= at / CASES < end)


@pytest.mark.slow
@pytest.mark.timeout(600 + 2 * CASES)
async def test_nothing_is_lost_doubled_or_made_up_while_every_part_fails(tmp_path):
    outcomes = Counter()
    async with running(tmp_path) as stack:
        soak, start = Soak(stack, random.Random(SEED)), time.monotonic()
        await soak.run()
        print(f"{CASES} cases and {soak.injected} faults in {time.monotonic() - start:.0f} s")
        audit = Audit(stack.client, stack.effects())
        for case in soak.cases:
            group = "turn" if case.kind in TURNS else case.kind if case.kind in CALLS else "task"
            try:
                outcomes[f"{group}: {await audit.check(case)}"] += 1
            except (AssertionError, ValueError) as error:
                soak.note(error, case)

    sizes = {name: [soak.size(name, each) for each in pair] for name, pair in WINDOWS.items()}
    print(*(f"{count:5} {outcome}" for outcome, count in sorted(outcomes.items())), sep="\n")
    print(*(f"{name}: {a:.1f} MB, then {b:.1f} MB" for name, (a, b) in sizes.items()), sep="\n")
    assert not soak.wrong
    # An Iriis that did nothing would pass every other check.
    assert outcomes["turn: answered, written once"] > CASES / 8
    for outcome in ("task: done, written once", "call: rang", "reminder: delivered"):
        assert outcomes[outcome] > CASES / 100, outcome
    assert all(late - early < GROWTH_MB for early, late in sizes.values())
