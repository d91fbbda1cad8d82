"""One look through a camera."""

from uuid import UUID

from temporalio import workflow
from temporalio.exceptions import FailureError

from iriis.activities.looks import Looks
from iriis.workflows.steps import run, run_local


@workflow.defn(name="look")
class LookWorkflow:
    @workflow.run
    async def run(self, look: UUID) -> None:
        try:
            await run(Looks.look, look, "ask a model about the picture")
        except FailureError:
            await run_local(Looks.abandon_look, look, "give up")
