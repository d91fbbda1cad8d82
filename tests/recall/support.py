from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from iriis.store import messages

# A Thursday.
NOW = datetime(2024, 10, 17, 15, 30, tzinfo=ZoneInfo("America/New_York"))


async def say(db, *texts, days_ago=30, conversation="main", hours_apart=3):
    """By default too far apart to be each other's context."""
    start, gap = NOW - timedelta(days=days_ago, hours=6), timedelta(hours=hours_apart)
    past = [("user", text, start + number * gap) for number, text in enumerate(texts)]
    return await messages.add_past(db, conversation, past)


async def found(recall, query, limit=12, **scope):
    return [each.text for each in (await recall.messages(query, limit, NOW, **scope)).matches]


async def know(db, text, kind="fact", state="active", importance=5, days_unused=0, expires=None):
    return await db.fetchval(
        """
        INSERT INTO mind
            (kind, text, state, importance, created, last_used, affirmed, terms, expires)
        VALUES ($1, $2, $3, $4, now(), now() - $5::interval, now(), '{}', $6) RETURNING id
        """,
        *(kind, text, state, importance, timedelta(days=days_unused), expires),
    )


async def ranked(recall, query, limit=60, kinds=()):
    return [each.id for each in await recall.items(query, limit, kinds)]
