"""The ring buffer of recent errors, which every process feeds through its log."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from uuid import uuid4

import asyncpg

from iriis.core.errors import describe
from iriis.core.secrets import redact
from iriis.core.tasks import alongside, wait_at_most
from iriis.core.text import shorten
from iriis.store.database import CONNECTION_ERRORS, Db
from iriis.store.pages import Page, page

KEPT = 200


@dataclass(frozen=True)
class LoggedError:
    id: str
    at: datetime
    source: str
    message: str
    trace: str


def log_unexpected(log: logging.Logger, doing: str, error: BaseException) -> str:
    """Log a fault of ours with its trace. The id returned can stand in for it anywhere."""
    error_id = _new_id()
    log.error("%s failed: %s", doing, describe(error), exc_info=error, extra={"id": error_id})
    return error_id


def _new_id() -> str:
    return uuid4().hex[:8]


async def recent(db: Db, before: int | None, limit: int) -> Page[LoggedError]:
    rows = await db.fetch(
        """
        SELECT id, at, source, message, trace, number AS cursor FROM errors
        WHERE $1::bigint IS NULL OR number < $1 ORDER BY number DESC LIMIT $2 + 1
        """,
        before,
        limit,
    )
    return page(rows, limit, lambda row: LoggedError(*row[:-1]))


@asynccontextmanager
async def recording(db: Db) -> AsyncIterator[None]:
    """Keep the warnings and errors that Iriis logs while the block runs."""
    recorder, log = _Recorder(), logging.getLogger("iriis")
    log.addHandler(recorder)
    try:
        async with alongside(recorder.write_to(db)):
            yield
    finally:
        log.removeHandler(recorder)


class _Recorder(logging.Handler):
    """Holds errors until they are written, since the error may be that Postgres is down."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._loop = asyncio.get_running_loop()
        self._unwritten: deque[LoggedError] = deque(maxlen=KEPT)
        self._arrived = asyncio.Event()

    def emit(self, record: logging.LogRecord) -> None:
        frames = traceback.format_tb(record.exc_info[2])[-6:] if record.exc_info else []
        self._unwritten.append(
            LoggedError(
                id=getattr(record, "id", None) or _new_id(),
                at=datetime.fromtimestamp(record.created, UTC),
                source=record.name.removeprefix("iriis."),
                message=shorten(redact(record.getMessage()), 1000),
                trace=redact("".join(frames)),
            )
        )
        self._loop.call_soon_threadsafe(self._arrived.set)

    async def write_to(self, db: Db) -> None:
        while True:
            await wait_at_most(self._arrived, 5)
            with suppress(*CONNECTION_ERRORS, asyncpg.PostgresError):
                while self._unwritten:
                    await _add(db, self._unwritten[0])
                    self._unwritten.popleft()


async def _add(db: Db, error: LoggedError) -> None:
    await db.execute(
        f"""
        WITH added AS (
            INSERT INTO errors (id, at, source, message, trace) VALUES ($1, $2, $3, $4, $5)
            RETURNING number
        )
        DELETE FROM errors WHERE number <= (SELECT number - {KEPT} FROM added)
        """,
        *astuple(error),
    )
