"""The start and the end of a turn. Both only touch rows, and both are safe to repeat."""

from dataclasses import dataclass, field
from uuid import UUID

from temporalio import activity

from iriis.activities.answers import close_question
from iriis.activities.ending import FAULT, close_failed, close_turn
from iriis.activities.intake import interrupt
from iriis.activities.learning import queue_studies
from iriis.activities.proposals import put_to_owner
from iriis.activities.services import Services
from iriis.agent.history import in_view, last_to_summarise
from iriis.core.turns import DEFAULT_CONVERSATION, Turn, TurnStatus
from iriis.store import confirmations, conversations, delegations, studies, turns, visits
from iriis.store.database import transaction

_GUEST = "another program, through /mcp or /v1"


@dataclass(frozen=True)
class TurnEnd:
    """`fault` is the id of the error that cut the turn short, if one did."""

    turn: UUID
    fault: str | None = None


@dataclass(frozen=True)
class Place:
    """`seconds` is how long the owner has left to answer, if the turn waits for that."""

    status: TurnStatus
    seconds: float | None = None
    # The experts' turns that it waits for, by the ids of their workflows.
    callees: dict[str, UUID] = field(default_factory=dict)


class TurnOrder:
    def __init__(self, services: Services) -> None:
        self._services = services

    @activity.defn
    async def take_place(self, turn: UUID) -> Place:
        pool = self._services.db
        while asked := await confirmations.first_to_expire(pool, turn):
            confirmation, seconds = asked
            if seconds > 0:
                await self._step_aside(turn)
                return Place("queued", seconds)
            async with transaction(pool) as db:
                await close_question(db, confirmation, "expired")
        awaited, workflows = await delegations.awaited(pool, turn), self._services.workflows
        if awaited.interrupted:
            # It waits for them all the same, to learn how a write that is under way ends.
            for callee in awaited.callees:
                await interrupt(pool, workflows, callee, None)
        if awaited.callees or (awaited.seconds and not awaited.interrupted):
            await self._step_aside(turn)
            callees = {workflows.id_of("turn", each): each for each in awaited.callees}
            return Place("queued", awaited.seconds, callees)
        return Place(await (delegations.begin if awaited.is_expert else turns.begin)(pool, turn))

    async def _step_aside(self, turn: UUID) -> None:
        if await turns.step_aside(self._services.db, turn) == "expert":
            await self._give_places()
        await self._wake_next(turn)

    @activity.defn
    async def finish_turn(self, end: TurnEnd) -> None:
        to_wake: list[UUID] = []
        async with transaction(self._services.db) as db:
            if state := await turns.lock_if_open(db, end.turn):
                if end.fault:  # Its experts are stopped with it.
                    to_wake = await delegations.all_open_below(db, [end.turn])
                await close_turn(db, state, end.fault)
                if state.turn.mode == "chat":
                    await queue_studies(db, self._services, state)
                elif state.turn.mode == "guest":
                    calls = (*state.actions, *state.delegated)
                    to_wake += await put_to_owner(
                        db, self._services, DEFAULT_CONVERSATION, _GUEST, calls
                    )
        if state is None:  # It was deleted, and may have been an expert's that held a place.
            await self._give_places()
            return
        for each in to_wake:
            self._services.workflows.wake_soon("turn", each)
        await self._wake_next(end.turn)
        if state.delegation:
            await self._wake_caller(end.turn)
            return
        if state.turn.mode in ("task", "routine", "autonomy"):
            await self._services.workflows.wake("task", state.turn.conversation)
            return
        await self._summarise_if_due(state.turn)
        if await studies.is_first_new(self._services.db, state.turn.created):
            workflows = self._services.workflows
            workflows.wake_soon("learning", workflows.installation)

    @activity.defn
    async def abandon_turn(self, end: TurnEnd) -> None:
        """If even finishing fails, close the turn unread, or its conversation would be stuck."""
        async with transaction(self._services.db) as db:
            if await turns.is_open(db, end.turn):
                await close_failed(db, end.turn, "", FAULT.format(id=end.fault))
        await self._wake_next(end.turn)
        await self._wake_caller(end.turn)

    async def _wake_caller(self, turn: UUID) -> None:
        workflows = self._services.workflows
        if not (work := await delegations.get(self._services.db, turn)):
            return
        if work.callers:
            await workflows.wake("turn", work.callers[-1])
        elif work.job:
            await workflows.wake("flow", work.job)
        if work.expert:
            await self._give_places()
            await workflows.start("judgement", turn)

    async def _give_places(self) -> None:
        for turn in await delegations.next_to_run(self._services.db):
            await self._services.workflows.signal("turn", turn)

    async def _wake_next(self, turn: UUID) -> None:
        if following := await turns.following(self._services.db, turn):
            await self._services.workflows.wake("turn", following)

    async def _summarise_if_due(self, turn: Turn) -> None:
        if turn.history_room is None:
            return
        db = self._services.db
        if turn.mode == "guest" and await visits.exists(db, turn.id):
            return  # No later turn would read its summary.
        history = await conversations.history(db, turn.conversation)
        shown = in_view(history.exchanges, turn.created, self._services.settings.sitting_pause)
        if through := last_to_summarise(history.exchanges, len(shown), turn.history_room):
            await conversations.set_summary_due(db, turn.conversation, through)
            await self._services.workflows.wake("summary", turn.conversation)
