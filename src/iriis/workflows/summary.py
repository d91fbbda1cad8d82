"""Brings a conversation's rolling summary up to date, off the path of any reply."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.summary import Summaries
from iriis.core.workflows import WAKE_SIGNAL
from iriis.workflows.steps import run


@workflow.defn(name="summary")
class SummaryWorkflow:
    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """Nothing to note: each batch reads afresh what is due."""

    @workflow.run
    async def run(self, conversation: UUID) -> None:
        while await run(Summaries.extend_summary, conversation, "fold old messages"):
            pass
