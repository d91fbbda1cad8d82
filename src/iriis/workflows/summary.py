"""Brings a conversation's rolling summary up to date, off the path of any reply."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.summary import Summaries
from iriis.core.workflows import WAKE_SIGNAL
from iriis.workflows.steps import run


@workflow.defn(name="summary")
class SummaryWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """More is due, perhaps just after a batch found that nothing was."""
        self._woken = True

    @workflow.run
    async def run(self, conversation: UUID) -> None:
        more = True
        while more or self._woken:
            self._woken = False
            more = await run(Summaries.extend_summary, conversation, "fold old messages")
