"""A background task: waits for its time and for a place, and has a turn run for each round."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.tasks import TaskRunner
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run


@workflow.defn(name="task")
class TaskWorkflow(Sleeper):
    @workflow.run
    async def run(self, task: UUID) -> None:
        async def advance() -> float | None:
            return await run(TaskRunner.advance_task, task, "begin or end a round")

        await self._keep_time(task, advance, "until a round is due, or over")
