"""How deliveries have fared, for the owner to see."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from iriis.core.errors import NotFoundError
from iriis.core.notices import ChannelName, NoticeKind
from iriis.store.database import Db
from iriis.store.deliveries import SendStatus
from iriis.store.pages import Page, cursor_of, page, time_at


@dataclass(frozen=True)
class SendOutcome:
    """`sent` means that the service took it. `device` is the name of a push's target."""

    channel: ChannelName
    target: str
    device: str | None
    status: SendStatus
    tries: int
    error: str | None


@dataclass(frozen=True)
class Delivery:
    """It has no sends until it is `planned`, and none then if no channel is set up."""

    id: UUID
    kind: NoticeKind
    title: str
    created: datetime
    planned: bool
    sends: list[SendOutcome]


@dataclass(frozen=True)
class LastTry:
    at: datetime
    error: str | None


_DELIVERY = TypeAdapter(Delivery)
_SELECT = f"""
    SELECT {cursor_of("d.created", "d.id")} AS cursor, json_build_object(
        'id', d.id, 'kind', kind, 'title', title, 'created', d.created, 'planned', planned,
        'sends', coalesce((
            SELECT json_agg(json_build_object(
                'channel', channel, 'target', target, 'device', p.name, 'status', status,
                'tries', tries, 'error', error) ORDER BY s.id)
            FROM sends s LEFT JOIN push_subscriptions p ON p.id::text = target
            WHERE delivery = d.id), '[]'))::text AS delivery
    FROM deliveries d
"""


def _delivery(row: asyncpg.Record) -> Delivery:
    return _DELIVERY.validate_json(row["delivery"])


async def delivery(db: Db, id: UUID) -> Delivery:
    if row := await db.fetchrow(f"{_SELECT} WHERE d.id = $1", id):
        return _delivery(row)
    raise NotFoundError("There is no delivery with that id. /api/deliveries lists them.")


async def recent(
    db: Db, before: tuple[int, UUID] | None, limit: int, *, failed: bool
) -> Page[Delivery]:
    """Newest first. `failed` keeps to those with an error, be it final or still being retried."""
    only = "AND d.id IN (SELECT delivery FROM sends WHERE error IS NOT NULL)" if failed else ""
    rows = await db.fetch(
        f"""
        {_SELECT} WHERE (d.created, d.id) < ({time_at("$1")}, $2::uuid) {only}
        ORDER BY d.created DESC, d.id DESC LIMIT $3
        """,
        *(before or (None, None)),
        limit + 1,
    )
    return page(rows, limit, _delivery)


async def last_try(db: Db, channel: ChannelName, target: str) -> LastTry | None:
    row = await db.fetchrow(
        """
        SELECT tried, error FROM sends WHERE channel = $1 AND target = $2 AND tried IS NOT NULL
        ORDER BY tried DESC LIMIT 1
        """,
        channel,
        target,
    )
    return LastTry(*row) if row else None
