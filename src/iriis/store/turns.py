"""Turns: their state, and their order within a conversation."""

from dataclasses import asdict
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from iriis.core.errors import ConflictError, NotFoundError
from iriis.core.events import SessionEvent
from iriis.core.handles import attached
from iriis.core.notices import ChannelName
from iriis.core.tasks import wait_at_most
from iriis.core.turns import Mode, TurnState, TurnStatus, is_health_check
from iriis.store.database import Connection, Db
from iriis.store.listener import Listener, notify
from iriis.store.steps import add_step as add_step
from iriis.store.steps import take_over as take_over

_STATE = TypeAdapter(TurnState)

# One round trip, since this stands before every model call.
_SELECT_STATE = """
    SELECT json_build_object(
        'turn', to_jsonb(turn) || jsonb_build_object('text', coalesce(
            (SELECT text FROM messages WHERE messages.turn = turn.id AND role = 'user'), ''),
            'watched', watched_until > now()),
        'steps', array(SELECT steps FROM steps WHERE steps.turn = turn.id ORDER BY number),
        'actions', array(SELECT a FROM action_states a WHERE a.turn = turn.id ORDER BY number),
        'sentences', array(
            SELECT json_build_object('text', data->>'text', 'step', step) FROM events
            WHERE events.turn = turn.id AND name = 'sentence' ORDER BY number),
        'confirmations', array(SELECT q FROM confirmations q WHERE q.turn = turn.id),
        'allowed', array(SELECT tool FROM allowed_tools),
        'tried', array(
            SELECT a FROM action_states a WHERE effect <> 'read' AND started AND a.turn = ANY(
                CASE WHEN first_try IS NULL THEN below ELSE turn.first_try || array(
                    SELECT id FROM turns WHERE first_try = turn.first_try AND id <> turn.id) END)
            ORDER BY number),
        'delegation', (SELECT d FROM delegations d WHERE id = $1),
        'delegated', array(SELECT a FROM action_states a WHERE a.turn = ANY(below) ORDER BY number),
        'interjections', array(SELECT i FROM interjections i WHERE i.turn = $1 ORDER BY created),
        'briefing', (SELECT text FROM briefings WHERE briefings.turn = $1)
    )::text
    FROM turns turn, coalesce(
        array(SELECT id FROM delegations WHERE callers @> ARRAY[$1::uuid])) below
    WHERE id = $1
"""


async def enqueue(
    db: Db,
    turn: UUID,
    conversation: str,
    text: str | None,
    first_try: UUID | None = None,
    channel: ChannelName | None = None,
    mode: Mode = "chat",
    voice: UUID | None = None,
) -> bool:
    """Commit a message as its conversation's next turn. False if the id is taken already."""
    # A probe is not the owner: it teaches nothing, and is no sign that they are there.
    # But a conversation that is listed is theirs, whatever its name.
    is_probe = mode == "chat" and is_health_check(conversation)
    added = await db.fetchval(
        """
        WITH conversation AS (
            INSERT INTO conversations (name, turns, updated, hidden)
            SELECT $2, 1, now(), $11 WHERE NOT EXISTS (SELECT FROM turns WHERE id = $1)
            AND NOT EXISTS (SELECT FROM deleted_turns WHERE id = $1)
            ON CONFLICT (name) DO UPDATE SET turns = conversations.turns + 1
            RETURNING id, turns, expert, hidden
        ), turn AS (
            INSERT INTO turns
                (id, conversation, number, events, first_try, channel, mode, voice, experts)
            SELECT $1, id, turns, 1, $6, $7, CASE WHEN $11 AND hidden THEN 'guest' ELSE $8 END, $10,
                array(SELECT expert WHERE expert IS NOT NULL AND $8 <> 'proposal')
            FROM conversation
            ON CONFLICT (id) DO NOTHING RETURNING *
        ), message AS (
            INSERT INTO messages (conversation, turn, role, text, created, placed)
            SELECT conversation, id, 'user', $3, created, created FROM turn
            WHERE $3::text IS NOT NULL RETURNING id
        ), attached AS (
            INSERT INTO attachments SELECT message.id, file.id
            FROM message, (SELECT id FROM files WHERE id = ANY($9) FOR KEY SHARE) file
        )
        INSERT INTO events SELECT id, 1, $4, $5 FROM turn RETURNING true
        """,
        turn,
        conversation,
        text,
        SessionEvent.event,
        asdict(SessionEvent(conversation, str(turn))),
        first_try,
        channel,
        mode,
        attached(text or "") if mode in ("chat", "guest") else [],
        voice,
        is_probe,
    )
    return bool(added)


async def join(db: Db, turn: UUID, conversation: str) -> bool:
    """For a message that is sent again. False if its turn is over."""
    if await was_deleted(db, turn):
        raise ConflictError(
            "The message with that id was deleted, so it is not run again. "
            "To say it anew, give it a new id."
        )
    if await conversation_name(db, turn) != conversation:
        raise ConflictError(
            "That id belongs to a turn in another conversation. Give this message its own id."
        )
    return await is_open(db, turn)


async def hand_over(db: Connection, answer: UUID, asking: UUID) -> None:
    """Close a turn that only answers another's question. Its stream goes on as that turn's."""
    await db.execute(
        """
        WITH closed AS (
            UPDATE turns SET status = 'closed', answers = $2,
                events = (SELECT events FROM turns WHERE id = $2)
            WHERE id = $1 RETURNING events
        )
        UPDATE events
        SET number = closed.events, data = data || jsonb_build_object('turn', $2::uuid)
        FROM closed WHERE turn = $1
        """,
        answer,
        asking,
    )


async def carrier_of(db: Db, turn: UUID) -> tuple[UUID, int]:
    """The turn whose events are the reply to this one, and the last of them that is not."""
    row = await db.fetchrow("SELECT answers, events FROM turns WHERE id = $1", turn)
    return (row[0], row[1]) if row and row[0] else (turn, 0)


async def exists(db: Db, turn: UUID) -> bool:
    return bool(await db.fetchval("SELECT true FROM turns WHERE id = $1", turn))


async def is_open(db: Db, turn: UUID) -> bool:
    return bool(await db.fetchval("SELECT status <> 'closed' FROM turns WHERE id = $1", turn))


async def was_deleted(db: Db, turn: UUID) -> bool:
    """Whether the owner's message that began it was, alone or with its conversation."""
    return bool(await db.fetchval("SELECT true FROM deleted_turns WHERE id = $1", turn))


async def conversation_name(db: Db, turn: UUID) -> str:
    name: str | None = await db.fetchval(
        "SELECT name FROM conversations c JOIN turns t ON t.conversation = c.id WHERE t.id = $1",
        turn,
    )
    if name is None:
        raise NotFoundError("There is no such turn. Use the id from its session event.")
    return name


async def begin(db: Db, turn: UUID) -> TurnStatus:
    """Let the turn run if it is first in line, and has its look if it asked a camera.

    One that was stopped while queued is `closed`.
    """
    try:
        status: TurnStatus | None = await db.fetchval(
            """
            WITH begun AS (
                UPDATE turns SET status = 'running'
                WHERE id = $1 AND status = 'queued' AND NOT interrupted AND id = (
                    SELECT id FROM turns_in_line WHERE conversation = turns.conversation
                    ORDER BY status <> 'running', number LIMIT 1)
                AND NOT EXISTS (
                    SELECT FROM looks WHERE turn = $1 AND status IN ('waiting', 'ready'))
                RETURNING status
            )
            SELECT coalesce((SELECT status FROM begun),
                CASE WHEN interrupted AND status = 'queued' THEN 'closed' ELSE status END)
            FROM turns WHERE id = $1
            """,
            turn,
        )
    except asyncpg.UniqueViolationError:  # Another began in the same instant, and will wake us.
        return "queued"
    return status or "closed"


async def step_aside(db: Db, turn: UUID) -> Mode | None:
    """Gives its mode, if it was running."""
    mode: Mode | None = await db.fetchval(
        "UPDATE turns SET status = 'queued' WHERE id = $1 AND status = 'running' RETURNING mode",
        turn,
    )
    return mode


async def read(db: Db, turn: UUID) -> TurnState | None:
    found = await db.fetchval(_SELECT_STATE, turn)
    return _STATE.validate_json(found) if found else None


async def lock(db: Connection, turn: UUID) -> TurnState | None:
    """Read the turn, and keep every other writer out until the transaction ends.

    Changing a message locks its conversation, so whoever needs both locks takes the turn's first.
    """
    await db.execute("SELECT FROM turns WHERE id = $1 FOR NO KEY UPDATE", turn)
    return await read(db, turn)


async def lock_if_open(db: Connection, turn: UUID) -> TurnState | None:
    """As `lock`, but None for one that is closed."""
    state = await lock(db, turn)
    return state if state and state.turn.status != "closed" else None


async def close(db: Connection, turn: UUID) -> None:
    await db.execute("UPDATE turns SET status = 'closed', fence = fence + 1 WHERE id = $1", turn)


async def interrupt(db: Connection, turn: UUID, heard: int | None) -> None:
    await db.execute(
        "UPDATE turns SET interrupted = true, heard = least(heard, $2) WHERE id = $1", turn, heard
    )
    await notify(db, f"interrupt:{turn}")


async def interruption(db: Db, listener: Listener, turn: UUID) -> None:
    """Returns when the turn is interrupted, or gone."""
    with listener.watch(f"interrupt:{turn}") as changed:
        while await db.fetchval("SELECT NOT interrupted FROM turns WHERE id = $1", turn):
            await wait_at_most(changed, 10)


async def owner_is_waiting(db: Db) -> bool:
    query = "SELECT EXISTS (SELECT FROM turns WHERE status = 'running' AND mode = 'chat')"
    return bool(await db.fetchval(query))


async def watch(db: Db, turn: UUID, seconds: float) -> None:
    """Someone is streaming it for this much longer, or the turn that it answered."""
    await db.execute(
        """
        UPDATE turns SET watched_until = now() + make_interval(secs => $2)
        WHERE id = (SELECT coalesce(answers, id) FROM turns WHERE id = $1) AND status <> 'closed'
        """,
        turn,
        seconds,
    )


async def reply_by(db: Db, turn: UUID, channel: ChannelName) -> None:
    """The owner has answered its question there, and expects the rest of the turn there too."""
    await db.execute("UPDATE turns SET channel = $2 WHERE id = $1", turn, channel)


async def following(db: Db, turn: UUID) -> UUID | None:
    """The first in line in this turn's conversation."""
    first: UUID | None = await db.fetchval(
        """
        SELECT id FROM turns_in_line
        WHERE conversation = (SELECT conversation FROM turns WHERE id = $1) AND status = 'queued'
        ORDER BY number LIMIT 1
        """,
        turn,
    )
    return first


async def open_turns(db: Db) -> dict[UUID, bool]:
    """Each open turn, oldest first, and whether it is queued in line or stopped."""
    rows = await db.fetch(
        """
        SELECT id, interrupted OR id IN (SELECT id FROM turns_in_line WHERE status = 'queued')
        FROM turns WHERE status <> 'closed' ORDER BY created
        """
    )
    return {row[0]: row[1] for row in rows}
