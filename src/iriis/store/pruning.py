"""Clears away old logs. The ledger stays, as do the ids that keep a request from running twice."""

from datetime import timedelta
from uuid import UUID

from iriis.store.database import Connection, Pool, transaction

# Each batch is a short transaction of its own. What one pass leaves, the next takes.
_BATCH = 200
_BATCHES = 10

# The usage report looks back by up to a year.
_MODEL_CALLS_KEPT = timedelta(days=370)
_ROUNDS_KEPT = 20

_OLD_DELIVERIES = """
    SELECT id FROM deliveries d WHERE created < now() - $1::interval AND planned
    AND NOT EXISTS (
        SELECT FROM sends WHERE delivery = d.id AND status IN ('pending', 'withdrawing'))
    -- An open question has yet to be taken back from wherever it was sent.
    AND NOT EXISTS (SELECT FROM confirmations WHERE id = d.confirmation AND status = 'open')
"""
_OLD_ERRORS = "SELECT number FROM errors WHERE at < now() - $1::interval"
_OLD_MODEL_CALLS = "SELECT id FROM model_calls WHERE at < now() - $1::interval"


async def prune(pool: Pool, age: timedelta) -> None:
    for _ in range(_BATCHES):
        counts = [
            await _prune_turns(pool, age),
            await _delete(pool, "deliveries", "id", _OLD_DELIVERIES, age),
            await _delete(pool, "errors", "number", _OLD_ERRORS, age),
            await _delete(pool, "model_calls", "id", _OLD_MODEL_CALLS, max(age, _MODEL_CALLS_KEPT)),
        ]
        if max(counts) < _BATCH:
            return


async def _delete(pool: Pool, table: str, key: str, old: str, age: timedelta) -> int:
    batch = f"array({old} LIMIT $2 FOR UPDATE SKIP LOCKED)"
    query = f"DELETE FROM {table} WHERE {key} = ANY({batch}) RETURNING true"
    return len(await pool.fetch(query, age, _BATCH))


async def _prune_turns(pool: Pool, age: timedelta) -> int:
    async with transaction(pool) as db:
        rows = await db.fetch(
            f"""
            UPDATE turns SET pruned = true WHERE id = ANY(array(
                SELECT id FROM turns t
                WHERE status = 'closed' AND NOT pruned AND created < now() - $1::interval
                -- It may have waited long for the owner, and have ended only lately.
                AND NOT EXISTS (
                    SELECT FROM messages WHERE turn = t.id AND created > now() - $1::interval)
                -- A task's latest rounds wait until later ones have taken their place.
                AND NOT EXISTS (
                    SELECT FROM rounds r JOIN tasks ON tasks.id = r.task
                    WHERE r.turn = t.id AND repeat IS NOT NULL AND r.number > runs - {_ROUNDS_KEPT})
                ORDER BY created LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
            RETURNING id
            """,
            age,
            _BATCH,
        )
        if turns := [row["id"] for row in rows]:
            await _drop_idle_rounds(db, turns)
            await _thin_events(db, turns)
    return len(turns)


async def _drop_idle_rounds(db: Connection, turns: list[UUID]) -> None:
    """A watch may look every few minutes for years. A look that led to nothing goes whole."""
    await db.execute(
        """
        DELETE FROM turns t WHERE id = ANY($1) AND first_try IS NULL
        AND EXISTS (SELECT FROM rounds WHERE turn = t.id AND outcome = 'unchanged')
        AND NOT EXISTS (SELECT FROM actions WHERE turn = t.id AND effect <> 'read')
        AND NOT EXISTS (SELECT FROM files WHERE turn = t.id)
        AND NOT EXISTS (SELECT FROM delegations WHERE callers @> ARRAY[t.id])
        AND NOT EXISTS (SELECT FROM messages m JOIN grounds ON message = m.id WHERE turn = t.id)
        """,
        turns,
    )


async def _thin_events(db: Connection, turns: list[UUID]) -> None:
    """What is left still opens, spells out the reply and ends, under the numbers that it had."""
    await db.execute(
        """
        DELETE FROM events WHERE turn = ANY($1)
        AND name NOT IN ('session', 'sentence', 'screen', 'done', 'error')
        """,
        turns,
    )
    # Each step's sentences become one. They stay apart where they are counted: up to the last
    # that was heard, or from a typed yes or no onwards. Iriis's own words have no step.
    await db.execute(
        """
        WITH whole AS (
            SELECT turn, step, min(e.number) AS first,
                string_agg(data->>'text', '' ORDER BY e.number) AS text
            FROM events e JOIN turns t ON t.id = turn
            WHERE turn = ANY($1) AND name = 'sentence' AND step IS NOT NULL AND NOT interrupted
            AND NOT EXISTS (SELECT FROM turns WHERE answers = t.id)
            GROUP BY turn, step HAVING count(*) > 1
        ), joined AS (
            UPDATE events e SET data = data || jsonb_build_object('text', text)
            FROM whole WHERE e.turn = whole.turn AND number = first
        )
        DELETE FROM events e USING whole
        WHERE e.turn = whole.turn AND e.step = whole.step AND name = 'sentence' AND number > first
        """,
        turns,
    )
