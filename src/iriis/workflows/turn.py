"""One turn of a conversation: the agent loop."""

import asyncio
from contextlib import suppress
from itertools import count
from uuid import UUID

from temporalio import workflow
from temporalio.exceptions import ApplicationError, FailureError, WorkflowAlreadyStartedError

from iriis.activities.model_step import ModelSteps, PlannedCall, StepRef
from iriis.activities.tool_call import ToolCalls
from iriis.activities.turn_order import TurnEnd, TurnOrder
from iriis.core.workflows import TASK_TIMEOUT
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run, run_local


@workflow.defn(name="turn")
class TurnWorkflow(Sleeper):
    """Every step is committed to Postgres first, so a fresh run resumes where a lost one was."""

    def __init__(self) -> None:
        super().__init__()
        self._callees: set[UUID] = set()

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
        """Until no turn is ahead and no question is open. False if the turn ended meanwhile."""
        while True:
            wakes = self._wakes
            place = await run_local(TurnOrder.take_place, turn, "take its place in line")
            if place.status != "queued":
                return place.status == "running"
            for workflow_id, callee in place.callees.items():
                await self._call_on(workflow_id, callee)
            await self._sleep(place.seconds, "ask the owner", since=wakes)

    async def _call_on(self, workflow_id: str, callee: UUID) -> None:
        """Its end comes as a wake, so it may as well be one that the sweep has started."""
        if callee not in self._callees:
            self._callees.add(callee)
            with suppress(WorkflowAlreadyStartedError):
                await workflow.start_child_workflow(
                    TurnWorkflow.run,
                    callee,
                    id=workflow_id,
                    task_timeout=TASK_TIMEOUT,
                    parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                    static_summary="expert",
                )

    async def _loop(self, turn: UUID) -> None:
        after = ""
        for number in count():
            step, summary = StepRef(turn, number), f"step {number + 1}{after}"
            plan = await run_local(ModelSteps.ask_model, step, summary)
            plan = plan or await run(ModelSteps.ask_model, step, summary)
            assert plan
            for batch in _batches(plan.calls):
                while not all(await asyncio.gather(*map(_call, batch))):
                    if not await self._wait_in_line(turn):
                        return
            if not plan.goes_on:
                return
            after = f", after {plan.calls[-1].tool}" if plan.calls else ""


def _batches(calls: list[PlannedCall]) -> list[list[PlannedCall]]:
    """Writes go one by one, in the model's order. Reads that stand together run together."""
    batches: list[list[PlannedCall]] = []
    for call in calls:
        if batches and not call.writes and not batches[-1][0].writes:
            batches[-1].append(call)
        else:
            batches.append([call])
    return batches


async def _call(call: PlannedCall) -> bool:
    return await (run if call.writes else run_local)(ToolCalls.run_tool, call, call.tool)


def _error_id(error: FailureError) -> str:
    cause = error.cause or error  # A local activity's failure may come unwrapped.
    return cause.message if isinstance(cause, ApplicationError) else "unknown"
