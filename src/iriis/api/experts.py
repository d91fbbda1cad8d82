"""Experts: who they are, what they are doing, and steering them."""

from dataclasses import dataclass
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from iriis.activities import delegation, intake
from iriis.api.backend import BackendDep
from iriis.api.fields import (
    ActivityCursor,
    Limit,
    Name,
    NumberCursor,
    NumberId,
    RowId,
    ShortText,
    activity_of,
    number_of,
)
from iriis.core.delegations import Verdict
from iriis.core.errors import ConflictError, NotFoundError
from iriis.core.experts import Clearance, Expert, Scope
from iriis.core.turns import turn_id
from iriis.store import delegations, experts
from iriis.store.database import transaction
from iriis.store.experts import Note, Score, Work
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["experts"])


@dataclass(frozen=True)
class ShownExpert:
    name: str
    team: str | None
    description: str
    servers: list[str]
    clearance: Clearance
    memory: Scope
    sources: list[str]
    peers: list[str]
    flows: list[str]
    score: Score


@dataclass(frozen=True)
class Experts:
    """`problems` are the mistakes that keep further experts out, each with its file and line."""

    items: list[ShownExpert]
    problems: list[str]
    next: None = None


class Interjection(BaseModel):
    text: ShortText
    id: str | None = Field(None, max_length=200, description="The same id again adds nothing.")


class Judgement(BaseModel):
    verdict: Verdict | None


class Sticking(BaseModel):
    expert: Name | None


@router.get("/experts")
async def list_experts(backend: BackendDep) -> Experts:
    """As the folders now stand, each with its grants and its scorecard."""
    catalogue, scores = backend.library.current(), await experts.scorecard(backend.db)
    shown = [_shown(each, scores.get(name, Score())) for name, each in catalogue.experts.items()]
    return Experts(shown, list(catalogue.problems))


@router.get("/experts/work")
async def list_work(
    backend: BackendDep,
    expert: str | None = None,
    open: bool = False,
    cursor: ActivityCursor = "",
    limit: Limit = 50,
) -> Page[Work]:
    """What was delegated, the newest first. `open` leaves out what has ended."""
    return await experts.work(backend.db, expert, open, activity_of(cursor), limit)


@router.get("/experts/work/{id}")
async def read_work(id: RowId, backend: BackendDep) -> Work:
    return await experts.find_work(backend.db, id)


@router.post("/experts/work/{id}/steer")
async def steer_work(id: RowId, said: Interjection, backend: BackendDep) -> Work:
    """Correct an expert at work, or answer its question."""
    key = turn_id(f"{id} {said.id}") if said.id else uuid4()
    await delegation.steer(backend.db, backend.workflows, id, key, said.text)
    return await experts.find_work(backend.db, id)


@router.post("/experts/work/{id}/stop")
async def stop_work(id: RowId, backend: BackendDep) -> Work:
    """With the experts that it has called on. Its caller is told, and goes on."""
    await experts.find_work(backend.db, id)
    await intake.interrupt(backend.db, backend.workflows, id, None)
    return await experts.find_work(backend.db, id)


@router.post("/experts/work/{id}/verdict")
async def judge_work(id: RowId, given: Judgement, backend: BackendDep) -> Work:
    """The owner's verdict replaces the model's on the scorecard."""
    if not (await experts.find_work(backend.db, id)).ended:
        raise ConflictError("That expert is still at work. Judge its result once it has one.")
    await experts.judge(backend.db, id, given.verdict, "owner")
    return await experts.find_work(backend.db, id)


@router.get("/experts/notes")
async def list_notes(
    backend: BackendDep, expert: str | None = None, cursor: NumberCursor = "", limit: Limit = 50
) -> Page[Note]:
    return await experts.notes(backend.db, expert, number_of(cursor), limit)


@router.delete("/experts/notes/{id}", status_code=204)
async def delete_note(id: NumberId, backend: BackendDep) -> None:
    async with transaction(backend.db) as db:
        await experts.delete_note(db, id)


@router.put("/conversations/{name:path}/expert")
async def stick(name: Annotated[Name, Path()], wish: Sticking, backend: BackendDep) -> Sticking:
    """From its next message on, this expert answers, with its own rights. Null ends that."""
    if wish.expert and wish.expert not in backend.library.current().experts:
        raise NotFoundError("There is no such expert. `iriis experts check` lists them.")
    await delegations.stick(backend.db, name, wish.expert)
    return wish


def _shown(expert: Expert, score: Score) -> ShownExpert:
    grants = expert.grants
    return ShownExpert(
        *(expert.name, expert.team, expert.description),
        servers=sorted(grants.servers),
        clearance=grants.clearance,
        memory=grants.memory,
        sources=[each.name for each in grants.sources],
        peers=sorted(grants.peers - {expert.name}),
        flows=sorted(expert.flows),
        score=score,
    )
