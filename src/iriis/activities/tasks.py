"""The life of a background task. Each of its rounds is a turn of its hidden conversation."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import UUID
from zoneinfo import ZoneInfo

from temporalio import activity

from iriis.activities import deletion
from iriis.activities.notices import tell
from iriis.activities.proposals import propose
from iriis.activities.services import Services
from iriis.agent.closing import INTERRUPTED, account_of
from iriis.agent.guard import prose
from iriis.away import protocol
from iriis.away.protocol import AT_ONCE, Ended, Next
from iriis.away.timing import late_note, moved_to
from iriis.core.actions import Action
from iriis.core.background import Task
from iriis.core.calls import LATE
from iriis.core.errors import ConflictError, IriisError
from iriis.core.notices import NoticeKind
from iriis.core.workflows import Workflows
from iriis.models.events import NoModelError
from iriis.store import erasure, messages, owner, studies, tasks, turns
from iriis.store.database import Connection, Pool, transaction

_MOST_STEERING = 10
_OUT_OF_TIME = "It ran out of time."
_CANCELLED = " was cancelled"
# A task that ends gives its place to the next. This is only in case that signal is lost.
_WAIT_FOR_A_PLACE = 300


class TaskRunner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._workflows = services.workflows

    @activity.defn
    async def advance_task(self, id: UUID) -> float | None:
        """Do what is due. Gives the seconds until more is, or None once it is over."""
        task = await tasks.get(self._db, id)
        if task is None or not (task.is_open or task.turn):
            return None
        left = (task.due - datetime.now(UTC)).total_seconds()
        if not task.turn:
            return left if left > 0 else await self._begin_round(id)
        if not await turns.is_open(self._db, task.turn):
            await self._take_stock(task, task.turn)
            return 0
        if left <= 0:
            async with transaction(self._db) as db:
                await turns.interrupt(db, task.turn, None)
        # One that waits for an expert has to be told that it is stopped.
        is_stopped = left <= 0 or task.steered or not task.is_open
        await (self._workflows.wake if is_stopped else self._workflows.start)("turn", task.turn)
        return left if left > 0 else _WAIT_FOR_A_PLACE

    async def _begin_round(self, id: UUID) -> float:
        async with transaction(self._db) as db:
            await tasks.lock(db)
            if id not in await tasks.next_to_run(db, AT_ONCE):
                return _WAIT_FOR_A_PLACE
            before, limit = await tasks.find(db, id), self._services.settings.round_limit_seconds
            turn = before.next_turn
            task = replace(
                before, status="running", turn=turn, first_turn=before.first_turn or turn
            )
            task = replace(task, runs=task.runs + 1, rounds=task.rounds + 1)
            task = replace(task, due=datetime.now(UTC) + timedelta(seconds=limit))
            notes, calls = await tasks.notes_of_run(db, task), await tasks.calls_of_run(db, task)
            brief, mode = protocol.brief(task, notes, calls), protocol.mode_of(task)
            # As tries of one request, its rounds repeat none of each other's writes.
            await turns.enqueue(db, turn, tasks.workspace(id), brief, before.first_turn, mode=mode)
            await tasks.update(db, task)
            await tasks.begin_round(db, task)
        return 0

    async def _take_stock(self, task: Task, turn: UUID) -> None:
        ended = await self._ended(task, turn)
        settings, proposals = self._services.settings, []
        async with transaction(self._db) as db:
            await tasks.lock(db)
            current = await tasks.get(db, task.id)
            if not (ended and current and current.turn == turn):
                return
            chosen, now = await owner.in_force(db, settings), datetime.now(UTC)
            pause = timedelta(seconds=settings.round_pause_seconds)
            next = protocol.after(current, ended, now, chosen.timezone, pause)
            if not next.task.is_open or next.task.first_turn is None:  # The run is over.
                calls = await tasks.calls_of_run(db, current)
                next = await self._report(db, current, next, ended, calls, chosen.timezone)
                if next.task.status != "cancelled":
                    proposals = await propose(db, self._services, current, calls)
                # Of a task that repeats, the first run teaches as much as all the others.
                # And no webhook's sender may teach it anything.
                is_new = (not current.repeat or current.runs == 1) and not current.delivered
                if chosen.learning and is_new and next.outcome in ("reported", "noted"):
                    await studies.add(db, "distillation", turn)
            await tasks.update(db, next.task)
            await tasks.end_round(db, turn, next.outcome)
        for each in proposals:
            self._workflows.wake_soon("turn", each)
        self._workflows.wake_soon("learning", self._workflows.installation)
        await _give_places(self._db, self._workflows)

    async def _ended(self, task: Task, turn: UUID) -> Ended | None:
        state = await turns.read(self._db, turn)
        if state is None:
            return None
        report = await messages.reply_to(self._db, turn)
        report = report.replace(INTERRUPTED, _OUT_OF_TIME) if state.turn.interrupted else report
        statuses = [step.status for step in state.steps if step.status and step.ending != "calls"]
        ended = Ended(state, report.strip(), statuses[-1] if statuses else None)
        if not ended.needs_judge(task):
            return ended
        build = partial(protocol.judge_prompt, task, ended.report)
        purpose = "autonomy" if task.source == "autonomy" else "judge"
        try:
            answer = prose(await self._services.router.complete(build, purpose=purpose))
        except NoModelError:
            answer = ""
        return replace(ended, status=protocol.read_verdict(answer))

    async def _report(
        self,
        db: Connection,
        task: Task,
        next: Next,
        ended: Ended,
        calls: list[Action],
        zone: ZoneInfo,
    ) -> Next:
        """Whatever else is left unsaid, the owner hears of a write that did not go through."""
        if task.source == "autonomy":  # The next wake decides whether to mention the rest.
            await _tell(db, task, "", _own_setbacks(calls), calls)
            is_result = next.outcome in ("reported", "failed")
            return replace(next, outcome="noted") if is_result else next
        parts = []
        if next.outcome in ("reported", "failed"):
            said = ended.failure or ended.report or protocol.NO_REPORT
            parts.append(said if task.repeat else next.task.result or said)
        stopped = next.outcome in ("stopped", "failed")
        untold = [e for e in calls if e.reason != "proposed" or next.outcome == "reported"]
        lines = account_of(untold, with_successes=stopped)
        parts += [line for line in lines if line not in "".join(parts)]
        if not parts:
            return next
        began = await turns.read(db, task.first_turn or ended.state.turn.id)
        if began and began.turn.created - task.at > LATE and next.outcome == "reported":
            parts.append(late_note(task.at, task.repeat, began.turn.created, zone))
        states = {"failed": " failed", "stopped": _CANCELLED}
        await _tell(db, task, states.get(next.outcome, ""), parts, calls)
        return next


async def _tell(
    db: Connection,
    task: Task,
    state: str,
    parts: list[str],
    calls: list[Action],
    kind: NoticeKind = "report",
) -> None:
    if parts:
        title = f"“{' '.join(task.title.split())}”{state}"
        work = list(dict.fromkeys(each.turn for each in calls))
        if task.delivered and task.first_turn:  # With calls or without, it passes outside text on.
            work = work or [task.first_turn]
        text = "\n\n".join(parts) + f"\n\n(Task {title}.)"
        await tell(db, task.conversation, kind, f"Task {title}", text, work=work)


def _own_setbacks(calls: list[Action]) -> list[str]:
    """Of work that Iriis began itself, only a write that may have left something amiss outside."""
    return account_of([e for e in calls if e.outside and e.started], with_successes=False)


async def cancel(pool: Pool, workflows: Workflows, id: UUID) -> Task:
    async with transaction(pool) as db:
        await tasks.lock(db)
        task = await tasks.find(db, id)
        if not task.is_open and task.status != "cancelled":
            raise ConflictError(f"That task is over: it is {task.status}.")
        if task.is_open and not task.turn:  # No round is left to account for the earlier ones.
            calls = await tasks.calls_of_run(db, task)
            lines = account_of([e for e in calls if e.reason != "proposed"], with_successes=True)
            own = task.source == "autonomy"
            await _tell(db, task, _CANCELLED, _own_setbacks(calls) if own else lines, calls)
        task = replace(task, status="cancelled")
        await _change(db, task)
    return await _woken(pool, workflows, task)


async def cancel_own(pool: Pool, workflows: Workflows) -> None:
    """All that Iriis began by itself."""
    for id in await tasks.self_started(pool):
        with suppress(IriisError):  # It has just ended.
            await cancel(pool, workflows, id)


async def steer(pool: Pool, workflows: Workflows, id: UUID, text: str) -> Task:
    """A round that is under way is begun again, since its last words may be written already."""
    async with transaction(pool) as db:
        await tasks.lock(db)
        task = await tasks.find(db, id)
        if not task.is_open:
            raise ConflictError(f"That task is over: it is {task.status}. Start another.")
        if task.steering[-1:] != [text]:
            if len(task.steering) >= _MOST_STEERING:
                raise ConflictError("That task has been steered too often. Start it anew.")
            task = replace(task, steering=[*task.steering, text], steered=bool(task.turn))
            # What a watch has seen before may be news under the new instruction.
            task = replace(task, seen=None)
            await _change(db, task)
    return await _woken(pool, workflows, task)


async def delete(pool: Pool, workflows: Workflows, id: UUID) -> None:
    """Its rounds go as any conversation's turns do. What it has reported stays where it is."""
    async with transaction(pool) as db:
        await tasks.lock(db)  # So no round begins meanwhile.
        task = await tasks.find(db, id)
        await erasure.lock_turns(db, tasks.workspace(id))
        account = account_of(await _untold_writes(db, task), with_successes=True)
        _, stopped = await deletion.stop_and_erase(db, tasks.workspace(id))
        # No receipts are left, so a notification must not stop at the first sentence.
        await _tell(db, task, " was deleted", account, [], "message")
    for turn in stopped:
        workflows.wake_soon("turn", turn)
    workflows.wake_soon("task", id)
    await _give_places(pool, workflows)


async def _untold_writes(db: Connection, task: Task) -> list[Action]:
    """What an unfinished run did or may have done, less the details that are to be erased."""
    if not (task.is_open or task.turn):
        return []
    return [
        replace(each, erased=True, status="unknown" if each.status == "started" else each.status)
        for each in await tasks.calls_of_run(db, task)
        if each.writes and each.started and each.status != "failed"
    ]


async def follow_zone(pool: Pool, workflows: Workflows, zone: ZoneInfo) -> None:
    for id in await tasks.in_other_zones(pool, str(zone)):
        async with transaction(pool) as db:
            await tasks.lock(db)
            task = await tasks.get(db, id)
            if task and task.repeat and task.status == "scheduled" and not task.first_turn:
                at = moved_to(zone, task.at, task.zone, task.repeat, datetime.now(UTC))
                await tasks.update(db, replace(task, at=at, due=at, zone=str(zone)))
        workflows.wake_soon("task", id)


async def _change(db: Connection, task: Task) -> None:
    if task.turn and await turns.is_open(db, task.turn):
        await turns.interrupt(db, task.turn, None)
    await tasks.update(db, task)


async def _woken(pool: Pool, workflows: Workflows, task: Task) -> Task:
    workflows.wake_soon("task", task.id)
    await _give_places(pool, workflows)
    return task


async def _give_places(pool: Pool, workflows: Workflows) -> None:
    for id in await tasks.next_to_run(pool, AT_ONCE):
        workflows.wake_soon("task", id)
