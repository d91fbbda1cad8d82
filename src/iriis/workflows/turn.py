"""One turn of a conversation: the agent loop."""

import asyncio
from itertools import count, groupby
from uuid import UUID

from temporalio import workflow
from temporalio.exceptions import ApplicationError, FailureError

from iriis.activities.model_step import ModelSteps, PlannedCall, StepRef
from iriis.activities.tool_call import ToolCalls
from iriis.activities.turn_order import TurnEnd, TurnOrder
from iriis.core.workflows import WAKE_SIGNAL
from iriis.workflows.steps import run, run_local


@workflow.defn(name="turn")
class TurnWorkflow:
    """Every step is committed to Postgres first, so a fresh run resumes where a lost one was."""

    def __init__(self) -> None:
        self._woken = False

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, turn: UUID) -> None:
        fault = None
        try:
            if await self._wait_in_line(turn):
                await self._loop(turn)
        except FailureError as error:
            fault = _error_id(error)
        try:
            await run_local(TurnOrder.finish_turn, TurnEnd(turn, fault), "save the reply")
        except FailureError as error:
            await run_local(TurnOrder.abandon_turn, TurnEnd(turn, _error_id(error)), "give up")

    async def _wait_in_line(self, turn: UUID) -> bool:
        """False if the turn ended before it could run."""
        while True:
            self._woken = False
            status = await run_local(TurnOrder.begin_turn, turn, "take its place in line")
            if status != "queued":
                return status == "running"
            await workflow.wait_condition(lambda: self._woken)

    async def _loop(self, turn: UUID) -> None:
        ask = run
        for number in count():
            plan = await ask(ModelSteps.ask_model, StepRef(turn, number), f"step {number + 1}")
            # Writes keep the model's order. Reads that stand together run together.
            for writes, calls in groupby(plan.calls, key=lambda call: call.writes):
                if writes:
                    for call in calls:
                        await run(ToolCalls.run_tool, call, call.tool)
                else:
                    await asyncio.gather(*map(self._read, calls))
            if not plan.goes_on:
                return
            # Beside a quick model the trip to the server counts. A slow one needs the heartbeat.
            ask = run_local if plan.quick else run

    async def _read(self, call: PlannedCall) -> None:
        await run_local(ToolCalls.run_tool, call, call.tool)


def _error_id(error: FailureError) -> str:
    cause = error.cause or error  # A local activity's failure may come unwrapped.
    return cause.message if isinstance(cause, ApplicationError) else "unknown"
