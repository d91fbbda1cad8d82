"""Workspaces, and the changes that they offer to the owner."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

import asyncpg

from iriis.core.actions import action_id
from iriis.core.errors import NotFoundError
from iriis.core.tools import APPLY_CHANGES
from iriis.store.database import Connection, Db
from iriis.store.pages import Page, latest

OfferStatus = Literal["waiting", "replaced", "rejected", "applying", "applied", "stale", "failed"]


@dataclass(frozen=True)
class Workspace:
    id: UUID
    repository: str


@dataclass(frozen=True)
class Called:
    """`result` is None if the call was cut off."""

    result: str | None
    failed: bool


@dataclass(frozen=True)
class Offer:
    """`approved` holds the numbers of hunks, once the owner has decided."""

    id: UUID
    conversation: str
    repository: str
    title: str
    digest: str
    hunks: int
    status: OfferStatus
    approved: list[int] | None
    detail: str
    created: datetime


_OFFERS = """
    SELECT o.id, c.name AS conversation, repository, o.title, digest, hunks, status, approved,
           detail, o.created
    FROM offers o JOIN messages m ON m.id = message JOIN conversations c ON c.id = m.conversation
"""
_GONE = "There are no such changes. They may have been deleted with their conversation."


async def open_workspace(
    db: Db, id: UUID, conversation: UUID, repository: str, *, fresh: bool
) -> Workspace:
    """The conversation's own for this repository. `id` is for a new one."""
    opened = await db.fetchval(
        """
        INSERT INTO workspaces (id, conversation, repository) VALUES ($1, $2, $3)
        ON CONFLICT (conversation, repository) DO UPDATE
        SET used = clock_timestamp(), id = CASE WHEN $4 THEN $1 ELSE workspaces.id END RETURNING id
        """,
        *(id, conversation, repository, fresh),
    )
    return Workspace(opened, repository)


async def use_workspace(db: Db, conversation: UUID) -> Workspace | None:
    row = await db.fetchrow(
        """
        UPDATE workspaces SET used = clock_timestamp() WHERE id = (
            SELECT id FROM workspaces WHERE conversation = $1 ORDER BY used DESC LIMIT 1)
        RETURNING id, repository
        """,
        conversation,
    )
    return Workspace(*row) if row else None


async def note_work(db: Db, workspace: UUID) -> bool:
    """False if it has just been closed."""
    query = "UPDATE workspaces SET unoffered = true WHERE id = $1 RETURNING true"
    return bool(await db.fetchval(query, workspace))


async def is_still_open(db: Db, offer: UUID) -> bool:
    """Whether the workspace that it came from is."""
    query = "SELECT true FROM offers o JOIN workspaces w ON w.id = o.workspace WHERE o.id = $1"
    return bool(await db.fetchval(query, offer))


async def applied_from(db: Db, workspace: UUID) -> list[tuple[bytes, list[int]]]:
    """Each applied offer's content and approved hunks, the oldest first."""
    rows = await db.fetch(
        """
        SELECT content, approved FROM offers WHERE workspace = $1 AND status = 'applied'
        ORDER BY created
        """,
        workspace,
    )
    return [(row["content"], row["approved"]) for row in rows]


async def keep_workspaces(db: Db, used_within: timedelta) -> set[UUID]:
    """Forgets the others."""
    await db.execute("DELETE FROM workspaces WHERE used < now() - $1::interval", used_within)
    return {row["id"] for row in await db.fetch("SELECT id FROM workspaces")}


async def claim_call(db: Db, action: str) -> Called | None:
    """None for the first attempt. The others get what became of it."""
    claim = "INSERT INTO workspace_calls VALUES ($1) ON CONFLICT DO NOTHING RETURNING true"
    if await db.fetchval(claim, action):
        return None
    row = await db.fetchrow("SELECT result, failed FROM workspace_calls WHERE action = $1", action)
    return Called(*row) if row else Called(None, True)


async def end_call(db: Db, action: str, called: Called) -> None:
    query = "UPDATE workspace_calls SET result = $2, failed = $3 WHERE action = $1"
    await db.execute(query, action, called.result, called.failed)


async def add(
    db: Connection,
    id: UUID,
    *,
    action: str,
    message: int,
    workspace: Workspace,
    title: str,
    content: bytes,
    hunks: int,
) -> None:
    """It takes the place of whatever the workspace offered before."""
    await db.execute("UPDATE workspaces SET unoffered = false WHERE id = $1", workspace.id)
    await db.execute(
        "UPDATE offers SET status = 'replaced' WHERE workspace = $1 AND status = 'waiting'",
        workspace.id,
    )
    await db.execute(
        """
        INSERT INTO offers (id, action, message, workspace, repository, title, content, hunks)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
        """,
        *(id, action, message, workspace.id, workspace.repository, title, content, hunks),
    )


async def get(db: Db, id: UUID) -> Offer | None:
    row = await db.fetchrow(f"{_OFFERS} WHERE o.id = $1", id)
    return _offer(row) if row else None


async def find(db: Db, id: UUID) -> Offer:
    if offer := await get(db, id):
        return offer
    raise NotFoundError(_GONE)


async def lock(db: Connection, id: UUID) -> Offer | None:
    """By its conversation, which whoever adds, ends or deletes an offer locks first."""
    await db.execute(f"{_OFFERS} WHERE o.id = $1 FOR NO KEY UPDATE OF c", id)
    return await get(db, id)


async def listed(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[Offer]:
    return await latest(db, _OFFERS, "created", before, limit, _offer)


async def content(db: Db, id: UUID) -> bytes:
    packed: bytes | None = await db.fetchval("SELECT content FROM offers WHERE id = $1", id)
    if packed is None:
        raise NotFoundError(_GONE)
    return packed


async def begin(db: Connection, offer: Offer, approved: Sequence[int], plan: bytes) -> None:
    """Written ahead, here and in the ledger. Its words are erased with the turn that offered it."""
    await db.execute(
        """
        WITH offer AS (
            UPDATE offers SET status = 'applying', approved = $2, plan = $3 WHERE id = $1
            RETURNING action, message
        ), entered AS (
            INSERT INTO actions
                (id, conversation, turn, step, position, tool, tier, effect, outside)
            SELECT $4, conversation, $1, 0, 0, $5, 'confirm', 'write', false
            FROM offer JOIN messages ON id = message
        ), details AS (
            INSERT INTO action_details (action, turn, arguments)
            SELECT $4, turn, $6 FROM offer JOIN action_details USING (action)
        )
        INSERT INTO ledger VALUES ($4, 'intended', NULL), ($4, 'started', 'approved')
        """,
        *(offer.id, approved, plan, _action(offer.id), APPLY_CHANGES),
        {"repository": offer.repository, "title": offer.title, "hunks": approved},
    )


async def take_plan(db: Connection, offer: Offer) -> bytes | None:
    """None once it has been carried out. A repository is written by one transaction at a time."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext('apply ' || $1))", offer.repository)
    plan: bytes | None = await db.fetchval("SELECT plan FROM offers WHERE id = $1", offer.id)
    return plan


async def applying(db: Db) -> list[Offer]:
    return [_offer(row) for row in await db.fetch(f"{_OFFERS} WHERE status = 'applying'")]


async def end(
    db: Connection, id: UUID, status: OfferStatus, approved: Sequence[int], detail: str = ""
) -> None:
    """Once its changes are in the repository, a workspace is closed, unless it has more."""
    await db.execute(
        """
        WITH offer AS (
            UPDATE offers SET status = $2, approved = $3, detail = $4, plan = NULL WHERE id = $1
            RETURNING workspace
        )
        DELETE FROM workspaces
        WHERE $2 = 'applied' AND NOT unoffered AND id = (SELECT workspace FROM offer)
        """,
        *(id, status, approved, detail),
    )


async def enter_outcome(db: Connection, id: UUID, succeeded: bool, result: str) -> None:
    await db.execute(
        """
        WITH details AS (UPDATE action_details SET result = $3 WHERE action = $1)
        INSERT INTO ledger VALUES ($1, $2)
        """,
        *(_action(id), "succeeded" if succeeded else "failed", result),
    )


def _action(offer: UUID) -> str:
    return action_id(offer, 0, 0)


def _offer(row: asyncpg.Record) -> Offer:
    return Offer(**{field.name: row[field.name] for field in fields(Offer)})
