"""Finds the recorded step for each that a replay comes to."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from iriis.core.jobs import JobStep
from iriis.core.text import shorten
from iriis.flows.process import FlowError

MOST_STEPS = 10_000
# As an effect's `call`: the owner takes it for whatever the flow next sends under its name.
ANY_CALL = "any"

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
        self.aside = [each for each in steps if each.place is None and each.fingerprint]
        self._place = 0

    def find(self, asked: JobStep) -> tuple[JobStep, bool]:
        """The step at the next place, and whether it was recorded there already."""
        if self._ahead:
            if self._ahead[-1].fingerprint != asked.fingerprint:
                raise FlowError(self._difference(asked))
            self._place += 1
            return self._ahead.pop(), True
        if self._place >= MOST_STEPS:
            raise FlowError(f"It has taken the {MOST_STEPS:,} steps that one job may.")
        step = self._from_aside(asked) or asked
        step = replace(step, name=asked.name, fingerprint=asked.fingerprint, call=asked.call)
        self._place += 1
        return replace(step, place=self._place - 1), False

    def end(self) -> None:
        if self._ahead:
            raise FlowError(f"The flow now ends before {in_words(self._ahead[-1])}.")

    def _from_aside(self, asked: JobStep) -> JobStep | None:
        sent = [each for each in self.aside if each.call] if asked.call else []
        namesakes = [each for each in sent if each.name == asked.name]
        same = chain(
            (each for each in self.aside if each.fingerprint == asked.fingerprint),
            # A call that was sent is that call, under any name and with any check.
            (each for each in sent if each.call == asked.call),
            (each for each in namesakes if each.call == ANY_CALL),
        )
        if found := next(same, None):
            self.aside.remove(found)
        elif earlier := next((each for each in namesakes if not each.waived), None):
            raise DoubtError(
                f"The flow has sent {in_words(earlier)} already, "
                "and would now send it with another tool or other arguments.",
                earlier,
            )
        return found

    def _difference(self, asked: JobStep) -> str:
        recorded = self._ahead[-1]
        was, now = in_words(recorded), in_words(asked)
        if any(each.fingerprint == asked.fingerprint for each in self._ahead) and was != now:
            return f"The flow has changed: {was} was removed, or moved to after {now}."
        if (recorded.kind, recorded.name) == (asked.kind, asked.name):
            return f"The flow has changed: {was} has other code or arguments than before."
        return f"The flow has changed: where it had {was}, it now has {now}."
