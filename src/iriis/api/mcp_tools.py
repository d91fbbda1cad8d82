"""The tools that `/mcp` offers. Each goes through what its REST route does."""

import functools
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID, uuid4, uuid5

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from iriis.activities import visits
from iriis.api import calls, memory, tasks
from iriis.api.backend import Backend
from iriis.api.fields import ActivityCursor, GoalText, MessageText, Name, RowId, ShortText
from iriis.api.problems import explain
from iriis.api.replies import Reply, whole_reply
from iriis.away.protocol import LONGEST_TITLE
from iriis.core.background import TaskStatus
from iriis.core.calls import CallStatus
from iriis.core.errors import ConflictError
from iriis.core.mind import Draft, Source
from iriis.core.text import shorten
from iriis.core.turns import turn_id
from iriis.store import creations, messages, turns

_INSTRUCTIONS = (
    "Iriis is one person's own agent. `ask` puts a request to it; the other tools reach its "
    "memory, tasks and calls directly. Only a receipt with the status `succeeded` shows that "
    "something was done."
)
# A caller's conversations are apart from the owner's, where its words would pass for theirs.
_PREFIX = "mcp:"
_ID_TAKEN = "That id was used for a different request. Give this one its own."

Limit = Annotated[int, Field(ge=1, le=100)]
Cursor = Annotated[ActivityCursor, Field(description="The `next` of the page before.")]
When = Annotated[
    str | None,
    Field(max_length=200, description="RFC 3339, or plain words in the owner's time zone."),
]
Repeat = Annotated[str | None, Field(max_length=200, description="Plain words, or cron.")]
Once = Annotated[
    Name | None, Field(description="Any unique text. The same id again makes no second one.")
]
New = TypeVar("New", bound=BaseModel)


def _hints(
    *, reads: bool = False, destroys: bool = False, repeatable: bool = False, reaches_out: bool
) -> ToolAnnotations:
    return ToolAnnotations(
        read_only_hint=reads,
        destructive_hint=destroys,
        idempotent_hint=reads or repeatable,
        open_world_hint=reaches_out,
    )


_READS = _hints(reads=True, reaches_out=False)
_CANCELS = _hints(destroys=True, repeatable=True, reaches_out=False)
# The agent may use any tool that the owner lets it use unasked.
_RUNS_THE_AGENT = _hints(destroys=True, reaches_out=True)


# The SDK would put a `Page`, being generic, inside a further object.
@dataclass(frozen=True)
class Items:
    items: list[memory.MemoryItem]


@dataclass(frozen=True)
class Tasks:
    items: list[tasks.ShownTask]
    next: str | None


@dataclass(frozen=True)
class Calls:
    items: list[calls.ShownCall]
    next: str | None


class _Tools:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def ask(
        self,
        text: MessageText,
        conversation: Annotated[
            Name | None, Field(description="Any name. Requests that share it share a history.")
        ] = None,
        id: Annotated[
            Name | None, Field(description="The same id again gets the same reply, and no new act.")
        ] = None,
    ) -> Reply:
        """Ask Iriis to answer or to do something, with its memory and its tools. A call that needs
        the owner's approval is not made, but put to them for later."""
        db, workflows = self._backend.db, self._backend.workflows
        turn = turn_id(id and _PREFIX + id)
        if conversation is None:
            visit = visits.Visit(text, hashlib.sha256(text.encode()).digest())
            await visits.begin(db, workflows, visit, turn)
        else:
            name = _PREFIX + conversation.removeprefix(_PREFIX)
            added = await turns.enqueue(db, turn, name, text, mode="guest")
            if added or await turns.join(db, turn, name):
                workflows.wake_soon("turn", turn)
            if not added and (await messages.of_turn(db, turn))["user"][1] != text:
                raise ConflictError(_ID_TAKEN)
        return await whole_reply(self._backend, turn)

    async def search_memory(self, query: ShortText, limit: Limit = 10) -> Items:
        """What Iriis knows that bears on the query, the best match first."""
        return Items((await memory.list_memory(self._backend, query, limit=limit)).items)

    async def add_memory(
        self,
        text: ShortText,
        kind: Literal["fact", "preference", "person", "rule", "goal"] = "fact",
    ) -> memory.MemoryItem:
        """Offer something for Iriis to remember. It has the state `review`, and is neither used
        nor found, until the owner accepts it. If Iriis knows it already, that item is returned."""
        source = Source("import", str(uuid4()), datetime.now(UTC), "an MCP client")
        return await memory.learn(self._backend, Draft(kind, text, outside=True), source)

    async def list_tasks(
        self, status: TaskStatus | None = None, cursor: Cursor = "", limit: Limit = 20
    ) -> Tasks:
        """Background tasks, the newest first."""
        page = await tasks.list_tasks(self._backend, [status] if status else None, cursor, limit)
        return Tasks(page.items, page.next)

    async def get_task(self, id: RowId) -> tasks.ShownTask:
        """A task, with its result once it has one."""
        return await tasks.read_task(id, self._backend)

    async def start_task(
        self,
        goal: GoalText,
        title: Name | None = None,
        when: When = None,
        repeat: Repeat = None,
        id: Once = None,
    ) -> tasks.ShownTask:
        """Have Iriis work on a goal in the background, at once or later, and report to the owner.
        It returns before the work is done: see `get_task`."""
        title = title or shorten(" ".join(goal.split()), LONGEST_TITLE)
        new = tasks.NewTask(title=title, goal=goal, when=when, repeat=repeat, watch=None)
        return await self.get_task(await self._once(id, new, tasks.add_task_as))

    async def cancel_task(self, id: RowId) -> tasks.ShownTask:
        """Stop a task and its repeats. What it has done already stays done."""
        return await tasks.cancel_task(id, self._backend)

    async def list_calls(
        self, status: CallStatus | None = None, cursor: Cursor = "", limit: Limit = 20
    ) -> Calls:
        """Iriis's calls to the owner, the latest first; or of scheduled ones, the soonest."""
        page = await calls.list_calls(self._backend, [status] if status else None, cursor, limit)
        return Calls(page.items, page.next)

    async def schedule_call(
        self, reason: ShortText, when: When = None, repeat: Repeat = None, id: Once = None
    ) -> calls.ShownCall:
        """Have Iriis ring the owner's devices to talk about something. Give `when`, `repeat` or
        both. It cannot ring anyone else."""
        new = calls.NewCall(reason=reason, when=when, repeat=repeat)
        return await calls.read_call(await self._once(id, new, calls.add_call_as), self._backend)

    async def cancel_call(self, id: RowId) -> calls.ShownCall:
        """Cancel a call, with all its repeats."""
        return await calls.cancel_call(id, self._backend)

    async def _once(
        self, given: str | None, new: New, add: Callable[[UUID, New, Backend], Awaitable[object]]
    ) -> UUID:
        """The row's id follows from the request, so tries that overlap add the same row."""
        if given is None:
            await add(row := uuid4(), new, self._backend)
            return row
        id = turn_id(f"{_PREFIX}{type(new).__name__}:{given}")
        row = uuid5(id, new.model_dump_json(exclude_none=True))
        if not (made := await creations.made_by(self._backend.db, id)):
            await add(row, new, self._backend)
            await creations.add(self._backend.db, id, row)
        elif made != row:
            raise ConflictError(_ID_TAKEN)
        return row


def build(backend: Backend) -> MCPServer:
    server = MCPServer(
        "iriis", instructions=_INSTRUCTIONS, version=version("iriis"), log_level="WARNING"
    )
    tools = _Tools(backend)
    offered: list[tuple[Callable[..., Awaitable[Any]], ToolAnnotations]] = [
        (tools.ask, _RUNS_THE_AGENT),
        (tools.search_memory, _READS),
        (tools.add_memory, _hints(repeatable=True, reaches_out=False)),
        (tools.list_tasks, _READS),
        (tools.get_task, _READS),
        (tools.start_task, _RUNS_THE_AGENT),
        (tools.cancel_task, _CANCELS),
        (tools.list_calls, _READS),
        (tools.schedule_call, _hints(reaches_out=False)),
        (tools.cancel_call, _CANCELS),
    ]
    for tool, hints in offered:
        description = " ".join((tool.__doc__ or "").split())
        server.add_tool(_explained(tool), description=description, annotations=hints)
    return server


def _explained(tool: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """Only a `ToolError`'s text reaches the caller."""

    @functools.wraps(tool)
    async def run(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except Exception as error:
            raise ToolError(explain(error, f"/mcp {tool.__name__}")[1]) from None

    return run
