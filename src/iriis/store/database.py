"""The connection pool, and the migrations that run when it opens."""

import json
from collections.abc import AsyncIterator, Sized
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import asyncpg
from pydantic import JsonValue

from iriis.core.errors import IriisError, UnavailableError, describe
from iriis.core.text import clean, clean_json

if TYPE_CHECKING:
    from asyncpg.pool import PoolConnectionProxy

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"
Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record] | PoolConnectionProxy[asyncpg.Record]"
# What a single query runs on: the pool, or the connection of a caller's transaction.
Db: TypeAlias = "Pool | Connection"

# What a query raises while Postgres is down, restarting or waiting for room on its disk.
CONNECTION_ERRORS = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.DiskFullError,
    # From a pooled connection that has had a dying server's last words, but is not yet closed.
    asyncpg.InternalClientError,
)

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_SECONDS = 3600  # One may have to index every message.
# Stands among the migrations until a restore is complete, so that no Iriis opens half of one.
UNFINISHED_RESTORE = 0


@asynccontextmanager
async def open_database(url: str) -> AsyncIterator[Pool]:
    async with open_unmigrated(url) as pool:
        async with transaction(pool) as db:
            await migrate(db)
        yield pool


@asynccontextmanager
async def open_to_inspect(url: str) -> AsyncIterator[Pool]:
    """Sets up a new database, but upgrades none: an earlier Iriis may still be running on it."""
    async with open_unmigrated(url) as pool:
        async with transaction(pool) as db:
            check_usable(applied := await applied_migrations(db))
            if not applied:
                await migrate(db)
            elif migration_files().keys() - applied:
                raise IriisError(
                    "This database is an earlier Iriis's. Make a backup, then start or restart "
                    "Iriis, which upgrades it."
                )
        yield pool


@asynccontextmanager
async def open_unmigrated(url: str) -> AsyncIterator[Pool]:
    try:
        pool = await asyncpg.create_pool(
            url,
            min_size=1,
            max_size=10,
            max_inactive_connection_lifetime=30,  # Each idle one is a process of 13 MB.
            timeout=5,
            command_timeout=30,
            init=_set_codecs,
            reset=_keep_session,
        )
    except (*CONNECTION_ERRORS, asyncpg.PostgresError, ValueError) as error:
        raise UnavailableError(
            f"Postgres cannot be reached ({describe(error)}). Check that it is running, "
            "and that DATABASE_URL is right if you set it."
        ) from None
    try:
        yield pool
    finally:
        pool.terminate()


@asynccontextmanager
async def transaction(pool: Pool) -> AsyncIterator[Connection]:
    async with pool.acquire() as connection, connection.transaction():
        yield connection


def placeholders(columns: Sized) -> str:
    """SQL for one argument to each column."""
    return ", ".join(f"${number}" for number in range(1, len(columns) + 1))


async def _set_codecs(connection: Connection) -> None:
    # Cleaning here means that no text, from any source, can make a query fail.
    await connection.set_type_codec(
        "text",
        schema="pg_catalog",
        format="binary",
        encoder=lambda text: clean(text).encode(),
        decoder=bytes.decode,
    )
    for name in ("json", "jsonb"):
        await connection.set_type_codec(
            name, schema="pg_catalog", encoder=_encode_json, decoder=json.loads
        )


def _encode_json(value: JsonValue) -> str:
    return json.dumps(clean_json(value), ensure_ascii=False)


async def _keep_session(connection: Connection) -> None:
    """No query leaves session state, so the default reset would only add a round trip."""


def migration_files() -> dict[int, Path]:
    return {int(path.name[:3]): path for path in sorted(_MIGRATIONS.glob("*.sql"))}


async def applied_migrations(db: Connection) -> set[int]:
    """Empty if Iriis has never used the database."""
    if not await db.fetchval("SELECT to_regclass('migrations') IS NOT NULL"):
        return set()
    return {row["number"] for row in await db.fetch("SELECT number FROM migrations")}


def check_usable(applied: set[int]) -> None:
    if UNFINISHED_RESTORE in applied:
        raise IriisError("A restore into this database was cut off. Run `iriis restore` again.")
    if applied - migration_files().keys():
        raise IriisError(
            "This database was written by a newer Iriis. Upgrade to open it, or restore an "
            "earlier backup into an empty home. Nothing in it was changed."
        )


async def migrate(db: Connection) -> None:
    """Within the caller's transaction."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext('iriis migrations'))")
    await db.execute("CREATE TABLE IF NOT EXISTS migrations (number int PRIMARY KEY)")
    check_usable(applied := await applied_migrations(db))
    for number, file in migration_files().items():
        if number in applied:
            continue
        try:
            await db.execute(file.read_text(encoding="utf-8"), timeout=_MIGRATION_SECONDS)
        except asyncpg.RaiseError as error:  # A migration's own words, for the owner.
            raise IriisError(str(error)) from None
        await db.execute("INSERT INTO migrations VALUES ($1)", number)
