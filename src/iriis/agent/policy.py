"""What differs between the uses of the one agent loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from iriis.core.tools import Tool
from iriis.core.turns import WORDS_ALONE, Ending, Mode, Step, Turn

# With these, work that nobody watches could multiply, or rewrite what the owner has said.
_ONLY_IN_CHAT = ("schedule_task", "steer_task", "cancel_scheduled", "remember", "forget")


@dataclass(frozen=True)
class Policy:
    """Unattended, nobody can confirm. `self_started` work is not even the owner's idea."""

    steps: int
    attended: bool = True
    self_started: bool = False
    recurs: bool = False
    # Nobody is waiting for it, so it gives way to the owner's turns.
    background: bool = False
    delegated: bool = False
    has_tools: bool = True

    def permits(self, tool: Tool) -> bool:
        if not self.has_tools:
            return False
        if self.self_started:
            return tool.tier == "auto" and (tool.effect == "read" or tool.reversible)
        in_chat = self.attended and not self.delegated
        return in_chat or not (tool.builtin and tool.name in _ONLY_IN_CHAT)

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
    "task": Policy(steps=20, attended=False, background=True),
    "routine": Policy(steps=20, attended=False, background=True, recurs=True),
    "autonomy": Policy(steps=20, attended=False, background=True, self_started=True),
    "guest": Policy(steps=10, attended=False),
    # A flow can wait for the owner as long as it takes.
    "flow": Policy(steps=1, background=True),
}


def policy_of(turn: Turn) -> Policy:
    """Delegated work may do what its caller may, and no more."""
    if turn.mode == "guest" and turn.text.endswith(WORDS_ALONE):
        return replace(POLICIES["guest"], has_tools=False)
    if turn.behalf is None:
        return POLICIES[turn.mode]
    steps = 20 if turn.mode == "expert" else 1
    return replace(POLICIES[turn.behalf], steps=steps, recurs=False, delegated=True)
