"""What differs between the uses of the one agent loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from iriis.core.turns import Ending, Step


@dataclass(frozen=True)
class Policy:
    steps: int

    def offers_tools(self, earlier: Sequence[Step]) -> bool:
        """Not in the last step, nor after an empty one: both must end in words."""
        return not self.is_last(len(earlier)) and not _was_empty(earlier)

    def is_last(self, step: int) -> bool:
        return step + 1 >= self.steps

    def goes_on(self, ending: Ending, earlier: Sequence[Step]) -> bool:
        """Whether another step follows one with this ending."""
        if ending == "unbacked":  # The model is corrected once.
            return all(step.ending != "unbacked" for step in earlier)
        return ending == "calls" or (ending == "empty" and not _was_empty(earlier))


def _was_empty(steps: Sequence[Step]) -> bool:
    return bool(steps) and steps[-1].ending == "empty"


CHAT = Policy(steps=10)
