"""What differs between the uses of the one agent loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from iriis.core.tools import Tool
from iriis.core.turns import Ending, Mode, Step

# With these, work that nobody watches could multiply, or rewrite what the owner has said.
_ONLY_IN_CHAT = ("schedule_task", "steer_task", "cancel_scheduled", "remember", "forget")


@dataclass(frozen=True)
class Policy:
    """Unattended, nobody can confirm. `self_started` work is not even the owner's idea."""

    steps: int
    attended: bool = True
    self_started: bool = False
    recurs: bool = False

    def permits(self, tool: Tool) -> bool:
        if self.self_started:
            return tool.tier == "auto" and (tool.effect == "read" or tool.reversible)
        return self.attended or not (tool.builtin and tool.name in _ONLY_IN_CHAT)

    def offers_tools(self, earlier: Sequence[Step]) -> bool:
        """Not in the last step, nor after an empty one: both must end in words."""
        return not self.is_last(len(earlier)) and not _was_empty(earlier)

    def is_last(self, step: int) -> bool:
        return step + 1 >= self.steps

    def goes_on(self, ending: Ending, earlier: Sequence[Step]) -> bool:
        """Whether another step follows one with this ending."""
        if self.is_last(len(earlier)):
            return False
        if ending == "unbacked":  # The model is corrected once.
            return all(step.ending != "unbacked" for step in earlier)
        return ending == "calls" or (ending == "empty" and not _was_empty(earlier))


def _was_empty(steps: Sequence[Step]) -> bool:
    return bool(steps) and steps[-1].ending == "empty"


CHAT = Policy(steps=10)
POLICIES: dict[Mode, Policy] = {
    "chat": CHAT,
    # Its one step is the call that a task wanted to make, so no model is asked.
    "proposal": Policy(steps=1),
    "task": Policy(steps=20, attended=False),
    "routine": Policy(steps=20, attended=False, recurs=True),
    "autonomy": Policy(steps=20, attended=False, self_started=True),
}
