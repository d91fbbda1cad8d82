"""What has passed in the Telegram chat. Only ids: the words are in the conversations."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from iriis.store.database import Db


@dataclass(frozen=True)
class Noted:
    by_owner: bool
    conversation: str | None
    confirmation: UUID | None


async def was_handled(db: Db, update: int) -> bool:
    query = "SELECT true FROM telegram_updates WHERE id = $1 AND handled > now() - interval '6 d'"
    return bool(await db.fetchval(query, update))


async def set_handled(db: Db, update: int, *others: int) -> None:
    # Telegram keeps an update for a day, and may use its id again after a week.
    await db.execute("DELETE FROM telegram_updates WHERE handled <= now() - interval '6 d'")
    await db.execute(
        "INSERT INTO telegram_updates SELECT unnest($1::bigint[]) ON CONFLICT DO NOTHING",
        [update, *others],
    )


async def was_taken(db: Db, turn: UUID) -> bool:
    query = "SELECT FROM turns WHERE id = $1 UNION ALL SELECT FROM deleted_turns WHERE id = $1"
    return await db.fetchrow(query, turn) is not None


async def note(db: Db, chat: int, message: int, noted: Noted) -> None:
    await db.execute(
        """
        INSERT INTO telegram_messages
        VALUES ($1, $2, $3, (SELECT id FROM conversations WHERE name = $4 FOR KEY SHARE), $5)
        ON CONFLICT DO NOTHING
        """,
        *(chat, message, noted.by_owner, noted.conversation, noted.confirmation),
    )


_SELECT = """
    SELECT by_owner, (SELECT name FROM conversations WHERE id = m.conversation), confirmation
    FROM telegram_messages m WHERE chat = $1
"""


async def find(db: Db, chat: int, message: int) -> Noted | None:
    row = await db.fetchrow(f"{_SELECT} AND id = $2", chat, message)
    return Noted(*row) if row else None


async def last_before(db: Db, chat: int, message: int) -> Noted | None:
    row = await db.fetchrow(f"{_SELECT} AND id < $2 ORDER BY id DESC LIMIT 1", chat, message)
    return Noted(*row) if row else None


async def shown_before(db: Db, chat: int, message: int, confirmation: UUID) -> bool:
    query = f"{_SELECT} AND id < $2 AND confirmation = $3"
    return await db.fetchrow(query, chat, message, confirmation) is not None


async def command_of(db: Db, confirmation: UUID) -> str | None:
    query = "SELECT command FROM confirmations WHERE id = $1"
    command: str | None = await db.fetchval(query, confirmation)
    return command


async def conversation_ids(db: Db, names: Sequence[str]) -> dict[str, UUID]:
    rows = await db.fetch("SELECT name, id FROM conversations WHERE name = ANY($1)", names)
    return {row[0]: row[1] for row in rows}


async def conversation_name(db: Db, id: UUID) -> str | None:
    name: str | None = await db.fetchval("SELECT name FROM conversations WHERE id = $1", id)
    return name


async def open_turns(db: Db, conversation: str) -> list[UUID]:
    """Those that will answer in the chat, and any other of this conversation. Newest first."""
    rows = await db.fetch(
        """
        SELECT id FROM turns WHERE status <> 'closed' AND (
            channel = 'telegram' OR conversation = (SELECT id FROM conversations WHERE name = $1))
        ORDER BY created DESC
        """,
        conversation,
    )
    return [row["id"] for row in rows]


async def typing_in(db: Db) -> int | None:
    """The chat, if a reply to it is being worked on."""
    chat: int | None = await db.fetchval(
        """
        SELECT chat FROM telegram WHERE EXISTS (
            SELECT FROM turns_in_line line
            WHERE (SELECT channel FROM turns WHERE id = line.id) = 'telegram')
        """
    )
    return chat
