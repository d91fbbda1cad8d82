"""Iriis's agenda: the projects that it advances, and the hobbies that it practises."""

from iriis.core.errors import NotFoundError
from iriis.core.wakes import Project, ProjectKind
from iriis.store.database import Db

_SELECT = """
    SELECT id, kind, title, source, active, (
        SELECT result FROM wakes JOIN tasks ON tasks.id = made
        WHERE project = projects.id AND status = 'done' ORDER BY wakes.id DESC LIMIT 1)
    FROM projects
"""


async def listed(db: Db, *, only_active: bool) -> list[Project]:
    rows = await db.fetch(f"{_SELECT} WHERE active OR NOT $1 ORDER BY NOT active, id", only_active)
    return [Project(*row) for row in rows]


async def find(db: Db, id: int) -> Project:
    if row := await db.fetchrow(f"{_SELECT} WHERE id = $1", id):
        return Project(*row)
    raise NotFoundError("There is no such project. It may have been deleted.")


async def add(db: Db, kind: ProjectKind, title: str, source: str) -> int:
    """Only the owner can take up again one that was set aside."""
    id: int = await db.fetchval(
        """
        INSERT INTO projects (kind, title, source) VALUES ($1, $2, $3)
        ON CONFLICT (lower(title)) DO UPDATE SET active = projects.active OR $3 = 'owner'
        RETURNING id
        """,
        kind,
        title,
        source,
    )
    return id


async def set_active(db: Db, id: int, active: bool) -> None:
    await db.execute("UPDATE projects SET active = $2 WHERE id = $1", id, active)


async def delete(db: Db, id: int) -> None:
    await db.execute("DELETE FROM projects WHERE id = $1", id)
