"""Brings a conversation's rolling summary up to date, off the path of any reply."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.summary import Summaries
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run


@workflow.defn(name="summary")
class SummaryWorkflow(Sleeper):
    @workflow.run
    async def run(self, conversation: UUID) -> None:
        async def fold() -> float | None:
            more = await run(Summaries.extend_summary, conversation, "fold old messages")
            return 0 if more else None

        await self._keep_time(conversation, fold, "more to fold")
