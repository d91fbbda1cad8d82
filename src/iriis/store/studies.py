"""The queue of learning that is still to do."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from iriis.store.database import Db

StudyKind = Literal["reflection", "distillation", "digest", "consolidation", "persona"]


@dataclass(frozen=True)
class Study:
    id: int
    kind: StudyKind
    subject: UUID
    tries: int


async def add(db: Db, kind: StudyKind, subject: UUID) -> None:
    query = "INSERT INTO studies (kind, subject) VALUES ($1, $2) ON CONFLICT DO NOTHING"
    await db.execute(query, kind, subject)


async def first(db: Db, quiet: timedelta, patience: timedelta) -> tuple[Study, float] | None:
    """The next study, and the seconds until it may begin.

    It waits until no turn has run for `quiet`, but no longer than `patience` past its time.
    """
    row = await db.fetchrow(
        """
        SELECT id, kind, subject, tries, extract(epoch FROM greatest(due, least(due + $2, (
            SELECT CASE WHEN EXISTS (SELECT FROM turns WHERE status = 'running' AND mode = 'chat')
                THEN now() ELSE coalesce(max(updated), '-infinity') END + $1
            FROM conversations WHERE updated <= now() AND NOT hidden))) - now())::float
        FROM studies ORDER BY due, id LIMIT 1
        """,
        quiet,
        patience,
    )
    return (Study(*row[:4]), row[4]) if row else None


async def is_first_new(db: Db, since: datetime) -> bool:
    """False if an older one heads the queue: the workflow is already going to look again."""
    return bool(await db.fetchval("SELECT added >= $1 FROM studies ORDER BY due LIMIT 1", since))


async def find(db: Db, id: int) -> Study | None:
    row = await db.fetchrow("SELECT id, kind, subject, tries FROM studies WHERE id = $1", id)
    return Study(*row) if row else None


async def finish(db: Db, study: Study) -> bool:
    """Of any number of attempts, one gets True. Call it in the transaction of the result."""
    return bool(await db.fetchval("DELETE FROM studies WHERE id = $1 RETURNING true", study.id))


async def move(db: Db, study: Study, due: datetime) -> None:
    await db.execute("UPDATE studies SET due = $2 WHERE id = $1", study.id, due)


async def put_off(db: Db, study: Study, wait: timedelta, *, alone: bool) -> None:
    """The others may wait too, which keeps their order and spares a model that is down."""
    await db.execute(
        """
        UPDATE studies SET due = greatest(due, now() + $2), tries = tries + (id = $1)::int
        WHERE id = $1 OR NOT $3
        """,
        study.id,
        wait,
        alone,
    )


async def resume(db: Db) -> None:
    """A model has answered, so those that only waited behind another need wait no longer."""
    await db.execute(
        """
        UPDATE studies SET due = added WHERE tries = 0 AND due > now()
        AND NOT EXISTS (SELECT FROM sittings WHERE id = subject AND ended IS NULL)
        """
    )


async def forgotten_since(db: Db, since: datetime) -> list[str]:
    """What later turns asked to have forgotten, whether or not it had been learned by then."""
    rows = await db.fetch(
        """
        SELECT arguments->>'fact' FROM turns
        JOIN actions ON actions.turn = turns.id JOIN action_details ON action = actions.id
        WHERE turns.created > $1 AND tool = 'forget'
        """,
        since,
    )
    return [row[0] for row in rows if row[0]]


async def any_due(db: Db) -> bool | None:
    """None if the queue is empty."""
    due: bool | None = await db.fetchval("SELECT min(due) <= now() FROM studies")
    return due


async def waiting(db: Db) -> int:
    count: int = await db.fetchval(
        """
        SELECT count(*) FROM studies
        WHERE NOT EXISTS (SELECT FROM sittings WHERE id = subject AND ended IS NULL)
        """
    )
    return count


async def any_news(db: Db, since: datetime) -> bool:
    """Whether the owner has said, written or imported anything."""
    found = await db.fetchval(
        """
        SELECT EXISTS (SELECT FROM conversations WHERE updated > $1 AND NOT hidden)
        OR EXISTS (SELECT FROM sources WHERE at > $1 AND origin IN ('owner', 'import'))
        """,
        since,
    )
    return bool(found)


async def hours_active(db: Db, zone: str, days: int) -> dict[int, int]:
    """How many turns the owner began in each hour of the local day."""
    # Postgres may not know the zone's name, and takes one like CET for a fixed offset.
    rows = await db.fetch(
        """
        SELECT date_bin('15 minutes', created, to_timestamp(0)), count(*) FROM turns
        WHERE mode = 'chat' AND created > now() - make_interval(days => $1) GROUP BY 1
        """,
        days,
    )
    hours, clock = Counter[int](), ZoneInfo(zone)
    for quarter, count in rows:
        hours[quarter.astimezone(clock).hour] += count
    return dict(sorted(hours.items()))
