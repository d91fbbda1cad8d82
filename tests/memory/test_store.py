from datetime import UTC, datetime
from types import SimpleNamespace

from iriis.api.memory import list_memory
from iriis.core.mind import Draft
from iriis.memory.wording import terms
from iriis.store import erasure, messages, mind
from iriis.store.database import transaction


async def test_a_search_of_one_kind_is_not_crowded_out_by_the_others(db):
    for kind, text in (("rule", "Offer tea"), ("fact", "Tea is sold out"), ("fact", "Tea is dear")):
        await mind.add(db, Draft(kind, text), "review", datetime.now(UTC), terms(text), text)

    found = await list_memory(SimpleNamespace(db=db), "tea", ["rule"], "review", limit=2)

    assert [each.text for each in found.items] == ["Offer tea"]


async def test_an_error_loses_every_message_of_a_deleted_conversation(db):
    said, now = ["My locker's code is 4711", "And the safe's is 0815"], datetime.now(UTC)
    await messages.add_past(db, "main", [("user", text, now) for text in said])
    await db.execute(
        "INSERT INTO errors (id, at, source, message, trace) VALUES ('1', now(), 'models', $1, '')",
        f"Refused: {said[0]}; {said[1]}",
    )

    async with transaction(db) as connection:
        await erasure.delete_conversation(connection, "main")

    assert await db.fetchval("SELECT message FROM errors") == "Refused: [deleted]; [deleted]"
