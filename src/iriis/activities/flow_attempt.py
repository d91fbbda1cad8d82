"""One attempt's hold on a job. Attempts can overlap after a stall, so every write is fenced."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

from iriis.activities.ending import stop_turn
from iriis.activities.flow_endings import stop_work
from iriis.activities.services import Services
from iriis.core.actions import Action
from iriis.core.jobs import Job, JobStep
from iriis.flows.process import FlowError
from iriis.store import experts, jobs, turns
from iriis.store.database import Connection, Db, transaction

_LARGEST_JOURNAL = 10_000_000


class OvertakenError(Exception):
    """The job was cancelled or deleted, or a later attempt has it."""


class Attempt:
    def __init__(self, services: Services, job: Job) -> None:
        self.services = services
        self.job = job
        # The step that the flow is at, or has just left.
        self.step: JobStep | None = None
        # Turns to wake once the transaction under way is committed.
        self.to_wake: list[UUID] = []
        self._size = 0

    async def load(self) -> list[JobStep]:
        self._size = await jobs.journal_size(self.services.db, self.job.id)
        return await jobs.steps(self.services.db, self.job.id)

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[Connection]:
        async with transaction(self.services.db) as db:
            if not await jobs.holds(db, self.job, lock=True):
                raise OvertakenError
            yield db
        while self.to_wake:
            self.services.workflows.wake_soon("turn", self.to_wake.pop())

    async def save(self, step: JobStep, db: "Connection | None" = None) -> JobStep:
        """The step that the flow is at. `db` is from `writing`."""
        if db is None:
            async with self.writing() as db:
                return await self.save(step, db)
        if not self.step or step.result is not self.step.result:
            self._size += len(json.dumps(step.result, ensure_ascii=False))
        await jobs.save_step(db, step)
        self.step = step
        return step

    def check_size(self) -> None:
        if self._size > _LARGEST_JOURNAL:
            raise FlowError(f"Its results are over the {_LARGEST_JOURNAL:,} characters of a job.")

    async def overtaken(self) -> None:
        """Raises once it has lost the job, which ends even a long step."""
        while await jobs.holds(self.services.db, self.job):  # noqa: ASYNC110
            await asyncio.sleep(0.5)
        raise OvertakenError

    async def withdraw(self, step: JobStep, *, unless_settled: bool = False) -> bool:
        """Void a step that the flow no longer has. False for an effect that may have happened.

        `unless_settled` keeps one that has its outcome, for a flow that may yet come to it.
        """
        async with self.writing() as db:
            if unless_settled and await _is_settled(db, step):
                return False
            if step.kind == "effect":
                state = await turns.lock(db, step.id)
                call = await call_of(db, step)
                if not (state and call) or (call.started and call.status != "failed"):
                    return False
                if state.turn.status != "closed":  # Here and now, so that it can never start.
                    await stop_turn(db, state)
            else:
                await stop_work(db, step.id)
            if step.status == "waiting" and step.kind in ("effect", "expert", "approval"):
                self.to_wake.append(step.id)
            await jobs.save_step(db, step.void())
        return True


async def _is_settled(db: Connection, step: JobStep) -> bool:
    """Whether the owner has answered, or the expert has reported. The lock keeps that so."""
    if not (state := await turns.lock(db, step.id)):
        return False
    if step.kind == "expert":
        return (await experts.find_work(db, step.id)).state == "done"
    return any(each.status in ("approved", "declined") for each in state.confirmations)


async def call_of(db: Db, step: JobStep) -> Action | None:
    """An effect's or an approval's entry in the ledger."""
    state = await turns.read(db, step.id)
    return state.actions[0] if state and state.actions else None
