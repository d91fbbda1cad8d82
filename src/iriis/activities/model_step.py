"""One step of the agent loop: which attempt may make it, and the calls that follow from it."""

import time
from dataclasses import dataclass
from uuid import UUID

from temporalio import activity

from iriis.activities.model_attempt import UNKNOWN_TOOL, ModelAttempt, intent_of
from iriis.activities.services import Services
from iriis.agent.policy import policy_of
from iriis.core.actions import action_id
from iriis.core.errors import ConflictError
from iriis.core.handles import attached
from iriis.core.messages import ToolCall
from iriis.core.tasks import unless
from iriis.files.reading import Readings
from iriis.store import steps, turns
from iriis.tools.toolbox import Toolbox

__all__ = ["UNKNOWN_TOOL", "ModelSteps", "Plan", "PlannedCall", "StepRef", "intent_of"]

_QUICK_SECONDS = 1


@dataclass(frozen=True)
class StepRef:
    turn: UUID
    number: int


@dataclass(frozen=True)
class PlannedCall:
    turn: UUID
    action: str
    tool: str
    writes: bool


@dataclass(frozen=True)
class Plan:
    """The calls to run, and whether another step follows them."""

    calls: list[PlannedCall]
    goes_on: bool


class ModelSteps:
    def __init__(self, services: Services, readings: Readings | None = None) -> None:
        self._services = services
        self._readings = readings or Readings(services.db, services.settings)
        self._last_was_quick = False

    @activity.defn
    async def ask_model(self, ref: StepRef) -> Plan | None:
        """A step that is already committed is not asked for again.

        Beside a quick model the trip to the server counts, while a slow one needs a heartbeat. So
        as a local activity it gives None, unless it is a step's first attempt and models are quick.
        """
        db, toolbox, info = self._services.db, self._services.toolbox, activity.info()
        if info.is_local and not self._last_was_quick:
            return None
        started = time.monotonic()
        tries = 0 if info.is_local else info.attempt
        fence = await steps.take_over(db, ref.turn, info.workflow_run_id or "", ref.number, tries)
        state = await turns.read(db, ref.turn)
        if not state or state.turn.status == "closed" or state.turn.interrupted or state.called_off:
            return Plan([], goes_on=False)
        policy, turn = policy_of(state.turn), state.turn
        may_be_quick = turn.converses and not (attached(turn.text) or turn.experts)
        if ref.number < len(state.steps):
            step = state.steps[ref.number]
        elif fence == state.turn.fence and (may_be_quick or not info.is_local):
            attempt = await ModelAttempt.prepare(self._services, state)
            interruption = turns.interruption(db, self._services.listener, ref.turn)
            made = await unless(interruption, attempt.run(self._readings))
            if made is None:
                return Plan([], goes_on=False)
            step = made
            if may_be_quick:
                self._last_was_quick = time.monotonic() - started < _QUICK_SECONDS
        elif info.is_local:
            return None
        else:
            raise ConflictError("A later attempt at this step has taken over.")
        return Plan(
            [_plan(toolbox, ref, *each) for each in enumerate(step.message.calls)],
            policy.goes_on(step.ending, state.steps[: ref.number]),
        )


def _plan(toolbox: Toolbox, ref: StepRef, position: int, call: ToolCall) -> PlannedCall:
    action = action_id(ref.turn, ref.number, position)
    tool = toolbox.tools.get(call.name)
    if tool is None:
        return PlannedCall(ref.turn, action, UNKNOWN_TOOL, writes=False)
    return PlannedCall(ref.turn, action, tool.name, writes=tool.effect != "read")
