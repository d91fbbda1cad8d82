"""The life of a call or a reminder. Each change is one transaction, with all that it sends."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid5
from zoneinfo import ZoneInfo

from temporalio import activity

from iriis.activities.notices import tell
from iriis.activities.services import Services
from iriis.away.timing import late_note, moved_to
from iriis.core.calls import LATE, Call, CallKind
from iriis.core.errors import ConflictError
from iriis.core.schedules import Repeat
from iriis.core.workflows import Workflows
from iriis.store import calls, deliveries, messages, owner
from iriis.store.database import Connection, Pool, transaction

# A workflow that has slept for long may have to be fetched and replayed, so it wakes this early.
_WARM_SECONDS = 3


class CallClock:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._ring = timedelta(seconds=services.settings.ring_seconds)
        self._pause = timedelta(seconds=services.settings.ring_again_seconds)

    @activity.defn
    async def advance_call(self, id: UUID) -> float | None:
        """Do what is due. Gives the seconds until more is, or None once it is over."""
        services, made = self._services, list[Call]()
        async with transaction(services.db) as db:
            call, now = await calls.lock(db, id), datetime.now(UTC)
            if call and call.status == "scheduled" and call.at <= now:
                zone = await owner.timezone(db, services.settings)
                call = await self._fall_due(db, call, now, zone, made)
            elif call and call.status == "ringing" and self._rings_until(call) <= now:
                zone = await owner.timezone(db, services.settings)
                call = await self._miss(db, call, now, zone, made)
        for each in made:
            services.workflows.wake_soon(each.kind, each.id)
        if call and call.status == "ringing":
            return (self._rings_until(call) - now).total_seconds()
        if call and call.status == "scheduled":
            seconds = (call.at - datetime.now(UTC)).total_seconds()
            return seconds - _WARM_SECONDS if seconds > 2 * _WARM_SECONDS else seconds
        return None

    def _rings_until(self, call: Call) -> datetime:
        return (call.rang or call.at) + self._ring

    async def _fall_due(
        self, db: Connection, call: Call, now: datetime, zone: ZoneInfo, made: list[Call]
    ) -> Call:
        if call.repeat:  # From now, so that any number of missed repeats count as this one.
            at = Repeat(call.repeat).next_after(now, call.at, zone)
            made.append(replace(call, id=uuid5(call.id, "next"), at=at, zone=str(zone)))
            await calls.add(db, made[-1])
        call = replace(call, late=now - call.at > LATE)
        if call.kind == "reminder":
            call = replace(call, status="delivered")
            note = f"\n\n{late_note(call.at, call.repeat, now, zone)}" if call.late else ""
            await tell(db, call.conversation, "reminder", "Iriis", f"Reminder: {call.reason}{note}")
        elif now - call.at > max(self._ring, LATE):  # Its ringing would be over by now.
            return await self._miss(db, call, now, zone, made)
        else:
            call = replace(call, status="ringing", rang=now)
            await deliveries.add(db, "ring", "Iriis is calling", text=call.reason, call=call.id)
        await calls.update(db, call)
        return call

    async def _miss(
        self, db: Connection, call: Call, now: datetime, zone: ZoneInfo, made: list[Call]
    ) -> Call:
        lines = [f"Missed call at {call.at.astimezone(zone):%H:%M}: {call.reason}"]
        if not call.rang:
            lines.append(f"{late_note(call.at, call.repeat, now, zone)} It did not ring.")
        again = self._rings_until(call) + self._pause
        # An alarm whose next repeat is that near needs no second ring.
        near = call.repeat and Repeat(call.repeat).next_after(call.at, call.at, zone) <= again
        in_time = again + (LATE if call.rang else timedelta(0)) > now
        if call.source == "owner" and not call.again and not near and in_time:
            second = replace(call, id=uuid5(call.id, "again"), again=call.id, status="scheduled")
            second = replace(second, at=again, zone=str(zone), repeat=None, late=False, rang=None)
            made.append(second)
            await calls.add(db, second)
            lines.append(f"I will ring once more at {again.astimezone(zone):%H:%M}.")
        call = replace(call, status="missed")
        await _end(db, call)
        await tell(db, call.conversation, "missed", "Missed call", "\n\n".join(lines), call=call.id)
        return call


async def answer(pool: Pool, workflows: Workflows, id: UUID) -> Call:
    """One that has stopped ringing is called back. Either way Iriis speaks first, and once."""
    async with transaction(pool) as db:
        call = await _locked(db, id, "call")
        if call.status == "scheduled":
            raise ConflictError("That call has not rung yet. Wait for it, or cancel it.")
        if call.status == "cancelled" and not call.rang:
            raise ConflictError("That call was cancelled before it rang. Set another.")
        if not call.answered:
            status = "answered" if call.status == "ringing" else call.status
            call = replace(call, status=status, answered=datetime.now(UTC))
            await messages.add_own(db, call.conversation, opening_of(call))
        ended = await _end_with_second_ring(db, call)
    return _woken(workflows, ended)


def opening_of(call: Call) -> str:
    return call.opening or f"I {'called' if call.rang else 'was to call'} about this: {call.reason}"


async def decline(pool: Pool, workflows: Workflows, id: UUID) -> Call:
    """Declining one that was missed spares the owner its second ring."""
    async with transaction(pool) as db:
        call = await _locked(db, id, "call")
        if call.status == "scheduled":
            raise ConflictError("That call has not rung yet. Cancel it instead.")
        if call.status == "answered":
            raise ConflictError("That call was already answered.")
        if call.status == "ringing":
            call = replace(call, status="declined")
        ended = await _end_with_second_ring(db, call)
    return _woken(workflows, ended)


async def cancel(pool: Pool, workflows: Workflows, id: UUID, kind: CallKind) -> Call:
    """Any one of a repeat's ids ends all of it."""
    async with transaction(pool) as db:
        call = await _locked(db, id, kind)
        ended = await _cancel_series(db, call)
        if not ended and call.status != "cancelled" and not call.repeat:
            raise ConflictError(f"That {kind} is over: it was {call.status}.")
    return _woken(workflows, [await calls.find(pool, id, kind), *ended])


async def delete(pool: Pool, workflows: Workflows, id: UUID, kind: CallKind) -> None:
    async with transaction(pool) as db:
        call = await _locked(db, id, kind)
        ended = await _cancel_series(db, call)
        if any(each.rang for each in ended):
            raise ConflictError("That call is ringing. Answer, decline or cancel it first.")
        await calls.delete_series(db, call.series)
    _woken(workflows, [call, *ended])


async def follow_zone(pool: Pool, workflows: Workflows, zone: ZoneInfo) -> None:
    for id in await calls.in_other_zones(pool, str(zone)):
        async with transaction(pool) as db:
            call = await calls.lock(db, id)
            if not (call and call.repeat and call.status == "scheduled"):
                continue
            at = moved_to(zone, call.at, call.zone, call.repeat, datetime.now(UTC))
            await calls.update(db, replace(call, at=at, zone=str(zone)))
        workflows.wake_soon(call.kind, id)


async def _locked(db: Connection, id: UUID, kind: CallKind) -> Call:
    await calls.lock(db, id)
    return await calls.find(db, id, kind)


async def _end(db: Connection, call: Call) -> None:
    await calls.update(db, call)
    await deliveries.withdraw(db, call=call.id)


async def _end_with_second_ring(db: Connection, call: Call) -> list[Call]:
    waiting = await calls.open_in_series(db, call.series)
    seconds = [replace(each, status="cancelled") for each in waiting if each.again == call.id]
    for each in (call, *seconds):
        await _end(db, each)
    return [call, *seconds]


async def _cancel_series(db: Connection, call: Call) -> list[Call]:
    ended = [replace(e, status="cancelled") for e in await calls.open_in_series(db, call.series)]
    for each in ended:
        await _end(db, each)
    return ended


def _woken(workflows: Workflows, changed: list[Call]) -> Call:
    for each in changed:
        workflows.wake_soon(each.kind, each.id)
    return changed[0]
