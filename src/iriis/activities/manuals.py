"""The owner's manuals: indexing them, and what they say about a question."""

import asyncio
from uuid import UUID

from temporalio import activity

from iriis.core.errors import ConflictError
from iriis.files.manuals import passages_of, search
from iriis.files.reading import Readings
from iriis.store import files, manuals, readings
from iriis.store.database import Db, Pool


async def excerpts(db: Db, query: str, count: int = 3, characters: int = 380) -> list[str]:
    """The best first, each with its manual's name and page. None that has no bearing."""
    return [each.text for each in await search(db, query, count, characters)]


class Manuals:
    def __init__(self, db: Pool, readings: Readings) -> None:
        self._db, self._readings = db, readings

    @activity.defn
    async def index_manual(self, id: UUID) -> None:
        manual = await manuals.get(self._db, id)
        if not manual or manual.status != "reading":
            return
        for file in await files.among(self._db, [manual.file]):
            await self._readings.of(file)
        if not (reading := await readings.find(self._db, manual.file)):
            raise ConflictError("The reading was broken off.")
        passages = await asyncio.to_thread(list, passages_of(reading.text))
        problem = reading.problem or ("" if passages else "It holds no text.")
        await manuals.index(self._db, id, passages, problem)

    @activity.defn
    async def abandon_manual(self, id: UUID) -> None:
        problem = "Something went wrong. `iriis errors` has the details. Add it again to retry."
        await manuals.index(self._db, id, [], problem)
