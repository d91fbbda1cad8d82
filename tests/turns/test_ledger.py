import asyncpg
import pytest

from tests.standins.openai import Reply
from tests.turns.test_chat import NOTE


async def test_a_call_is_written_ahead_and_the_database_refuses_edits(iriis, model):
    model.script(Reply(calls=[NOTE]), "Noted.")
    await iriis.chat("Remember it.")
    db = iriis.backend.db

    entries = await db.fetch("SELECT status::text, xmin FROM ledger ORDER BY at")
    assert [entry["status"] for entry in entries] == ["intended", "started", "succeeded"]
    assert entries[1]["xmin"] < await db.fetchval("SELECT xmin FROM mind") < entries[2]["xmin"]
    for edit in (
        "UPDATE ledger SET status = 'failed' WHERE status = 'succeeded'",
        "DELETE FROM ledger",
        "TRUNCATE ledger",
        "UPDATE actions SET tool = 'other'",
        "TRUNCATE actions CASCADE",
    ):
        with pytest.raises(asyncpg.RaiseError, match="append-only"):
            await db.execute(edit)
    with pytest.raises(asyncpg.UniqueViolationError):
        await db.execute("INSERT INTO ledger SELECT id, 'failed' FROM actions")


async def test_erasing_a_conversation_leaves_its_ledger_without_the_words(iriis, model):
    model.script(Reply(calls=[NOTE]), "Noted.")
    await iriis.chat("Remember it.")
    await iriis.backend.db.execute("DELETE FROM conversations")

    [action] = await iriis.items("/api/actions")
    assert (action["status"], action["arguments"], action["result"]) == ("succeeded", {}, "")
