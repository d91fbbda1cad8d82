"""A review of video, and the report of a run. Each ends in one message, whatever happens."""

from uuid import UUID

from temporalio import workflow
from temporalio.exceptions import ActivityError

from iriis.activities.camera_jobs import JobEndings
from iriis.activities.reviews import Reviews
from iriis.activities.run_reports import RunReports
from iriis.workflows.steps import Method, run, run_local


async def _see_through(work: Method[UUID, None], job: UUID, summary: str) -> None:
    try:
        await run(work, job, summary)
    except ActivityError:
        await run_local(JobEndings.abandon_job, job, "say that it failed")


@workflow.defn(name="review")
class ReviewWorkflow:
    @workflow.run
    async def run(self, job: UUID) -> None:
        await _see_through(Reviews.review_video, job, "show a model the frames")


@workflow.defn(name="report")
class ReportWorkflow:
    @workflow.run
    async def run(self, job: UUID) -> None:
        await _see_through(RunReports.report_run, job, "make the PDF")
