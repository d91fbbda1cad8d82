"""What the Telegram tests share."""

from iriis.activities.notices import tell
from iriis.store.database import transaction
from tests.harness import eventually


async def pair(iriis, telegram):
    code = (await iriis.post("/api/telegram/pairing"))["code"]
    assert (await say(telegram, f"/start {code}")).text.startswith("Paired.")
    await taken(telegram)
    telegram.sent.clear()
    return iriis


async def arrival(telegram, number):
    await eventually(lambda: len(telegram.sent) >= number)
    return telegram.sent[number - 1]


async def say(telegram, text=None, **fields):
    """The next message that Iriis sends."""
    number = len(telegram.sent) + 1
    telegram.write(text, **fields)
    return await arrival(telegram, number)


async def taken(telegram):
    await eventually(lambda: not telegram.updates)


async def report(iriis, text, conversation="main"):
    async with transaction(iriis.backend.db) as db:
        await tell(db, conversation, "report", "Report", text)


async def settled(db):
    """The status and error of each send by Telegram, once none is open."""

    async def all_done():
        return await db.fetchval(
            """
            SELECT NOT EXISTS (SELECT FROM deliveries WHERE NOT planned)
            AND NOT EXISTS (SELECT FROM sends WHERE status IN ('pending', 'withdrawing'))
            """
        )

    await eventually(all_done)
    query = "SELECT status, error FROM sends WHERE channel = 'telegram' ORDER BY id"
    return [tuple(row) for row in await db.fetch(query)]
