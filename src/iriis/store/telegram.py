"""The Telegram bot's state: whom it is paired to, and which worker polls for it."""

import re
import secrets
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta

from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.store.database import Connection, Db, Pool, transaction
from iriis.store.keys import digest
from iriis.store.locks import try_lock

BEAT_SECONDS = 3
CODE_LIFETIME = timedelta(minutes=10)
# For each sender, so that one stranger cannot spoil the owner's code; and in all.
GUESSES_EACH = 5
GUESSES_IN_ALL = 50

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # None that can be taken for another.
_CODE_LENGTH = 10


@dataclass(frozen=True)
class State:
    bot: int | None
    username: str | None
    polling: bool
    problem: str | None
    chat: int | None
    owner: str | None
    conversation: str


async def state(db: Db) -> State:
    [row] = await db.fetch(
        """
        SELECT bot, username, coalesce(polled > now() - $1::interval, false), problem, chat, owner,
            coalesce(conversation, $2)
        FROM telegram
        """,
        timedelta(seconds=4 * BEAT_SECONDS),
        DEFAULT_CONVERSATION,
    )
    return State(*row)


async def meet(pool: Pool, bot: int, username: str | None) -> None:
    """Another bot has other chats and ids, so it starts unpaired."""
    async with transaction(pool) as db:
        if (await state(db)).bot not in (None, bot):
            await unpair(db)
            await db.execute("DELETE FROM telegram_updates; DELETE FROM telegram_messages")
        await db.execute("UPDATE telegram SET bot = $1, username = $2", bot, username)


async def new_code(db: Db) -> tuple[str, datetime]:
    """The code, and when it expires. It replaces the one before."""
    code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
    expires: datetime = await db.fetchval(
        """
        UPDATE telegram SET code = $1, code_expires = now() + $2, guessers = '{}'
        RETURNING code_expires
        """,
        digest(code),
        CODE_LIFETIME,
    )
    return code, expires


async def pair(db: Db, guess: str, chat: int, owner: str) -> bool:
    """Spend the code, if `guess` is it."""
    code = guess.strip().upper()
    if not re.fullmatch(f"[{_LETTERS}]{{{_CODE_LENGTH}}}", code):
        return False
    may_guess = f"""
        code_expires > now() AND cardinality(guessers) < {GUESSES_IN_ALL}
        AND cardinality(array_positions(guessers, $1::bigint)) < {GUESSES_EACH}
    """
    paired = await db.fetchval(
        f"""
        UPDATE telegram
        SET chat = $1, owner = $2, conversation = NULL, code = NULL, code_expires = NULL
        WHERE code = $3 AND {may_guess} RETURNING true
        """,
        *(chat, owner, digest(code)),
    )
    if not paired:
        await db.execute(
            f"UPDATE telegram SET guessers = guessers || $1::bigint WHERE {may_guess}", chat
        )
    return bool(paired)


async def unpair(db: Db) -> None:
    await db.execute(
        """
        UPDATE telegram
        SET chat = NULL, owner = NULL, conversation = NULL, code = NULL, code_expires = NULL
        """
    )


async def switch(db: Db, conversation: str) -> None:
    await db.execute("UPDATE telegram SET conversation = $1", conversation)


async def set_problem(db: Db, problem: str | None) -> None:
    await db.execute("UPDATE telegram SET problem = $1 WHERE problem IS DISTINCT FROM $1", problem)


def poller_lock(pool: Pool) -> AbstractAsyncContextManager["Connection | None"]:
    """The connection that holds it, on which to `beat`. None if another worker has it."""
    return try_lock(pool, "iriis telegram")


async def beat(db: Connection) -> None:
    await db.execute("UPDATE telegram SET polled = now()", timeout=10)
