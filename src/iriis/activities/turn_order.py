"""The start and the end of a turn. Both only touch rows, and both are safe to repeat."""

from dataclasses import dataclass
from uuid import UUID

from temporalio import activity

from iriis.activities.answers import close_question
from iriis.activities.ending import FAULT, close_failed, close_turn
from iriis.activities.learning import queue_studies
from iriis.activities.services import Services
from iriis.agent.history import in_view, last_to_summarise
from iriis.agent.policy import POLICIES
from iriis.core.turns import Turn, TurnStatus
from iriis.store import confirmations, conversations, studies, turns
from iriis.store.database import transaction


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


class TurnOrder:
    def __init__(self, services: Services) -> None:
        self._services = services

    @activity.defn
    async def take_place(self, turn: UUID) -> Place:
        pool = self._services.db
        while asked := await confirmations.first_to_expire(pool, turn):
            confirmation, seconds = asked
            if seconds > 0:
                await turns.step_aside(pool, turn)
                await self._wake_next(turn)
                return Place("queued", seconds)
            async with transaction(pool) as db:
                await close_question(db, confirmation, "expired")
        return Place(await turns.begin(pool, turn))

    @activity.defn
    async def finish_turn(self, end: TurnEnd) -> None:
        async with transaction(self._services.db) as db:
            state = await turns.lock(db, end.turn)
            if state is None:
                return
            if state.turn.status != "closed":
                await close_turn(db, state, end.fault)
                if state.turn.mode == "chat":
                    await queue_studies(db, self._services, state)
        await self._wake_next(end.turn)
        if not POLICIES[state.turn.mode].attended:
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

    async def _wake_next(self, turn: UUID) -> None:
        if following := await turns.following(self._services.db, turn):
            await self._services.workflows.wake("turn", following)

    async def _summarise_if_due(self, turn: Turn) -> None:
        if turn.history_room is None:
            return
        db = self._services.db
        history = await conversations.history(db, turn.conversation)
        shown = in_view(history.exchanges, turn.created, self._services.settings.sitting_pause)
        if through := last_to_summarise(history.exchanges, len(shown), turn.history_room):
            await conversations.set_summary_due(db, turn.conversation, through)
            await self._services.workflows.wake("summary", turn.conversation)
