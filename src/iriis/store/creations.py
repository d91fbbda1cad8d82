"""The ids that other programs have spent on a task or a call."""

from uuid import UUID

from iriis.store.database import Db


async def made_by(db: Db, id: UUID) -> UUID | None:
    made: UUID | None = await db.fetchval("SELECT made FROM creations WHERE id = $1", id)
    return made


async def add(db: Db, id: UUID, made: UUID) -> None:
    await db.execute("INSERT INTO creations VALUES ($1, $2) ON CONFLICT DO NOTHING", id, made)
