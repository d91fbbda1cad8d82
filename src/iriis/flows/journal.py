"""Finds the recorded step for each that a replay comes to."""

from collections.abc import Sequence
from dataclasses import replace

from iriis.core.jobs import JobStep
from iriis.core.text import shorten
from iriis.flows.process import FlowError

MOST_STEPS = 10_000

_NOUNS = {
    "step": "the step “{}”",
    "now": "a reading of the clock",
    "read": "the reading of “{}”",
    "tell": "a message to you",
    "sleep": "a sleep",
    "signal": "the wait for “{}”",
    "approval": "the question “{}”",
    "expert": "the brief to {}",
    "effect": "the effect “{}”",
}


class DoubtError(FlowError):
    """Only the owner can say whether `effect` is to be sent again."""

    def __init__(self, problem: str, effect: JobStep) -> None:
        super().__init__(problem)
        self.effect = effect


def in_words(step: JobStep) -> str:
    return _NOUNS[step.kind].format(shorten(" ".join(step.name.split()), 80))


class Journal:
    """Steps must come in their recorded order. Those that a resume set aside may come in any."""

    def __init__(self, steps: Sequence[JobStep]) -> None:
        self._ahead = [each for each in reversed(steps) if each.place is not None]
        self.aside = [each for each in steps if each.place is None]
        self.place = 0

    def find(self, asked: JobStep) -> tuple[JobStep, bool]:
        """The step at the next place, and whether it was recorded there already."""
        place, self.place = self.place, self.place + 1
        if self._ahead:
            if self._ahead[-1].fingerprint != asked.fingerprint:
                raise FlowError(self._difference(asked))
            return self._ahead.pop(), True
        if place >= MOST_STEPS:
            raise FlowError(f"It has taken the {MOST_STEPS:,} steps that one job may.")
        step = self._from_aside(asked) or asked
        return replace(step, place=place, name=asked.name, fingerprint=asked.fingerprint), False

    def end(self) -> None:
        if self._ahead:
            raise FlowError(f"The flow now ends before {in_words(self._ahead[-1])}.")

    def _from_aside(self, asked: JobStep) -> JobStep | None:
        same = [each for each in self.aside if each.fingerprint == asked.fingerprint]
        # A call that was sent is that call, under any name and with any check.
        same = same or [each for each in self.aside if asked.call and each.call == asked.call]
        if same:
            self.aside.remove(same[0])
            return same[0]
        for each in self.aside if asked.call else ():
            if each.call and each.name == asked.name and not each.waived:
                raise DoubtError(
                    f"The flow has sent {in_words(each)} already, "
                    "and would now send it with another tool or other arguments.",
                    each,
                )
        return None

    def _difference(self, asked: JobStep) -> str:
        recorded = self._ahead[-1]
        was, now = in_words(recorded), in_words(asked)
        if any(each.fingerprint == asked.fingerprint for each in self._ahead) and was != now:
            return f"The flow has changed: {was} was removed, or moved to after {now}."
        if (recorded.kind, recorded.name) == (asked.kind, asked.name):
            return f"The flow has changed: {was} has other code or arguments than before."
        return f"The flow has changed: where it had {was}, it now has {now}."
