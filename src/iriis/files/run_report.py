"""The report of a run of a procedure, as the Markdown that the studio makes a PDF of."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from iriis.core.camera import Measurement, Run
from iriis.core.text import as_markdown, shorten
from iriis.store.records import StepOutcome

_MOST_READINGS = 500
_HOW = {"seen": "Seen by the camera", "done": "Called done by the owner", "skipped": "Skipped"}
_SOURCES = {"model": "Model", "dial": "Needle", "digits": "Digits"}
_RANGES = {True: "In range", False: "**OUT OF RANGE**", None: "No range set"}


@dataclass(frozen=True)
class RunReport:
    """`readings` are in the order of their times. A step's photo is placed under its `step`."""

    run: Run
    outcomes: Sequence[StepOutcome]
    readings: Sequence[Measurement]
    zone: ZoneInfo

    @property
    def name(self) -> str:
        return f"{self.run.title[:45]} {self.run.began.astimezone(self.zone):%Y-%m-%d}"

    @property
    def tally(self) -> str:
        counts = Counter(_HOW[each.how].lower() for each in self.outcomes)
        counts["not reached"] = len(self.run.steps) - len(self.outcomes)
        steps = ", ".join(f"{count} {how}" for how, count in counts.items() if count)
        outside = sum(each.in_range is False for each in self.readings)
        readings = f"{len(self.readings):,}, with {outside:,} out of range"
        return f"Steps: {steps}.\nReadings: {readings if self.readings else 'none'}."

    @property
    def markdown(self) -> str:
        began, ended = self.run.began.astimezone(self.zone), self.run.ended
        end = f"ended {self._time(ended)}" if ended else "has not ended"
        times = f"Began {began:%Y-%m-%d %H:%M:%S} and {end} ({as_markdown(str(self.zone))})."
        title = f"# {as_markdown(self.run.title)}"
        return "\n\n".join([title, times, self.tally, *self._readings(), *self._steps()])

    def _steps(self) -> Iterator[str]:
        yield "## Steps"
        outcomes = {each.step: each for each in self.outcomes}
        for number, step in enumerate(self.run.steps):
            outcome = outcomes.get(number)
            how = f"{_HOW[outcome.how]}, {self._time(outcome.at)}" if outcome else "Not reached"
            yield f"### Step {number + 1} · {how}"
            yield "\n".join(map(as_markdown, step.instruction.splitlines()))
            if step.criteria:
                yield f"**Criteria:** {as_markdown(step.criteria)}"
            if outcome and outcome.note:
                yield f"**Note:** {as_markdown(shorten(outcome.note, 500))}"
            if outcome and outcome.has_photo:
                yield f'![Step {number + 1}](file:{number} "small")'

    def _readings(self) -> Iterator[str]:
        if not self.readings:
            return
        yield "## Readings"
        by_need = sorted(self.readings, key=lambda each: each.in_range is False)
        if len(by_need) > _MOST_READINGS:
            yield f"Only {_MOST_READINGS} are listed: those out of range, and then the latest."
        rows = ["| Time | Step | Instrument | Value | Read by | Range |", "|-|-|-|-:|-|-|"]
        for each in sorted(by_need[-_MOST_READINGS:], key=lambda each: each.at):
            value = as_markdown(f"{each.value:.12g} {shorten(each.unit, 30)}")
            cells = (
                self._time(each.at),
                "" if each.step is None else str(each.step + 1),
                as_markdown(shorten(each.name, 60)),
                f"**{value}**" if each.in_range is False else value,
                _SOURCES[each.source],
                _RANGES[each.in_range],
            )
            rows.append(f"| {' | '.join(cells)} |")
        yield "\n".join(rows)

    def _time(self, at: datetime) -> str:
        """With its date only if that is not the day when the run began."""
        at, began = at.astimezone(self.zone), self.run.began.astimezone(self.zone)
        return f"{at:%H:%M:%S}" if at.date() == began.date() else f"{at:%Y-%m-%d %H:%M:%S}"
