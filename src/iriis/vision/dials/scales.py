"""Picks the scales out of the numbers on a face: runs that climb evenly around one circle."""

import math
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from iriis.core.sight import Scale
from iriis.vision.dials.geometry import turn
from iriis.vision.dials.numbers import Number

_Chain = tuple[float, float, tuple[Number, ...]]  # Score, sweep and members.


@dataclass(frozen=True)
class Run:
    """`numbers` rise in value. `way` is 1 if they do so clockwise, else -1."""

    numbers: tuple[Number, ...]
    way: int
    score: float

    @property
    def radius(self) -> float:
        return float(np.median([number.radius for number in self.numbers]))

    @property
    def values(self) -> list[float]:
        return [number.value for number in self.numbers]

    @property
    def places(self) -> list[float]:
        """How far along the scale each number is from the first, in degrees."""
        steps = ((b.angle - a.angle) * self.way % 360 for a, b in pairwise(self.numbers))
        return list(accumulate(steps, initial=0.0))

    def place(self, angle: float) -> float:
        middle = self.places[-1] / 2
        return middle + float(turn((angle - self.numbers[0].angle) * self.way - middle))

    def value(self, place: float) -> float:
        """Between two numbers the scale is taken as even, and beyond them as it ended."""
        places, values = self.places, self.values
        inside = min(max(place, 0), places[-1])
        end = slice(3) if place < 0 else slice(-3, None)
        slope = np.ptp(values[end]) / np.ptp(places[end])
        return float(np.interp(inside, places, values) + slope * (place - inside))

    def place_of(self, value: float) -> float:
        places = [-720, *self.places, 1080]
        return float(np.interp(value, [self.value(place) for place in places], places))

    def is_numbered_at(self, angle: float) -> bool:
        """Whether the numbers on both sides of an angle were read."""
        after = bisect(self.places, self.place(angle))
        return (
            0 < after < len(self.numbers)
            and self.values[after] - self.values[after - 1] < 1.5 * self.step
        )

    def ends(self, start: float, sweep: float) -> Scale:
        """The values at the ends of an arc of ticks, in whole steps of the numbers."""
        first, last = self.values[0], self.values[-1]
        if sweep > 345:
            return self.holding(self.value(360)) if self.places[-1] > 280 else Scale(first, last)
        if self.places[-1] > 258:  # Few open scales go further: marks beyond are the maker's print.
            return Scale(first, last)
        ends = self.holding(
            *(self.value(self.place(a)) for a in (start, start + sweep)), slack=0.55
        )
        # A scale numbered from zero is far likelier to start there than to have lost its minuses.
        return Scale(first, ends.maximum) if first == 0 else ends

    def holding(self, *values: float, slack: float = 0.25) -> Scale:
        """The numbered range, widened by whole steps to within `slack` steps of `values`."""
        first, last = self.values[0], self.values[-1]
        low = first - max(0, math.ceil((first - min(values)) / self.step - slack)) * self.step
        high = last + max(0, math.ceil((max(values) - last) / self.step - slack)) * self.step
        # A zero is often hidden by the needle, or has no ticks beside it.
        if first > 0 and abs(low) <= self.step:
            low = 0.0
        return Scale(round(low, 6), round(high, 6))

    @property
    def step(self) -> float:
        return float(np.sort(np.diff(self.values))[(len(self.numbers) - 2) // 2])

    @property
    def is_clock(self) -> bool:
        per_turn = (self.values[-1] - self.values[0]) / self.places[-1] * 360
        top = self.value(self.place(-90)) % 12
        return (
            self.way == 1
            and abs(per_turn - 12) < 0.5
            and self.values[-1] <= 12
            and self.values[0] >= 1
            and (self.values[-1] > 10 or min(top, 12 - top) < 0.7)
        )


def find_runs(numbers: list[Number]) -> list[Run]:
    """The best first. No place on the face serves two of them."""
    runs: list[Run] = []
    while len(runs) < 3:
        found = [run for way in (1, -1) if (run := _best_run(numbers, way))]
        if not found:
            break
        runs.append(best := max(found, key=lambda run: run.score))
        numbers = [n for n in numbers if not any(n.is_at(m) for m in best.numbers)]
    return runs


def _best_run(numbers: list[Number], way: int) -> Run | None:
    numbers = sorted(numbers, key=lambda number: number.value)
    # For each number, the best run that ends in it by way of each other.
    ending: list[list[_Chain]] = []
    for last in numbers:
        runs = []
        for before, earlier in zip(numbers, ending, strict=False):
            step = (last.angle - before.angle) * way % 360
            apart = abs(last.radius - before.radius)
            if last.value == before.value or not 7 < step < 150 or apart > 0.2:
                continue
            gain = _worth(last) - 8 * max(0, apart - 0.07)
            gain -= max(0, abs(math.log(last.height / before.height)) - 0.4)
            options: list[_Chain] = [
                (_worth(before) + gain - 0.4 * (way < 0), step, (before, last))
            ]
            options += [
                (
                    score + gain - _unevenness(run[-2], run[-1], last, way),
                    sweep + step,
                    (*run, last),
                )
                for score, sweep, run in earlier
                if sweep + step < 355
            ]
            runs.append(max(options, key=lambda option: option[0]))
        ending.append(runs)
    best = max((run for runs in ending for run in runs), key=lambda run: run[0], default=None)
    return best and Run(best[2], way, best[0])


def _worth(number: Number) -> float:
    """Scales are numbered roundly."""
    figures = f"{abs(number.value):g}".replace(".", "").strip("0")
    return number.weight * (
        1 if len(figures.removesuffix("5")) <= 2 or number.value % 10 == 0 else 0.4
    )


def _unevenness(a: Number, b: Number, c: Number, way: int) -> float:
    rises = b.value - a.value, c.value - b.value
    steps = (b.angle - a.angle) * way % 360, (c.angle - b.angle) * way % 360
    bend = abs(math.log(rises[0] / steps[0] * steps[1] / rises[1]))
    ratio = max(rises) / min(rises)
    return 2.5 * max(0, bend - 0.06) + 0.35 * (abs(ratio - round(ratio)) > 0.01)
