"""Reviews an uploaded clip, or what a camera has just shown."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from uuid import UUID

from pydantic import JsonValue
from temporalio import activity

from iriis.activities.camera_jobs import fail, finish
from iriis.activities.services import Services
from iriis.agent.review import Stills, review_prompt, review_text
from iriis.core.errors import FileError, IriisError
from iriis.core.messages import Budget, Prompt
from iriis.core.text import as_markdown
from iriis.files.child import in_child
from iriis.files.reading import PATIENCE_SECONDS, Readings
from iriis.files.scratch import scratch_folder
from iriis.models.events import NoModelError
from iriis.models.limits import count_images
from iriis.store import camera_jobs, files
from iriis.store.camera_jobs import HandedJob

_AT_ONCE = 2


class Reviews:
    def __init__(self, services: Services, readings: Readings) -> None:
        self._services, self._db, self._readings = services, services.db, readings
        self._places = asyncio.Semaphore(_AT_ONCE)

    @activity.defn
    async def review_video(self, id: UUID) -> None:
        job = await camera_jobs.get(self._db, id)
        if not job or job.status != "running":
            return
        try:
            async with self._places:
                text = await self._review(job)
        except NoModelError as error:
            await fail(self._db, job, f"It takes a model that can see. {error}")
        except IriisError as error:
            await fail(self._db, job, str(error))
        else:
            await finish(self._db, job, text)

    async def _review(self, job: HandedJob) -> str:
        transcript = note = ""
        if job.file is None:
            stills = await self._of_camera(job)
            subject = f"the camera's last {max(2, round(stills.seconds))} seconds"
        else:
            file, _ = await files.find(self._db, job.file)
            with scratch_folder(self._services.settings) as folder:
                await files.copy(self._db, file, folder / "clip")
                stills = await self._in_child("of_clip", str(folder / "clip"))
            reading = await self._readings.of(file, PATIENCE_SECONDS)
            transcript = reading.text.partition("## Transcript\n")[2]
            subject = as_markdown(file.name)
            note = reading.problem and "\n\nIts sound could not be heard in full."
        answer = await self._ask(stills, job.question, transcript)
        return f"**Review of {subject}**\n\n{review_text(answer, stills.seconds)}{note}"

    async def _of_camera(self, job: HandedJob) -> Stills:
        if not (frames := await camera_jobs.frames(self._db, job.id)):
            raise FileError("It has been deleted.")

        def save(folder: Path) -> None:
            for number, (_, picture) in enumerate(frames):
                (folder / str(number)).write_bytes(picture)

        with scratch_folder(self._services.settings) as folder:
            await asyncio.to_thread(save, folder)
            return await self._in_child("of_pictures", str(folder), [at for at, _ in frames])

    async def _in_child(self, job: str, *arguments: JsonValue) -> Stills:
        work = in_child(f"iriis.vision.stills:{job}", *arguments, caps=self._readings.caps)
        async with aclosing(work):
            return Stills.model_validate(await anext(each async for each in work if each))

    async def _ask(self, stills: Stills, question: str, transcript: str) -> str:
        router, most = self._services.router, 0

        def frames(budget: Budget) -> Prompt:
            nonlocal most
            built = review_prompt(stills, question, transcript, budget)
            most = max(most, count_images(built))
            return built

        def sheet(budget: Budget) -> Prompt:
            return review_prompt(stills, question, transcript, replace(budget, images=1))

        try:
            return await router.complete(frames, purpose="review", background=False)
        except NoModelError:
            if most < 2:
                raise
        # Some refuse several pictures without saying how many they would take.
        return await router.complete(sheet, purpose="review", background=False)
