"""The append-only ledger of tool calls. Every call is entered here before it can run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any
from uuid import UUID

import asyncpg

from iriis.core.actions import (
    OUTSIDE_MARK,
    Action,
    Effect,
    Reason,
    Receipt,
    Status,
    Tier,
    action_id,
    turn_of,
)
from iriis.core.errors import NotFoundError
from iriis.core.events import ToolEvent
from iriis.core.messages import JsonObject
from iriis.core.tools import Tool
from iriis.core.turns import Turn
from iriis.store.database import Db
from iriis.store.pages import Page, page


@dataclass(frozen=True)
class Intent:
    tool: str
    tier: Tier
    effect: Effect
    outside: bool
    arguments: JsonObject


@dataclass(frozen=True, kw_only=True)
class Listed(Action):
    """`conversation` is a name, or None once that conversation is deleted."""

    conversation: str | None


_SELECT_LISTED = """
    SELECT a.*, a.number AS cursor, (SELECT name FROM conversations WHERE id = a.conversation)
    FROM action_states a
"""


def receipts_of(turns: str) -> str:
    """SQL for the receipts of `turns`, which is one id or `ANY` of several."""
    return f"""(
        SELECT json_agg(json_build_object(
            'id', a.id, 'tool', a.tool, 'status', a.status, 'reason', a.reason) ORDER BY a.number)
        FROM action_states a WHERE a.turn = {turns})"""


def read_receipts(found: Sequence[dict[str, Any]] | None) -> list[Receipt]:
    return [Receipt(**each) for each in found or ()]


async def intend(db: Db, turn: Turn, step: int, intents: Sequence[Intent]) -> None:
    """Delegated work's calls count as those of the conversation that it is done for."""
    await db.executemany(
        """
        WITH action AS (
            INSERT INTO actions
                (id, conversation, turn, step, position, tool, tier, effect, outside)
            VALUES ($1, coalesce((SELECT id FROM conversations WHERE name = (
                SELECT home FROM delegations WHERE id = $3)), $2), $3, $4, $5, $6, $7, $8, $9)
        ), details AS (
            INSERT INTO action_details (action, turn, arguments) VALUES ($1, $3, $10)
        )
        INSERT INTO ledger VALUES ($1, 'intended')
        """,
        [
            (
                action_id(turn.id, step, position),
                *(turn.conversation, turn.id, step, position),
                *(intent.tool, intent.tier, intent.effect, intent.outside, intent.arguments),
            )
            for position, intent in enumerate(intents)
        ],
    )


async def enter(
    db: Db, action: Action, status: Status, result: str = "", reason: Reason | None = None
) -> bool:
    """Append an entry and announce it. False if the ledger already holds one that excludes it.

    Entering `started` is how a call is claimed: of any number of attempts, one gets True.
    """
    rows = await db.fetch(
        """
        -- The turn's lock comes first, or this could deadlock with whoever is closing the turn.
        WITH locked AS (SELECT FROM turns WHERE id = $4 FOR NO KEY UPDATE), entry AS (
            INSERT INTO ledger SELECT $1, $2, $7 FROM (SELECT count(*) FROM locked) one
            WHERE count >= 0 AND NOT EXISTS (
                SELECT FROM ledger WHERE action = $1 AND status > $2::action_status)
            ON CONFLICT DO NOTHING RETURNING action
        ), details AS (
            UPDATE action_details SET result = $3
            WHERE action = (SELECT action FROM entry) AND NOT withheld
        )
        SELECT emit($4, $5, $6) FROM entry
        """,
        action.id,
        status,
        result,
        action.turn,
        ToolEvent.event,
        asdict(ToolEvent(action.id, action.tool, status, reason)),
        reason,
    )
    return bool(rows)


async def start_alone(db: Db, action: str, tool: Tool) -> None:
    """For a read that belongs to no turn. Only the fact of it is kept."""
    await db.execute(
        """
        WITH action AS (
            INSERT INTO actions
                (id, conversation, turn, step, position, tool, tier, effect, outside)
            VALUES ($1, $2, $2, 0, 0, $3, $4, $5, $6)
        )
        INSERT INTO ledger VALUES ($1, 'intended'), ($1, 'started')
        """,
        *(action, turn_of(action), tool.name, tool.tier, tool.effect, tool.outside),
    )


async def end_alone(db: Db, action: str, status: Status) -> None:
    await db.execute("INSERT INTO ledger VALUES ($1, $2)", action, status)


async def recent(db: Db, conversation: str | None, before: int | None, limit: int) -> Page[Listed]:
    rows = await db.fetch(
        f"""
        {_SELECT_LISTED}
        WHERE ($1::text IS NULL OR conversation = (SELECT id FROM conversations WHERE name = $1))
        AND ($2::bigint IS NULL OR number < $2)
        ORDER BY number DESC LIMIT $3 + 1
        """,
        conversation,
        before,
        limit,
    )
    return page(rows, limit, _listed)


async def find(db: Db, action: str) -> Listed:
    row = await db.fetchrow(f"{_SELECT_LISTED} WHERE id = $1", action)
    if row is None:
        raise NotFoundError("There is no such action. Use the id from its receipt.")
    return _listed(row)


async def outside_tools(db: Db, conversation: UUID, before: Action) -> list[str]:
    """Those whose text the conversation has had, up to the step of this call."""
    rows = await db.fetch(
        """
        SELECT DISTINCT tool FROM action_states WHERE conversation = $1
        AND NOT (turn = $2 AND step >= $3) AND (outside AND started OR strpos(result, $4) > 0)
        """,
        *(conversation, before.turn, before.step, OUTSIDE_MARK),
    )
    return [row["tool"] for row in rows]


async def writes_done(db: Db, conversation: UUID, limit: int) -> list[Action]:
    """The latest writes that succeeded, oldest first."""
    rows = await db.fetch(
        """
        SELECT * FROM action_states
        WHERE conversation = $1 AND effect <> 'read' AND status = 'succeeded'
        ORDER BY number DESC LIMIT $2
        """,
        conversation,
        limit,
    )
    return [_action(row) for row in reversed(rows)]


def _listed(row: asyncpg.Record) -> Listed:
    return Listed(**vars(_action(row)), conversation=row["name"])


def _action(row: asyncpg.Record) -> Action:
    return Action(**{field.name: row[field.name] for field in fields(Action)})
