"""Which tools and experts a turn may use. An expert has only what its whole line was granted."""

from collections.abc import Sequence

from iriis.agent.policy import policy_of
from iriis.core import delegations
from iriis.core.experts import Catalogue, Expert
from iriis.core.tools import GO_TO_SLEEP, Tool
from iriis.core.turns import Turn

# A task has all of Iriis's rights, so these would be a way out of an expert's.
_NEVER_FOR_EXPERTS = ("schedule_task", "steer_task")


def may_use(catalogue: Catalogue, turn: Turn, tool: Tool) -> bool:
    name = tool.name if tool.builtin else None
    if name == delegations.GO_AHEAD:
        return turn.mode == "flow"
    if name == delegations.TELL_EXPERT:  # It passes on only the owner's own words.
        return turn.mode == "chat"
    if not turn.experts:
        return not (tool.builtin and tool.server == "experts")
    if name in _NEVER_FOR_EXPERTS or any(each not in catalogue.experts for each in turn.experts):
        return False
    grants = catalogue.grants_of(turn.experts)
    match name:
        case delegations.DELEGATE | delegations.READ_SKILL_FILE:
            return turn.mode != "flow"
        case delegations.ASK_OWNER:
            return turn.mode == "expert" and policy_of(turn).attended
        case delegations.KEEP_NOTE:
            return grants.memory != "none"
    if name == GO_TO_SLEEP:  # It only ends the owner's own spoken conversation.
        return turn.voice is not None
    owners_memory = tool.builtin and tool.server == "memory"
    is_granted = grants.memory == "system" if owners_memory else tool.server in grants.servers
    return is_granted and grants.clears(tool.effect)


def knows_owner(catalogue: Catalogue, line: Sequence[str]) -> bool:
    """Whether a prompt for the last of a line of experts may hold what Iriis knows of the owner."""
    return not line or catalogue.grants_of(line).memory == "system"


def callable_by(catalogue: Catalogue, line: Sequence[str]) -> list[Expert]:
    """The experts that the last of a line may call on. With no line, that is Iriis itself."""
    if not line:
        return list(catalogue.experts.values())
    if len(line) >= delegations.DEEPEST:
        return []
    peers = catalogue.grants_of(line).peers.difference(line)
    return [expert for name, expert in catalogue.experts.items() if name in peers]
