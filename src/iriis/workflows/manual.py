"""Reads and indexes a manual."""

from uuid import UUID

from temporalio import workflow
from temporalio.exceptions import ActivityError

from iriis.activities.manuals import Manuals
from iriis.workflows.steps import run, run_local


@workflow.defn(name="manual")
class ManualWorkflow:
    @workflow.run
    async def run(self, manual: UUID) -> None:
        try:
            await run(Manuals.index_manual, manual, "read and index it")
        except ActivityError:
            await run_local(Manuals.abandon_manual, manual, "say that it failed")
