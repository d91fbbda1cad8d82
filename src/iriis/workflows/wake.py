"""Iriis thinking on its own, at the times that it chooses. It ends when that is switched off."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.wakes import Wakes
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run


@workflow.defn(name="wake")
class WakeWorkflow(Sleeper):
    @workflow.run
    async def run(self, installation: UUID) -> None:
        async def advance() -> float | None:
            return await run(Wakes.wake_if_due, installation, "think, if it is time")

        await self._keep_time(installation, advance, "until the next wake")
