"""Sittings as the owner reads them: by the time that they began, with what was said."""

from dataclasses import dataclass
from datetime import datetime

from iriis.store.database import Db
from iriis.store.messages import SHOWN_TEXT, Role

_IN_CONVERSATION = "($1::text IS NULL OR c.name = $1)"


@dataclass(frozen=True)
class Line:
    role: Role
    text: str
    created: datetime


@dataclass(frozen=True)
class StoredSitting:
    """`opening` is how its conversation began, for one that has no title of its own."""

    conversation: str
    title: str | None
    opening: str
    started: datetime
    ended: datetime | None
    digest: str | None
    lines: list[Line]


async def last_start(db: Db, conversation: str | None, before: datetime | None) -> datetime | None:
    started: datetime | None = await db.fetchval(
        f"""
        SELECT started FROM sittings JOIN conversations c ON c.id = conversation
        WHERE {_IN_CONVERSATION} AND started < coalesce($2::timestamptz, 'infinity')
        ORDER BY started DESC LIMIT 1
        """,
        conversation,
        before,
    )
    return started


async def count(db: Db, conversation: str | None, start: datetime, end: datetime) -> int:
    found: int = await db.fetchval(
        f"""
        SELECT count(*) FROM sittings JOIN conversations c ON c.id = conversation
        WHERE {_IN_CONVERSATION} AND started >= $2 AND started < $3
        """,
        *(conversation, start, end),
    )
    return found


async def begun(db: Db, start: datetime, end: datetime) -> list[StoredSitting]:
    """The earliest first."""
    rows = await db.fetch(
        f"""
        SELECT name, title, coalesce((
                SELECT left({SHOWN_TEXT}, 500) FROM messages WHERE conversation = c.id
                ORDER BY placed, id LIMIT 1), ''),
            started, ended, digest, array(
                SELECT (role, {SHOWN_TEXT}, created) FROM messages
                WHERE conversation = c.id AND placed BETWEEN started AND coalesce(ended, 'infinity')
                ORDER BY placed, id) AS lines
        FROM sittings s JOIN conversations c ON c.id = s.conversation
        WHERE started >= $1 AND started < $2 ORDER BY started, s.id
        """,
        start,
        end,
    )
    return [
        StoredSitting(name, title, opening, started, ended, digest, [Line(*each) for each in lines])
        for name, title, opening, started, ended, digest, lines in rows
    ]
