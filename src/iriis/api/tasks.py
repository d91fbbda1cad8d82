"""Background tasks."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from iriis.activities import tasks as life
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import (
    ActivityCursor,
    GoalText,
    Limit,
    Name,
    NumberCursor,
    RowId,
    ShortText,
    activity_of,
    number_of,
)
from iriis.api.schedules import Timed, in_words, schedule_of
from iriis.away.protocol import is_watch
from iriis.core.background import Task, TaskStatus
from iriis.core.calls import Initiator
from iriis.core.errors import IriisError
from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.store import tasks
from iriis.store.pages import Page
from iriis.store.tasks import Round

router = APIRouter(prefix="/api/tasks", tags=["tasks"])


@dataclass(frozen=True)
class ShownTask:
    """`runs` counts its rounds. `at` is when the next is due, and `turn` the one under way."""

    id: UUID
    title: str
    goal: str
    status: TaskStatus
    runs: int
    result: str | None
    at: datetime | None
    repeat: str | None
    repeats: str | None
    watch: bool
    steering: list[str]
    source: Initiator
    conversation: str
    turn: UUID | None


class NewTask(Timed):
    title: Name
    goal: GoalText
    watch: bool | None = Field(
        None, description="Report only changes. By default, as the goal says."
    )
    conversation: Name = DEFAULT_CONVERSATION


class Steering(BaseModel):
    text: ShortText


@router.get("")
async def list_tasks(
    backend: BackendDep,
    status: Annotated[list[TaskStatus] | None, Query()] = None,
    cursor: ActivityCursor = "",
    limit: Limit = 50,
) -> Page[ShownTask]:
    """The newest first."""
    found = await tasks.listed(backend.db, status, activity_of(cursor), limit)
    return Page(list(map(_shown, found.items)), found.next)


@router.post("")
async def add_task(new: NewTask, backend: BackendDep) -> ShownTask:
    """With no `when`, it begins at once."""
    return await add_task_as(uuid4(), new, backend)


async def add_task_as(id: UUID, new: NewTask, backend: Backend) -> ShownTask:
    at, rule, zone = await schedule_of(backend, new, required=False)
    if new.watch and not rule:
        raise IriisError("A task that watches needs a `repeat`, such as “every 10 minutes”.")
    watch = bool(rule) and (is_watch(new.goal) if new.watch is None else new.watch)
    task = Task(id, new.title, new.goal, "owner", new.conversation, rule, zone, watch, at, at)
    await tasks.add(backend.db, task)
    await backend.workflows.start_or_retry("task", task.id)
    return _shown(task)


@router.get("/{id}")
async def read_task(id: RowId, backend: BackendDep) -> ShownTask:
    return _shown(await tasks.find(backend.db, id))


@router.get("/{id}/rounds")
async def list_rounds(
    id: RowId, backend: BackendDep, cursor: NumberCursor = "", limit: Limit = 50
) -> Page[Round]:
    """Its log, the latest first. The rounds that the owner was not told of are here too."""
    await tasks.find(backend.db, id)
    return await tasks.rounds(backend.db, id, number_of(cursor), limit)


@router.post("/{id}/cancel")
async def cancel_task(id: RowId, backend: BackendDep) -> ShownTask:
    return _shown(await life.cancel(backend.db, backend.workflows, id))


@router.post("/{id}/steer")
async def steer_task(id: RowId, steering: Steering, backend: BackendDep) -> ShownTask:
    """Add to its goal. A round that is under way begins again, and repeats no write."""
    return _shown(await life.steer(backend.db, backend.workflows, id, steering.text))


@router.delete("/{id}", status_code=204)
async def delete_task(id: RowId, backend: BackendDep) -> None:
    """For good, with its log."""
    await life.delete(backend.db, backend.workflows, id)


def _shown(task: Task) -> ShownTask:
    return ShownTask(
        *(task.id, task.title, task.goal, task.status, task.runs, task.result),
        at=task.due if task.status == "scheduled" else None,
        repeat=task.repeat,
        repeats=in_words(task.repeat),
        watch=task.watch,
        steering=task.steering,
        source=task.source,
        conversation=task.conversation,
        turn=task.turn,
    )
