"""Calls and reminders: a durable timer for each."""

from functools import partial
from uuid import UUID

from temporalio import workflow

from iriis.activities.calls import CallClock
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run_local


async def _advance(id: UUID) -> float | None:
    return await run_local(CallClock.advance_call, id, "look at the clock")


@workflow.defn(name="call")
class CallWorkflow(Sleeper):
    @workflow.run
    async def run(self, call: UUID) -> None:
        await self._keep_time(call, partial(_advance, call), "until it rings, or has rung out")


@workflow.defn(name="reminder")
class ReminderWorkflow(Sleeper):
    @workflow.run
    async def run(self, reminder: UUID) -> None:
        await self._keep_time(reminder, partial(_advance, reminder), "until it is due")
