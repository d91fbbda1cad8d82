"""One replay of a job's flow: from the top, until it returns, waits or parks."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import cast
from uuid import UUID, uuid4

from pydantic import JsonValue
from temporalio import activity

from iriis.activities.flow_attempt import Attempt, OvertakenError, call_of
from iriis.activities.flow_endings import conclude, park
from iriis.activities.flow_steps import Steps, Waiting
from iriis.activities.services import Services
from iriis.core.jobs import UNFINISHED, JobStep, StepKind
from iriis.core.tasks import unless
from iriis.flows.catalogue import files_of
from iriis.flows.journal import DoubtError, Journal, in_words
from iriis.flows.process import FlowError, FlowProcess, Request, flow_process
from iriis.store import jobs
from iriis.store.database import CONNECTION_ERRORS, transaction
from iriis.store.errors import log_unexpected

log = logging.getLogger(__name__)

_AT_ONCE = 8
_LONGEST_TIMER = timedelta(days=365)
_SECONDS_BETWEEN_STEPS = 60


class FlowRunner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._places = asyncio.Semaphore(_AT_ONCE)

    @activity.defn
    async def advance_flow(self, id: UUID) -> float | None:
        """Gives the seconds until the job is due, or None if only a wake can move it."""
        until = None
        async with self._places:
            if job := await jobs.take(self._db, id):
                attempt = Attempt(self._services, job)
                with suppress(OvertakenError):
                    until = await _Replay(attempt, Journal(await attempt.load())).run()
            else:
                await self._report_if_over(id)
        return min(until - datetime.now(UTC), _LONGEST_TIMER).total_seconds() if until else None

    async def _report_if_over(self, id: UUID) -> None:
        async with transaction(self._db) as db:
            job = await jobs.get(db, id, lock=True)
            stopped = await conclude(db, job) if job and job.due and not job.is_open else []
        for turn in stopped:
            self._services.workflows.wake_soon("turn", turn)


class _Replay:
    def __init__(self, attempt: Attempt, journal: Journal) -> None:
        self._attempt = attempt
        self._job = attempt.job
        self._journal = journal

    async def run(self) -> datetime | None:
        """Gives the time at which the job is next due, if there is one."""
        try:
            async with flow_process(self._job, await self._file()) as flow:
                result = await unless(self._attempt.overtaken(), self._follow(flow))
        except Waiting as waiting:
            await self._wait(waiting.until)
            return waiting.until
        except FlowError as error:
            await self._park(error)
        except (OvertakenError, *CONNECTION_ERRORS):
            raise
        except Exception as error:  # Or the job would look busy for ever.
            id = log_unexpected(log, "A flow's replay", error)
            fault = f"Something went wrong inside Iriis (error {id}). See `iriis errors`."
            await self._park(FlowError(fault))
        else:
            async with self._attempt.writing() as db:
                done = replace(self._job, status="done", result=result)
                self._attempt.to_wake += await conclude(db, done)
        return None

    async def _file(self) -> Path:
        for pause in (0, 0.6):  # The catalogue may be half a second behind the disk.
            await asyncio.sleep(pause)
            catalogue = self._attempt.services.library.current()
            if (file := files_of(catalogue).get(self._job.flow)) and file.is_file():
                return file.absolute()
        faults = [each for each in catalogue.problems if f"/{self._job.expert}/" in each]
        cause = next(iter(faults), "Its file is gone, or its team's folder has a mistake.")
        raise FlowError(f"{cause} `iriis experts check` lists any mistakes.")

    async def _follow(self, flow: FlowProcess) -> JsonValue:
        steps = Steps(self._attempt, flow)
        while True:
            last = self._attempt.step
            where = f"after {in_words(last)}" if last else "before its first step"
            request = await flow.receive(_SECONDS_BETWEEN_STEPS, where)
            if request.kind != "uncaught":
                self._attempt.step = None
            if request.kind in ("crash", "uncaught"):
                raise FlowError(request.text)
            if request.kind == "return":
                self._journal.end()
                return request.value
            flow.send(await steps.answer(await self._find(request), request))

    async def _find(self, request: Request) -> JobStep:
        kind, name = cast(StepKind, request.kind), request.name
        asked = JobStep(uuid4(), self._job.id, None, kind, name, request.fingerprint, request.call)
        while True:
            try:
                step, in_place = self._journal.find(asked)
            except DoubtError as doubt:
                if not await self._attempt.withdraw(doubt.effect):
                    raise
                self._journal.aside.remove(doubt.effect)
            else:
                self._attempt.step = step
                is_moved = not in_place and step.id != asked.id
                return await self._attempt.save(step) if is_moved else step

    async def _wait(self, until: datetime | None) -> None:
        # The flow is not waiting for these, so their questions must not stay open.
        for step in self._journal.aside:
            if step.status in UNFINISHED:
                await self._attempt.withdraw(step, unless_settled=True)
        async with self._attempt.writing() as db:
            await jobs.update(db, replace(self._job, status="waiting", due=until))

    async def _park(self, error: FlowError) -> None:
        doubt, last = error.effect if isinstance(error, DoubtError) else None, self._attempt.step
        async with self._attempt.writing() as db:
            # The flow did not get past this step, so a resume takes it anew unless it was sent.
            if not doubt and last and last.status != "done":
                call = await call_of(db, last) if last.kind == "effect" else None
                if call and call.started:
                    doubt = last
                else:
                    await jobs.save_step(db, replace(last.void(), status="failed"))
            await park(db, self._job, str(error), doubt)
