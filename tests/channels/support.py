"""Putting things in the outbox, and seeing how they fared."""

from uuid import uuid4

from iriis.activities.notices import tell
from iriis.store import deliveries
from tests.harness import eventually


async def ring(iriis, reason="Time to get up"):
    call = uuid4()
    await deliveries.add(iriis.backend.db, "ring", "Iriis is calling", text=reason, call=call)
    return str(call)


async def stop_ringing(iriis, call):
    async with iriis.backend.db.acquire() as db, db.transaction():
        await deliveries.withdraw(db, call=call)


async def say(iriis, text, *, kind="message", title="Iriis", conversation="main"):
    async with iriis.backend.db.acquire() as db, db.transaction():
        await tell(db, conversation, kind, title, text)


async def settled(iriis):
    """Waits until nothing is left to send."""

    async def is_empty():
        return not await deliveries.unfinished(iriis.backend.db)

    await eventually(is_empty)


async def subscribe(iriis, service, headers=None):
    device = service.device((await iriis.get("/api/push/key"))["key"])
    path = "/api/push/subscriptions"
    added = await iriis.http.post(path, json=device.subscription, headers=headers)
    device.id = added.raise_for_status().json()["id"]
    return device


async def outcomes(iriis):
    """(status, error) of each send of the latest delivery."""
    [latest] = await iriis.items("/api/deliveries", limit=1)
    return [(each["status"], each["error"]) for each in latest["sends"]]


async def channel(iriis, name):
    return next(each for each in await iriis.items("/api/channels") if each["name"] == name)


async def unwatched(iriis):
    query = "SELECT bool_and(watched_until <= now()) FROM turns WHERE status <> 'closed'"
    return await iriis.backend.db.fetchval(query)
