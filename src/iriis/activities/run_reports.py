"""Makes the PDF of a run from its records. No model is asked."""

import asyncio
import base64
from uuid import UUID

from temporalio import activity

from iriis.activities.camera_jobs import fail, finish
from iriis.activities.services import Services
from iriis.core.errors import IriisError, NotFoundError
from iriis.core.text import as_markdown
from iriis.files.run_report import RunReport
from iriis.files.scratch import scratch_folder
from iriis.servers.studio import Maker, Product, file_name
from iriis.store import camera_jobs, owner, records

_ALL = 1_000_000


class RunReports:
    def __init__(self, services: Services) -> None:
        self._db, self._settings = services.db, services.settings
        self._maker = Maker(services.settings.cache)

    @activity.defn
    async def report_run(self, id: UUID) -> None:
        job = await camera_jobs.get(self._db, id)
        if not job or job.status != "running":
            return
        try:
            report = await self._read(job.run)
            made = await self._make(report)
        except IriisError as error:
            await fail(self._db, job, str(error))
            return
        text = f"Here is the report of “{as_markdown(report.run.title)}”. {report.tally}"
        if made.missing:
            text += " No font here has some of its characters, so they show as boxes."
        pdf = file_name(report.name, "pdf"), base64.b64decode(made.content)
        await finish(self._db, job, text, pdf=pdf)

    async def _read(self, run: UUID | None) -> RunReport:
        if not run:
            raise NotFoundError("Its run has been deleted.")
        return RunReport(
            await records.run(self._db, run),
            await records.outcomes(self._db, run),
            (await records.readings(self._db, _ALL, run=run)).items[::-1],
            await owner.timezone(self._db, self._settings),
        )

    async def _make(self, report: RunReport) -> Product:
        with scratch_folder(self._settings) as folder:
            for outcome in report.outcomes:
                if photo := await records.photo(self._db, report.run.id, outcome.step):
                    await asyncio.to_thread((folder / str(outcome.step)).write_bytes, photo)
            return await self._maker.make("pdf", {"markdown": report.markdown}, folder)
