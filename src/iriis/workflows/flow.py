"""A job: replays its flow whenever it is woken or due. With no time to keep, it ends until then."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.flow_runs import FlowRunner
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run


@workflow.defn(name="flow")
class FlowWorkflow(Sleeper):
    @workflow.run
    async def run(self, job: UUID) -> None:
        async def advance() -> float | None:
            return await run(FlowRunner.advance_flow, job, "replay the flow, and go on")

        await self._keep_time(job, advance, "until a sleep or a wait is over")
