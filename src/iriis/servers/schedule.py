"""The agent's hands on later: reminders, calls and background tasks.

Each row's id comes from the call's own, so a call that runs again adds nothing.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from mcp.server.mcpserver import Context, MCPServer

from iriis.away.protocol import LONGEST_GOAL, LONGEST_TITLE, is_watch
from iriis.away.timing import read_back
from iriis.core.background import Task
from iriis.core.calls import Call, CallKind, Initiator
from iriis.core.errors import IriisError
from iriis.core.schedules import read_schedule
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.core.workflows import Workflows
from iriis.servers.calling import home_of, refusals, row_of, state_of
from iriis.store import calls, owner, tasks
from iriis.store.database import Pool

_LISTED = 30
_LONGEST_REASON = 2_000
_ID_CHARACTERS = 8


@dataclass(frozen=True)
class Controls:
    """What the API does to calls and tasks, which lies above this layer."""

    cancel_call: Callable[[UUID, CallKind], Awaitable[Call]]
    cancel_task: Callable[[UUID], Awaitable[Task]]
    steer_task: Callable[[UUID, str], Awaitable[Task]]


@dataclass(frozen=True)
class _Origin:
    id: UUID
    source: Initiator
    conversation: str
    zone: ZoneInfo
    asked: datetime


def build(settings: Settings, db: Pool, workflows: Workflows, controls: Controls) -> MCPServer:
    server = MCPServer("schedule", log_level="WARNING")

    async def origin_of(context: Context) -> _Origin:
        zone, state = await owner.timezone(db, settings), await state_of(db, context)
        id, name = row_of(context), await home_of(db, state)
        source: Initiator = "owner" if state.turn.mode in ("chat", "proposal") else "task"
        return _Origin(id, source, name, zone, datetime.now(zone))

    async def add(kind: CallKind, reason: str, when: str, repeat: str, context: Context) -> str:
        async with refusals():
            by = await origin_of(context)
            if not (call := await calls.get(db, by.id)):
                at, rule = await _schedule(when, repeat, by)
                if not (when.strip() or rule):
                    raise IriisError("Say `when`. If the owner has not said, ask them.")
                if rule and by.source != "owner":
                    raise IriisError("A task cannot set up anything that repeats.")
                reason = _within(reason, _LONGEST_REASON)
                call = Call(
                    by.id,
                    kind,
                    by.id,
                    at,
                    reason,
                    None,
                    rule,
                    str(by.zone),
                    by.source,
                    by.conversation,
                )
                call = await calls.twin_of(db, call) or call
                await calls.add(db, call)
        workflows.wake_soon(kind, call.id)
        return f"The {kind} is set for {read_back(call.at, call.repeat, by.zone)}."

    @server.tool(structured_output=False)
    async def set_reminder(text: str, when: str, context: Context, repeat: str = "") -> str:
        """Remind the owner later. `when`: ISO, or words with am/pm. `repeat`: like "daily"."""
        return await add("reminder", text, when, repeat, context)

    @server.tool(structured_output=False)
    async def schedule_call(reason: str, when: str, context: Context, repeat: str = "") -> str:
        """Ring the owner's phone at a time, as an alarm or a wake-up call."""
        return await add("call", reason, when, repeat, context)

    @server.tool(structured_output=False)
    async def schedule_task(
        title: str, goal: str, context: Context, when: str = "", repeat: str = ""
    ) -> str:
        """Work in the background, now or later; with `repeat`, keep watch. Give a whole `goal`."""
        async with refusals():
            by = await origin_of(context)
            if not (task := await tasks.get(db, by.id)):
                at, rule = await _schedule(when, repeat, by)
                title = shorten(" ".join((title.strip() or goal).split()), LONGEST_TITLE)
                goal, watch = _within(goal, LONGEST_GOAL), bool(rule) and is_watch(goal)
                task = Task(
                    by.id,
                    title,
                    goal,
                    by.source,
                    by.conversation,
                    rule,
                    str(by.zone),
                    watch,
                    at,
                    at,
                )
                await tasks.add(db, task)
        workflows.wake_soon("task", task.id)
        report = "only when something changes" if task.watch else "when it has run"
        return (
            f"The task is set for {read_back(task.at, task.repeat, by.zone)}. "
            f"It has done nothing yet. The owner gets a report {report}."
        )

    @server.tool(structured_output=False)
    async def list_scheduled() -> str:
        """The reminders, calls and tasks to come, with their ids, and how recent tasks ended."""
        zone = await owner.timezone(db, settings)
        upcoming = await calls.upcoming(db, _LISTED + 1)
        lines = [_call_line(each, zone) for each in upcoming[:_LISTED]]
        lines += ["There are more, later."] * len(upcoming[_LISTED:])
        listed = (await tasks.listed(db, ["scheduled", "running"], None, _LISTED)).items
        listed += (await tasks.listed(db, ["done", "failed"], None, 3)).items
        return "\n".join(lines + [_task_line(each, zone) for each in listed]) or "There are none."

    @server.tool(structured_output=False)
    async def cancel_scheduled(id: str) -> str:
        """Cancel a reminder, call or task, by its id from list_scheduled."""
        zone = await owner.timezone(db, settings)
        async with refusals():
            if call := await calls.by_prefix(db, _prefix(id)):
                await controls.cancel_call(call.id, call.kind)
                when = read_back(call.at, call.repeat, zone)
                return f"Cancelled the {call.kind} for {when}: {call.reason}"
            return f"Cancelled the task: {(await controls.cancel_task(await task_id(id))).title}"

    @server.tool(structured_output=False)
    async def steer_task(id: str, text: str) -> str:
        """Give a task that is not finished a further instruction."""
        async with refusals():
            task = await controls.steer_task(await task_id(id), _within(text, _LONGEST_REASON))
        return f"Updated the task: {task.title}"

    async def task_id(id: str) -> UUID:
        if found := await tasks.by_prefix(db, _prefix(id)):
            return found
        raise IriisError("Nothing has that id. Use one from list_scheduled.")

    return server


async def _schedule(when: str, repeat: str, by: _Origin) -> tuple[datetime, str | None]:
    schedule = await asyncio.to_thread(
        read_schedule, when.strip() or None, repeat.strip() or None, by.asked
    )
    return schedule.at, schedule.repeat.rule if schedule.repeat else None


def _within(text: str, limit: int) -> str:
    if not 0 < len(text.strip()) <= limit:
        raise IriisError(f"Give a text of 1 to {limit:,} characters.")
    return text.strip()


def _prefix(id: str) -> str:
    return id.strip(" []#").lower().ljust(_ID_CHARACTERS, "?")


def _call_line(call: Call, zone: ZoneInfo) -> str:
    when = read_back(call.at, call.repeat, zone)
    return f"[{call.id.hex[:_ID_CHARACTERS]}] {call.kind}, {when}: {shorten(call.reason, 80)}"


def _task_line(task: Task, zone: ZoneInfo) -> str:
    when = f", {read_back(task.due, task.repeat, zone)}" if task.status == "scheduled" else ""
    return f"[{task.id.hex[:_ID_CHARACTERS]}] task, {task.status}{when}: {shorten(task.title, 80)}"
