"""Questions to the owner about single calls, and the tools that they have allowed for good."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from iriis.core.actions import Action
from iriis.core.errors import NotFoundError
from iriis.core.events import ConfirmEvent
from iriis.core.messages import JsonObject
from iriis.core.turns import Answer
from iriis.store import events
from iriis.store.database import Connection, Db


@dataclass(frozen=True)
class OpenConfirmation:
    id: UUID
    question: str
    command: str | None
    turn: UUID
    action: str
    tool: str
    arguments: JsonObject
    expires: datetime
    # A task, an expert or a flow asked it, and not a message of the owner's.
    proposed: bool


@dataclass(frozen=True)
class AllowedTool:
    tool: str
    created: datetime


async def ask(
    db: Connection, action: Action, question: str, command: str | None, lifetime: timedelta
) -> UUID | None:
    """Once for each action, and never in a turn that has been stopped."""
    asked: UUID | None = await db.fetchval(
        """
        INSERT INTO confirmations (action, turn, question, command, expires)
        SELECT $1, id, $3, $4, now() + $5 FROM turns
        WHERE id = $2 AND status <> 'closed' AND NOT interrupted FOR NO KEY UPDATE
        ON CONFLICT DO NOTHING RETURNING id
        """,
        action.id,
        action.turn,
        question,
        command,
        lifetime,
    )
    if asked:
        event = ConfirmEvent(str(asked), question, command, action.id, action.tool)
        await events.emit(db, action.turn, event)
    return asked


async def open_in(db: Db, conversation: UUID | str) -> list[OpenConfirmation]:
    """Oldest first. The conversation is given by its id or its name."""
    column = "id" if isinstance(conversation, UUID) else "name"
    name = "$1" if column == "name" else "(SELECT name FROM conversations WHERE id = $1)"
    rows = await db.fetch(
        f"""
        -- No joins, for which the planner may choose to read a whole table.
        SELECT id, question, command, turn, action, (SELECT tool FROM actions WHERE id = q.action),
            (SELECT arguments FROM action_details WHERE action = q.action), expires,
            (SELECT mode <> 'chat' FROM turns WHERE id = q.turn)
        FROM confirmations q WHERE status = 'open' AND expires > now() AND turn = ANY(array(
            SELECT id FROM turns WHERE status <> 'closed'
            AND conversation = (SELECT id FROM conversations WHERE {column} = $1)
        ) || array(SELECT id FROM delegations WHERE status = 'open' AND home = {name}))
        ORDER BY created
        """,
        conversation,
    )
    return [OpenConfirmation(*row) for row in rows]


async def said_since(db: Db, confirmation: UUID) -> str | None:
    """The latest message of its conversation, if one came after the question.

    A proposal comes unasked, as does a flow's question, so for those it is the latest in any case.
    """
    text: str | None = await db.fetchval(
        """
        SELECT m.text FROM confirmations q JOIN turns ON turns.id = q.turn
        JOIN messages m ON m.conversation = coalesce((
            SELECT id FROM conversations
            WHERE name = (SELECT home FROM delegations WHERE id = q.turn)), turns.conversation)
        WHERE q.id = $1 AND (
            mode = 'proposal' OR coalesce(behalf, 'chat') <> 'chat'
            OR m.placed > turns.created AND m.created > q.created)
        ORDER BY m.created DESC LIMIT 1
        """,
        confirmation,
    )
    return text


async def is_open(db: Db, confirmation: UUID) -> bool:
    query = "SELECT status = 'open' FROM confirmations WHERE id = $1"
    return bool(await db.fetchval(query, confirmation))


async def turn_of(db: Db, confirmation: UUID) -> UUID:
    turn: UUID | None = await db.fetchval(
        "SELECT turn FROM confirmations WHERE id = $1", confirmation
    )
    if turn is None:
        raise NotFoundError("There is no such confirmation. Use the id from its confirm event.")
    return turn


async def record(db: Connection, confirmation: UUID, answer: Answer) -> Answer:
    """Close an open question. Past its time, any answer is recorded as `expired`."""
    recorded: Answer = await db.fetchval(
        """
        UPDATE confirmations SET answered = clock_timestamp(),
            status = CASE WHEN expires > now() THEN $2 ELSE 'expired' END
        WHERE id = $1 AND status = 'open' RETURNING status
        """,
        confirmation,
        answer,
    )
    return recorded


async def first_to_expire(db: Db, turn: UUID) -> tuple[UUID, float] | None:
    """The turn's open question with the least time left, and how many seconds that is."""
    row = await db.fetchrow(
        """
        SELECT id, extract(epoch FROM expires - now())::float FROM confirmations
        WHERE turn = $1 AND status = 'open' ORDER BY expires LIMIT 1
        """,
        turn,
    )
    return (row[0], row[1]) if row else None


async def allow(db: Db, tool: str) -> None:
    await db.execute("INSERT INTO allowed_tools VALUES ($1) ON CONFLICT DO NOTHING", tool)


async def allowed(db: Db) -> list[AllowedTool]:
    rows = await db.fetch("SELECT tool, created FROM allowed_tools ORDER BY tool")
    return [AllowedTool(*row) for row in rows]


async def revoke(db: Db, tool: str) -> None:
    if not await db.fetchval("DELETE FROM allowed_tools WHERE tool = $1 RETURNING true", tool):
        raise NotFoundError("That tool is not always allowed. `iriis tools allowed` lists those.")
