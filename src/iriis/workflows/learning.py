"""Learning, off the path of any reply. An installation has one of each of these."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.learning import Learning
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run, run_local


@workflow.defn(name="learning")
class LearningWorkflow(Sleeper):
    """One study at a time and in order, so that a correction follows what it corrects."""

    @workflow.run
    async def run(self, installation: UUID) -> None:
        async def advance() -> float | None:
            due = await run_local(Learning.next_study, installation, "look at the queue")
            if due and due.seconds <= 0:
                await run(Learning.study, due.study, due.kind)
            return due.seconds if due else None

        await self._keep_time(installation, advance, "until a study is due")


@workflow.defn(name="nightly")
class NightlyWorkflow(Sleeper):
    @workflow.run
    async def run(self, installation: UUID) -> None:
        async def advance() -> float:
            return await run_local(Learning.keep_night, installation, "look at the clock")

        await self._keep_time(installation, advance, "until tonight")
