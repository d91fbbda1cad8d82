"""Carries a request from any worker to the process that holds a desktop's socket, and back.
Calls to the worker that holds the stateful tool servers go the same way.

The holder takes a request with one statement, and the worker withdraws it with another. So it is
sent at most once, and a worker that finds it untaken knows that it will never be sent.
"""

import asyncio
import time
from contextlib import suppress
from typing import Literal
from uuid import UUID

from iriis.core.desktop import TO_DESKTOP, DesktopAnswer, DesktopFailure, DesktopRequest, ToDesktop
from iriis.core.tasks import wait_at_most
from iriis.store.database import CONNECTION_ERRORS, Db
from iriis.store.desktops import ONLINE
from iriis.store.listener import Listener, notify
from iriis.store.locks import TOOL_HOLDER

_LOOK_EVERY_SECONDS = 0.5


def topic_of(session_or_request: UUID) -> str:
    return f"desktop:{session_or_request}"


async def ask(
    db: Db, listener: Listener, desktop: UUID, request: DesktopRequest, seconds: float
) -> DesktopAnswer:
    """The desktop's answer, or one whose `failure` says how far the request got."""
    session = await db.fetchval(
        f"""
        SELECT session FROM desktops d JOIN keys k ON k.id = d.key
        WHERE d.key = $1 AND k.revoked IS NULL AND {ONLINE}
        """,
        desktop,
    )
    offline = "It is offline. Start `iriis desktop` there."
    # If it is offline, the request goes to a session that nobody holds.
    return await send(db, listener, session or request.id, request, seconds, offline)


async def send(
    db: Db, listener: Listener, session: UUID, request: DesktopRequest, seconds: float, untaken: str
) -> DesktopAnswer:
    """As `ask`, of a session's holder. `untaken` is what to say if that never took it."""

    def failed(fate: Literal["unsent", "cut"], why: str, timed_out: bool = False) -> DesktopAnswer:
        failure = DesktopFailure(fate=fate, detail=why, timed_out=timed_out)
        return DesktopAnswer(id=request.id, failure=failure)

    with listener.watch(topic_of(request.id)) as changed:
        try:
            await db.execute(
                "INSERT INTO desktop_requests (id, session, request) VALUES ($1, $2, $3)",
                *(request.id, session, request.model_dump_json().encode()),
            )
            await notify(db, topic_of(session))
            in_time = await _wait(db, request.id, changed, seconds)
        finally:
            row = await asyncio.shield(_withdraw(db, request.id))
    if row is not None and row[1]:
        return DesktopAnswer.model_validate_json(row[1])
    if row is not None and row[0]:
        return failed("unsent", untaken)
    if in_time:
        return failed("cut", "The connection to it was lost.")
    return failed("cut", f"It gave no answer within {seconds:g} s.", timed_out=True)


async def _wait(db: Db, id: UUID, changed: asyncio.Event, seconds: float) -> bool:
    """Until it is answered or its session is over. False if the time ran out first."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*CONNECTION_ERRORS):
            still_open = await db.fetchval(
                f"""
                UPDATE desktop_requests r SET wanted = now() WHERE id = $1
                RETURNING answer IS NULL AND (
                    EXISTS (SELECT FROM desktops d WHERE d.session = r.session AND {ONLINE})
                    OR session = {TOOL_HOLDER})
                """,
                id,
            )
            if not still_open:
                return True
        await wait_at_most(changed, _LOOK_EVERY_SECONDS)
    return False


async def _withdraw(db: Db, id: UUID) -> tuple[bool, bytes | None] | None:
    """Whether it was still untaken, and its answer. None if a crash of Postgres lost the row."""
    query = "DELETE FROM desktop_requests WHERE id = $1 RETURNING request IS NOT NULL, answer"
    row = await db.fetchrow(query, id)
    return (row[0], row[1]) if row else None


async def take(db: Db, session: UUID) -> list[ToDesktop]:
    """The session's new requests, less those whose worker has stopped waiting."""
    rows = await db.fetch(
        """
        WITH taken AS (
            SELECT id, request FROM desktop_requests
            WHERE session = $1 AND request IS NOT NULL AND wanted > now() - interval '3 seconds'
            FOR UPDATE
        )
        UPDATE desktop_requests r SET request = NULL FROM taken WHERE r.id = taken.id
        RETURNING taken.request
        """,
        session,
    )
    return [TO_DESKTOP.validate_json(row[0]) for row in rows]


async def answer(db: Db, session: UUID, answer: DesktopAnswer) -> None:
    """One that nobody waits for any more is dropped."""
    await db.execute(
        """
        UPDATE desktop_requests SET answer = $3
        WHERE id = $1 AND session = $2 AND request IS NULL AND answer IS NULL
        """,
        *(answer.id, session, answer.model_dump_json().encode()),
    )
    await notify(db, topic_of(answer.id))


async def prune(db: Db) -> None:
    """Erase what a worker that died has left."""
    await db.execute("DELETE FROM desktop_requests WHERE wanted < now() - interval '15 seconds'")
