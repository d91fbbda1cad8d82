"""The outbox: what is to reach the owner, and how each way of sending it has fared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal
from uuid import UUID

from pydantic import TypeAdapter

from iriis.core.handles import without_handles
from iriis.core.notices import ChannelName, Notice, NoticeKind
from iriis.store import files
from iriis.store.database import Db
from iriis.store.listener import notify
from iriis.store.messages import RECEIPTS, SHOWN_TEXT

SendStatus = Literal["pending", "sent", "failed", "withdrawing", "withdrawn"]

# Announced at each commit that leaves a delivery with something to do.
TOPIC = "deliveries"

_NOTICE = TypeAdapter(Notice)


@dataclass(frozen=True)
class Send:
    """`wait` is the seconds until its next try."""

    id: int
    delivery: UUID
    channel: ChannelName
    target: str
    status: SendStatus
    tries: int
    parts: list[str]
    wait: float


async def add(
    db: Db,
    kind: NoticeKind,
    title: str,
    *,
    message: int | None = None,
    confirmation: UUID | None = None,
    text: str | None = None,
    call: UUID | None = None,
    channels: Sequence[ChannelName] | None = None,
) -> UUID:
    """Its words are those of `message`, or of `confirmation`, or else `text`."""
    id: UUID = await db.fetchval(
        """
        INSERT INTO deliveries (kind, title, message, confirmation, text, call, channels)
        VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id
        """,
        *(kind, title, message, confirmation, text, call, channels),
    )
    await notify(db, TOPIC)
    return id


async def withdraw(db: Db, *, call: UUID | None = None, confirmation: UUID | None = None) -> None:
    """Take back a call's ringing, or a question."""
    # Two statements, so that the second sees the sends of a plan that the first had to wait for.
    rows = await db.fetch(
        """
        UPDATE deliveries SET withdrawn = true, planned = true
        WHERE (call = $1 AND kind = 'ring' OR confirmation = $2) AND NOT withdrawn RETURNING id
        """,
        call,
        confirmation,
    )
    if rows:
        await db.execute(
            """
            UPDATE sends SET status = 'withdrawing', tries = 0, due = now()
            WHERE delivery = ANY($1) AND status IN ('pending', 'sent')
            """,
            [row["id"] for row in rows],
        )
        await notify(db, TOPIC)


async def notice(db: Db, id: UUID) -> Notice | None:
    row = await db.fetchrow(
        f"""
        SELECT d.message, json_build_object(
            'id', d.id, 'kind', kind, 'title', d.title, 'created', d.created, 'call', call,
            'text', coalesce(d.text, q.question, m.shown), 'receipts', coalesce(m.receipts, '[]'),
            'confirmation', q.id, 'command', q.command, 'conversation', coalesce(
                (SELECT home FROM delegations WHERE id = q.turn),
                (SELECT name FROM conversations WHERE id = coalesce(
                    m.conversation, (SELECT conversation FROM turns WHERE id = q.turn)))))::text
        FROM deliveries d LEFT JOIN confirmations q ON q.id = d.confirmation LEFT JOIN LATERAL (
            SELECT conversation, {SHOWN_TEXT} AS shown, {RECEIPTS} AS receipts
            FROM messages m WHERE id = d.message
        ) m ON true WHERE d.id = $1
        """,
        id,
    )
    if row is None:
        return None
    message, found = row[0], _NOTICE.validate_json(row[1])
    if message is None:
        return found
    carried = await files.of_message(db, message)
    if carried and found.kind == "report":
        old = await _of_earlier_runs(db, message, [file.id for file in carried])
        carried = [file for file in carried if file.id not in old]
    return replace(found, text=without_handles(found.text), files=tuple(carried))


async def _of_earlier_runs(db: Db, report: int, among: Sequence[int]) -> set[int]:
    """A task that repeats is shown its last report, and may echo the markers in it."""
    rows = await db.fetch(
        """
        SELECT f.id FROM files f JOIN turns t ON t.id = f.turn, messages m
        WHERE m.id = $1 AND f.id = ANY($2) AND t.id <> ALL(m.work)
        AND t.conversation IN (SELECT conversation FROM turns WHERE id = ANY(m.work))
        """,
        report,
        among,
    )
    return {row["id"] for row in rows}


async def to_plan(db: Db, id: UUID) -> tuple[bool, list[ChannelName] | None]:
    """Whether it has yet to be given its sends, and the channels that it is kept to."""
    row = await db.fetchrow("SELECT NOT planned, channels FROM deliveries WHERE id = $1", id)
    return (row[0], row[1]) if row else (False, None)


async def plan(db: Db, id: UUID, targets: Sequence[tuple[ChannelName, str]]) -> None:
    await db.execute(
        """
        WITH ours AS (
            UPDATE deliveries SET planned = true WHERE id = $1 AND NOT planned RETURNING id
        )
        INSERT INTO sends (delivery, channel, target)
        SELECT id, channel, target FROM ours, unnest($2::text[], $3::text[]) each (channel, target)
        """,
        id,
        [channel for channel, _ in targets],
        [target for _, target in targets],
    )


_SELECT_SEND = """
    SELECT id, delivery, channel, target, status, tries, parts,
        extract(epoch FROM due - now())::float
    FROM sends WHERE status IN ('pending', 'withdrawing')
"""


async def open_sends(db: Db, delivery: UUID) -> list[Send]:
    return [Send(*row) for row in await db.fetch(f"{_SELECT_SEND} AND delivery = $1", delivery)]


async def open_send(db: Db, id: int) -> Send | None:
    row = await db.fetchrow(f"{_SELECT_SEND} AND id = $1", id)
    return Send(*row) if row else None


async def note_part(db: Db, send: int, part: str) -> None:
    await db.execute("UPDATE sends SET parts = parts || $2::text WHERE id = $1", send, part)


async def record(
    db: Db, send: Send, status: SendStatus, error: str | None = None, wait: float = 0
) -> None:
    """How a try went. One that was withdrawn meanwhile is still to be taken back at once.

    Withdrawing what never got through keeps the error, since the owner was not reached.
    """
    await db.execute(
        """
        UPDATE sends SET
            status = CASE WHEN status = $2 THEN $3 ELSE status END,
            tries = CASE WHEN status = $2 THEN tries + 1 ELSE tries END,
            due = CASE WHEN status = $2 THEN now() + $5 ELSE due END,
            error = CASE WHEN $3 = 'withdrawn' AND accepted IS NULL THEN error ELSE $4 END,
            tried = CASE WHEN $3 = 'withdrawn' THEN tried ELSE now() END,
            accepted = CASE WHEN $3 = 'sent' THEN now() ELSE accepted END
        WHERE id = $1 AND status IN ($2, 'withdrawing')
        """,
        *(send.id, send.status, status, error, timedelta(seconds=wait)),
    )


async def waiting(db: Db) -> list[tuple[UUID, bool]]:
    """Each delivery with something left to do, and whether it is withdrawn. Most urgent last."""
    rows = await db.fetch(
        """
        SELECT id, withdrawn FROM deliveries WHERE id IN (
            SELECT id FROM deliveries WHERE NOT planned UNION ALL
            SELECT delivery FROM sends WHERE status IN ('pending', 'withdrawing')
        ) ORDER BY kind = 'ring', NOT planned, created DESC
        """
    )
    return [(row[0], row[1]) for row in rows]


async def unfinished(db: Db) -> dict[UUID, bool]:
    """Each delivery that has something left to do, and whether any of that is due."""
    rows = await db.fetch(
        """
        SELECT id, true FROM deliveries WHERE NOT planned UNION ALL
        SELECT delivery, min(due) <= now() FROM sends
        WHERE status IN ('pending', 'withdrawing') GROUP BY 1
        """
    )
    return {row[0]: row[1] for row in rows}
