"""Whether a call runs, is refused, or waits for the owner. Every rule for that is here."""

from collections.abc import Sequence
from dataclasses import dataclass

from iriis.agent.links import given_among, strange_link
from iriis.agent.policy import policy_of
from iriis.agent.questions import targets_in, warning_of
from iriis.core.actions import Action, Reason, Status
from iriis.core.handles import brings_outside_text
from iriis.core.messages import JsonObject
from iriis.core.tools import Tool
from iriis.core.turns import Confirmation, History, TurnState
from iriis.tools.shell import PURPOSE, command_field

_DONE_BEFORE = "This exact call has already succeeded. Approving does it a second time."
_UNKNOWN_BEFORE = (
    "This exact call was cut off before, and may have gone through. Approving could do it twice."
)
_LIKE_UNKNOWN = (
    "A call much like this was cut off, and may have gone through. Approving could do it twice."
)
_LIKE_DONE = "An earlier try made a call much like this one. Approving could do it twice."
_ERASED_BEFORE = (
    "An earlier try used this tool, and its details were deleted. Approving could do it twice."
)
_FAILED_BEFORE = "This exact call has already been tried, and reported an error."
_REPEAT_WARNINGS = (_DONE_BEFORE, _UNKNOWN_BEFORE, _LIKE_UNKNOWN)
_REPEAT = "This exact call already succeeded. Do not repeat it."
_OVERTAKEN = "The same call was cut off while this one waited, and may have gone through."
_RESTORED = (
    "This work was restored from a backup, and may have done this since that was made. "
    "Approving could do it twice."
)
_PROPOSED = "It needs your approval."
_OUTSIDE_ORDERS = "Iriis has read outside text, which may be what asks for this work."
_OUTSIDE_RANGE = "Iriis has read outside text. Check these numbers, since alerts depend on them."
_STRANGE_LINK = (
    "Iriis has read outside text, and neither you nor a tool gave this address. "
    "It could carry your data to someone else."
)
# The built-in tools that set other work going.
_ORDERS = ("schedule_task", "steer_task", "start_flow")


@dataclass(frozen=True)
class Run:
    reason: Reason | None = None


@dataclass(frozen=True)
class Ask:
    warning: str | None = None


@dataclass(frozen=True)
class Refuse:
    text: str
    reason: Reason | None = None
    status: Status = "declined"


def needs_history(state: TurnState, action: Action) -> bool:
    return action.writes or _after_outside_text(state, action)


def outlasts_a_restore(action: Action, tool: Tool) -> bool:
    """What a built-in tool did goes back with the database, unless it began work that acts."""
    return action.writes and (not tool.builtin or tool.name in _ORDERS)


def decide(
    state: TurnState, history: History, action: Action, tool: Tool, *, may_be_done: bool = False
) -> Run | Ask | Refuse:
    """`may_be_done`: the Iriis whose backup this one came from may have made the call since."""
    policy = policy_of(state.turn)
    if not policy.permits(tool):
        return Refuse("That tool is not for work that the owner is not watching.", "blocked")
    verdict = _verdict(state, history, action, tool)
    if may_be_done and not (isinstance(verdict, Refuse) or state.confirmation_of(action)):
        other = verdict.warning if isinstance(verdict, Ask) else None
        verdict = Ask(f"{other} {_RESTORED}" if other else _RESTORED)
    if policy.attended or not isinstance(verdict, Ask):
        return verdict
    if policy.self_started or (verdict.warning == _STRANGE_LINK and not action.writes):
        return Refuse(f"It would need your approval. {verdict.warning or ''}".strip(), "blocked")
    return Refuse(f"{_PROPOSED} {verdict.warning or ''}".strip(), "proposed")


def warning_in(proposed: Action) -> str | None:
    return proposed.result.removeprefix(_PROPOSED).strip() or None


def _verdict(state: TurnState, history: History, action: Action, tool: Tool) -> Run | Ask | Refuse:
    if fault := state.call_of(action).fault:
        return Refuse(fault, status="failed")
    if "blocked" in (tool.tier, action.tier):
        return Refuse("Your settings block this tool.", "blocked")
    if asked := state.confirmation_of(action):
        return _approved(state, action, asked) if asked.status == "approved" else Ask()

    asks = "confirm" in (tool.tier, action.tier)
    in_chat = "chat" in (state.turn.mode, state.turn.behalf)
    allowed = asks and in_chat and tool.name in state.allowed and not tool.always_asks
    before = list(state.actions[: state.actions.index(action)])
    past = [each for exchange in history.exchanges for each in exchange.actions]
    if refusal := _refusal(state, before, action, asks and not allowed):
        return refusal
    warning = _repeat_warning(state, before, past, action, tool)
    if warning := warning or _retry_warning(state, action, tool):
        return Ask(warning)
    if _after_outside_text(state, action):
        if tool.builtin and tool.name in _ORDERS:
            return Ask(_OUTSIDE_ORDERS)  # Its goal would pass for the owner's own words.
        if tool.builtin and tool.name == "save_instrument":
            return Ask(_OUTSIDE_RANGE)
        if _has_strange_link(state, history, action, past, before):
            return Ask(_STRANGE_LINK)
    if asks and not allowed:
        # In a new turn the owner may well want it again, but should know.
        writes = filter(None, (_last_write(past + before), *(e for e in before if e.writes)))
        again = any(same_call(each, action) and each.status == "succeeded" for each in writes)
        return Ask(_DONE_BEFORE if again else None)
    return Run("allowed" if allowed else None)


def _approved(state: TurnState, action: Action, asked: Confirmation) -> Run | Refuse:
    """Another expert may have made the same write since the question, which then had no warning."""
    twin = _twin_of_others(state, action)
    if not twin or warning_of(asked.question).startswith(_REPEAT_WARNINGS):
        return Run("approved")
    return Refuse(_REPEAT, "repeat") if twin.status == "succeeded" else Refuse(_OVERTAKEN)


def _has_strange_link(
    state: TurnState, history: History, action: Action, past: list[Action], before: list[Action]
) -> bool:
    if state.turn.mode != "chat" and any(e.started and same_call(e, action) for e in past):
        return False  # A task may look again where it has looked before.
    return strange_link(action, _owners_texts(state, history), past + before) is not None


def vouched_in(brief: str, state: TurnState, history: History, action: Action) -> str | None:
    """The addresses that the brief's writer could have opened unasked. None if that is all."""
    if action.confirmed or not _after_outside_text(state, action):
        return None
    past = [each for exchange in history.exchanges for each in exchange.actions]
    before = [each for each in state.actions if each.step < action.step]
    return "\n".join(given_among(brief, _owners_texts(state, history), past + before))


def _owners_texts(state: TurnState, history: History) -> list[str]:
    turn = state.turn
    if turn.mode == "chat":
        texts = [turn.text, *(exchange.asked for exchange in history.exchanges)]
    elif state.delegation and state.delegation.vouched is not None:
        texts = [state.delegation.vouched]
    else:
        texts = [] if turn.mode == "autonomy" else [turn.request]
    return [*texts, state.briefing or "", *(each.text for each in state.interjections)]


def _refusal(state: TurnState, before: list[Action], action: Action, asks: bool) -> Refuse | None:
    if any(each.reason == "owner" and same_call(each, action) for each in before):
        return Refuse("You had already declined it.", "refused again")
    if any(each.reason == "proposed" and same_call(each, action) for each in before):
        return Refuse("It is already waiting for the owner's approval.", "refused again")
    held_up = any(each.step == action.step and each.is_setback for each in before)
    # If the owner is asked about it anyway, they can judge whether it still makes sense.
    if state.called_off or (action.writes and held_up and not asks):
        return Refuse("It may depend on an earlier step that did not go through.", "dependent")
    twin = _twin(state, before, action)
    if twin and twin.status == "succeeded":
        since = before[before.index(twin) :] if twin in before else before
        told = [each for each in since if each.reason == "repeat" and same_call(each, action)]
        if all(each.step == action.step for each in told):
            return Refuse(_REPEAT, "repeat")
    return None


def _repeat_warning(
    state: TurnState, before: list[Action], past: list[Action], action: Action, tool: Tool
) -> str | None:
    if not action.writes:
        return None
    if not tool.repeatable:
        tries = [each for each in past + before if each.started and same_call(each, action)]
        if tries and tries[-1].status in ("unknown", "started"):
            return _UNKNOWN_BEFORE
        # A model that tries again seldom uses the very same words.
        if any(each.status == "unknown" and _same_aim(each, action) for each in before):
            return _LIKE_UNKNOWN
    if not (twin := _twin(state, before, action)):
        return None
    if twin.status == "succeeded":
        return _DONE_BEFORE
    if twin in state.tried:
        return _UNKNOWN_BEFORE
    return None if tool.repeatable else _FAILED_BEFORE


def _retry_warning(state: TurnState, action: Action, tool: Tool) -> str | None:
    """For a write that is no exact repeat of an earlier try's, but may well do the same."""
    for each in _standing(state, action):
        if each.erased:
            return _ERASED_BEFORE
        if not tool.repeatable and _same_aim(each, action):
            if each.status != "succeeded":
                return _LIKE_UNKNOWN
            if targets_in(_essence(action.arguments)):
                return _LIKE_DONE
    return None


def _standing(state: TurnState, action: Action) -> list[Action]:
    """The earlier tries' writes with this tool that did or may have happened, latest first."""
    return [e for e in reversed(state.tried) if e.tool == action.tool and e.status != "failed"]


def _twin(state: TurnState, before: list[Action], action: Action) -> Action | None:
    """The write that this one would repeat. A retry starts over, so any earlier try's counts."""
    if not action.writes:
        return None
    own = _twin_in_turn(state, before, action)
    return own if own and own.status != "failed" else _twin_of_others(state, action) or own


def _twin_of_others(state: TurnState, action: Action) -> Action | None:
    return next(
        (e for e in _standing(state, action) if not e.erased and same_call(e, action)), None
    )


def _twin_in_turn(state: TurnState, before: list[Action], action: Action) -> Action | None:
    """The last write, or its like in a step asked for anew."""
    if not (last := _last_write(before)) or same_call(last, action):
        return last
    old, new = (
        [each for each in state.actions if each.step == step and each.writes]
        for step in (last.step, action.step)
    )
    if last.step == action.step or len(old) != len(new) or not all(map(same_call, old, new)):
        return None
    return twin if (twin := old[new.index(action)]).started else None


def _last_write(actions: Sequence[Action]) -> Action | None:
    return next((each for each in reversed(actions) if each.writes and each.started), None)


def same_call(one: Action, other: Action) -> bool:
    return one.tool == other.tool and _essence(one.arguments) == _essence(other.arguments)


def _same_aim(one: Action, other: Action) -> bool:
    aims = [targets_in(_essence(each.arguments)) for each in (one, other)]
    return one.tool == other.tool and aims[0] == aims[1]


def _essence(arguments: JsonObject) -> JsonObject:
    """No empty option, stray space or other account of a command's purpose makes a call new."""
    ignored = PURPOSE if command_field(arguments) else None
    trimmed = {k: v.strip() if isinstance(v, str) else v for k, v in arguments.items()}
    return {k: v for k, v in trimmed.items() if k != ignored and v not in (None, "", [], {})}


def _after_outside_text(state: TurnState, action: Action) -> bool:
    """Calls of the same step were all decided before any of their results was read."""
    turn = state.turn
    if turn.experts:  # Its brief, notes and sources may all hold some.
        return turn.mode != "flow"  # A flow's code is the owner's.
    if turn.mode == "autonomy" or brings_outside_text(turn.text):
        return True  # A model wrote some of its brief; or there is a forward, or an attachment.
    return any(each.step < action.step and each.gave_outside_text for each in state.actions)
