from datetime import UTC, datetime, timedelta

from tests.harness import Stream

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def past(text, minute=0, role="user"):
    created = LONG_AGO + timedelta(minutes=minute)
    return {"role": role, "text": text, "created": created.isoformat()}


async def bring_in(iriis, *messages, conversation="main"):
    path = f"/api/conversations/{conversation}/import"
    return (await iriis.post(path, messages=messages))["ids"]


async def listed(iriis, conversation="main"):
    """Oldest first."""
    return (await iriis.items(f"/api/conversations/{conversation}/messages", limit=1000))[::-1]


async def state(iriis, conversation="main"):
    return await iriis.get(f"/api/conversations/{conversation}/state")


async def delete(iriis, message):
    assert (await iriis.http.delete(f"/api/messages/{message}")).status_code == 204


def retry(iriis, turn, headers=None, **body):
    return Stream(iriis.http, "POST", f"/api/turns/{turn}/retry", json=body, headers=headers)


async def pages(iriis, path, limit):
    found, cursor = [], ""
    while cursor is not None:
        page = await iriis.get(path, cursor=cursor, limit=limit)
        found, cursor = found + page["items"], page["next"]
    return found


async def tables_with(iriis, word):
    """Every table that holds the word, as text or as bytes."""
    db = iriis.backend.db
    tables = await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    search = "SELECT true FROM {} t WHERE t::text ILIKE ANY($1) LIMIT 1"
    forms = [f"%{word}%", f"%{word.encode().hex()}%"]
    return {name for (name,) in tables if await db.fetchval(search.format(name), forms)}
