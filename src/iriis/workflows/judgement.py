"""Judges an expert's finished work, off the path of the reply that waits for it."""

from uuid import UUID

from temporalio import workflow

from iriis.activities.judgement import Judge
from iriis.workflows.steps import run


@workflow.defn(name="judgement")
class JudgementWorkflow:
    @workflow.run
    async def run(self, work: UUID) -> None:
        await run(Judge.judge_work, work, "judge the result")
