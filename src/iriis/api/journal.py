"""The journal, by day."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from fastapi import APIRouter

from iriis.api.backend import BackendDep
from iriis.api.fields import Limit
from iriis.core.errors import IriisError
from iriis.core.text import shorten
from iriis.memory import journal_pages
from iriis.memory.journal_pages import JournalDay, JournalSitting
from iriis.store import owner
from iriis.store.pages import Page

router = APIRouter(prefix="/api/journal", tags=["journal"])


@dataclass(frozen=True)
class JournalPage:
    day: date
    markdown: str
    sittings: list[JournalSitting]


@router.get("")
async def list_days(
    backend: BackendDep, conversation: str = "", cursor: str = "", limit: Limit = 50
) -> Page[JournalDay]:
    """The days that have a sitting, in the owner's zone, newest first."""
    zone = await owner.timezone(backend.db, backend.settings)
    before = _date(cursor) if cursor else None
    return await journal_pages.days(backend.db, zone, conversation or None, before, limit)


@router.get("/{day}")
async def read_day(day: str, backend: BackendDep, conversation: str = "") -> JournalPage:
    """`day` is YYYY-MM-DD. One on which nothing was said has only its heading."""
    wanted, zone = _date(day), await owner.timezone(backend.db, backend.settings)
    sittings = await journal_pages.sittings_of(backend.db, wanted, zone, conversation or None)
    markdown = await asyncio.to_thread(journal_pages.as_markdown, wanted, sittings)
    return JournalPage(wanted, markdown, sittings)


def _date(text: str) -> date:
    with suppress(ValueError):
        if 1900 <= (day := date.fromisoformat(text)).year < date.max.year:
            return day
    raise IriisError(f"“{shorten(text, 40)}” is not a day. Write it like 2026-07-29.")
