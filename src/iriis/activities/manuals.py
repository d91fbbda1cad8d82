"""What the owner's manuals say about a question."""

from iriis.store.database import Db


async def excerpts(db: Db, query: str, count: int = 3, characters: int = 380) -> list[str]:
    """The best first, each with its manual's name and page. None that has no bearing."""
    raise NotImplementedError
