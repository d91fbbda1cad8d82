"""Removing messages, and every copy of their words. Callers hold the locks of their turns.

What was learned from a message goes with it by itself; see `sources`.
"""

from collections.abc import Callable, Sequence
from uuid import UUID

from iriis.store import mind
from iriis.store.database import Connection
from iriis.store.messages import Located

_GONE = "[deleted]"
# A shorter message would match errors that never quoted it.
_SHORTEST_QUOTE = 12


async def delete_message(db: Connection, message: Located) -> None:
    await _count_erasure(db, message.conversation)
    await mind.lock(db)
    await _unquote_errors(db, "id = $1", message.id)
    await db.execute("DELETE FROM messages WHERE id = $1", message.id)
    if turn := message.turn:
        await _erase_work(db, [turn])
        await (_bar(db, [turn]) if message.role == "user" else _erase_speech(db, turn))


async def reword_reply(db: Connection, turn: UUID, reword: Callable[[str], str]) -> None:
    """Change a reply wherever it is kept: as a message, and in the events that carried it."""
    rows = await db.fetch(
        """
        SELECT number, data->>'text' FROM events WHERE turn = $1 AND name IN ('sentence', 'done')
        UNION ALL SELECT NULL, text FROM messages WHERE turn = $1 AND role = 'assistant'
        """,
        turn,
    )
    for number, old in rows:
        if (text := reword(old)) == old:
            continue
        if number is None:
            await db.execute(
                "UPDATE messages SET text = $2 WHERE turn = $1 AND role = 'assistant'", turn, text
            )
        else:
            await db.execute(
                "UPDATE events SET data = data || $3 WHERE turn = $1 AND number = $2",
                turn,
                number,
                {"text": text},
            )


async def lock_turns(db: Connection, name: str) -> list[UUID]:
    """Lock all the turns of a conversation, and give the open ones."""
    rows = await db.fetch(
        """
        SELECT id, status FROM turns
        WHERE conversation = (SELECT id FROM conversations WHERE name = $1)
        ORDER BY number FOR NO KEY UPDATE
        """,
        name,
    )
    return [row["id"] for row in rows if row["status"] != "closed"]


async def delete_conversation(db: Connection, name: str) -> bool:
    """False, with nothing deleted, if it has an open turn."""
    conversation = await db.fetchval(
        "SELECT id FROM conversations WHERE name = $1 FOR NO KEY UPDATE", name
    )
    if conversation is None:
        return True
    rows = await db.fetch("SELECT id, status FROM turns WHERE conversation = $1", conversation)
    if any(row["status"] != "closed" for row in rows):
        return False
    turns = [row["id"] for row in rows]
    await _count_erasure(db, conversation)
    await mind.lock(db)
    await _unquote_errors(db, "conversation = $1", conversation)
    await _erase_work(db, turns)
    await _bar(db, turns)
    # In bulk, since the cascade would take a statement for each turn.
    await db.execute("DELETE FROM messages WHERE conversation = $1", conversation)
    await db.execute("DELETE FROM conversations WHERE id = $1", conversation)
    return True


async def _count_erasure(db: Connection, conversation: UUID) -> None:
    await db.execute(
        """
        INSERT INTO erasures SELECT md5(name), 1 FROM conversations WHERE id = $1 FOR NO KEY UPDATE
        ON CONFLICT (digest) DO UPDATE SET count = erasures.count + 1
        """,
        conversation,
    )


async def _unquote_errors(db: Connection, which: str, key: int | UUID) -> None:
    """A provider's refusal, or a fault of ours, may repeat the owner's message."""
    for table, column in (("errors", "message"), ("model_health", "error")):
        unquote = f"""
            UPDATE {table} SET {column} = replace({column}, text, '{_GONE}')
            FROM (SELECT text FROM messages WHERE {which} AND role = 'user') said
            WHERE length(text) >= {_SHORTEST_QUOTE} AND strpos({column}, text) > 0 RETURNING true
        """
        # An UPDATE takes one message out of each row, which may quote several. Each pass shortens.
        while await db.fetch(unquote, key):
            pass


async def _erase_work(db: Connection, turns: Sequence[UUID]) -> None:
    """All that lies between a question and its reply, since it may hold the words of either."""
    # Iriis's listing of its own latest calls quotes their arguments.
    await db.execute(
        """
        UPDATE action_details SET result = $2 FROM actions listing
        WHERE listing.id = action AND listing.tool = 'list_actions' AND EXISTS (
            SELECT FROM actions WHERE number < listing.number AND strpos(result, tool || '(') > 0
            AND turn = ANY($1::uuid[] || array(SELECT id FROM delegations WHERE callers && $1)))
        """,
        turns,
        _GONE,
    )
    for table in ("steps", "confirmations", "action_details"):
        await db.execute(f"DELETE FROM {table} WHERE turn = ANY($1)", turns)
    await db.execute(
        "DELETE FROM events WHERE turn = ANY($1) AND name = ANY($2)",
        turns,
        ["confirm", "ask", "screen", "status"],
    )


async def _erase_speech(db: Connection, turn: UUID) -> None:
    """The last event stays, with its number, so that a replayed stream still ends."""
    await db.execute("DELETE FROM events WHERE turn = $1 AND name = 'sentence'", turn)
    await db.execute("DELETE FROM looks WHERE turn = $1", turn)
    await db.executemany(
        "UPDATE events SET data = data || $3 WHERE turn = $1 AND name = $2",
        [(turn, "done", {"text": ""}), (turn, "error", {"detail": "This reply was deleted."})],
    )


async def _bar(db: Connection, turns: Sequence[UUID]) -> None:
    await db.execute(
        "INSERT INTO deleted_turns SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING", turns
    )
