"""The health of each model, and the tokens of each call."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import date, datetime, time, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from iriis.store.database import Db

# Stands for the latency of a model that did not answer in time.
TIMED_OUT_SECONDS = 30.0

_INSERT_CALL = """
    INSERT INTO model_calls (model, purpose, turn, input_tokens, output_tokens, estimated)
    VALUES ($1, $2, $3, $4, $5, $6)
"""


@dataclass(frozen=True)
class ModelHealth:
    model: str
    first_token_seconds: float | None = None
    measured_at: datetime | None = None
    # How much longer it rests.
    rest_seconds: float = 0
    retired: bool = False
    # The kind of its latest failure, and the words for the owner. An answer clears both.
    failure: str | None = None
    error: str | None = None
    token_limit: int | None = None
    image_limit: int | None = None


@dataclass(frozen=True)
class ModelCall:
    model: str
    purpose: str
    turn: UUID | None
    input_tokens: int
    output_tokens: int
    estimated: bool


@dataclass(frozen=True)
class DayUsage:
    day: date
    model: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int
    # Whether any of these counts is a guess.
    estimated: bool


async def health(db: Db, sources: Sequence[str] | None = None) -> list[ModelHealth]:
    rows = await db.fetch(
        """
        SELECT model, first_token_seconds, measured_at, retired, failure, error,
               greatest(extract(epoch FROM resting_until - now()), 0)::float8 AS rest_seconds,
               -- Limits lapse, since nothing else would reveal that a plan was upgraded.
               CASE WHEN limited_at > now() - interval '7 days' THEN token_limit END AS token_limit,
               CASE WHEN limited_at > now() - interval '7 days' THEN image_limit END AS image_limit
        FROM model_health WHERE $1::text[] IS NULL OR source = ANY($1) ORDER BY model
        """,
        sources,
    )
    return [ModelHealth(**row) for row in rows]


async def record_call(db: Db, call: ModelCall) -> None:
    await db.execute(_INSERT_CALL, *astuple(call))


async def record_answer(db: Db, call: ModelCall, source: str, first_token_seconds: float) -> None:
    """Count the call, average its latency in, and end any rest or retirement."""
    await db.execute(
        f"""
        WITH counted AS ({_INSERT_CALL}), measured AS (
            INSERT INTO model_health AS old (model, source, first_token_seconds, measured_at)
            VALUES ($1, $7, $8, now())
            ON CONFLICT (model, source) DO UPDATE SET
                first_token_seconds = CASE WHEN old.first_token_seconds <> $9
                    THEN 0.6 * old.first_token_seconds + 0.4 * $8 ELSE $8 END,
                measured_at = now(), resting_until = NULL, retired = false,
                failure = NULL, error = NULL
        )
        -- The owner is waiting, and statistics are not worth a wait for the disk.
        SELECT set_config('synchronous_commit', 'off', true)
        """,
        *astuple(call),
        source,
        first_token_seconds,
        TIMED_OUT_SECONDS,
    )


async def record_failure(
    db: Db,
    model: str,
    source: str,
    *,
    failure: str,
    error: str,
    rest_seconds: float,
    retired: bool,
    timed_out: bool,
) -> None:
    await db.execute(
        """
        INSERT INTO model_health AS old (
            model, source, failure, error, resting_until, retired, first_token_seconds, measured_at
        ) VALUES (
            $1, $2, $3, $4, now() + make_interval(secs => $5), $6,
            $7::float8, CASE WHEN $7 IS NOT NULL THEN now() END
        )
        ON CONFLICT (model, source) DO UPDATE SET
            failure = $3, error = $4, resting_until = excluded.resting_until, retired = $6,
            first_token_seconds = coalesce($7, old.first_token_seconds),
            measured_at = coalesce(excluded.measured_at, old.measured_at)
        """,
        model,
        source,
        failure,
        error,
        rest_seconds,
        retired,
        TIMED_OUT_SECONDS if timed_out else None,
    )


async def record_limits(
    db: Db, model: str, source: str, *, tokens: int | None, images: int | None
) -> None:
    await db.execute(
        """
        INSERT INTO model_health (model, source, token_limit, image_limit, limited_at)
        VALUES ($1, $2, $3, $4, now())
        ON CONFLICT (model, source) DO UPDATE
        SET token_limit = $3, image_limit = $4, limited_at = now()
        """,
        model,
        source,
        tokens,
        images,
    )


async def forget_other_sources(db: Db, sources: Sequence[str]) -> None:
    await db.execute("DELETE FROM model_health WHERE source <> ALL($1)", sources)


async def claim_local_model(db: Db, seconds: float) -> None:
    await db.execute(
        """
        INSERT INTO local_model_claim (until) VALUES (now() + make_interval(secs => $1))
        ON CONFLICT (single) DO UPDATE SET until = excluded.until
        """,
        seconds,
    )


async def local_model_claimed(db: Db) -> bool:
    return bool(await db.fetchval("SELECT until > now() FROM local_model_claim"))


async def usage_by_day(db: Db, zone: ZoneInfo, days: int) -> list[DayUsage]:
    """Totals by model and purpose for today and the days before it, newest first."""
    today = datetime.now(zone).date()
    # Midnights are worked out here because Postgres may not know the zone's name.
    dates = [today - timedelta(days=ago) for ago in reversed(range(days))]
    midnights = [datetime.combine(day, time(), zone) for day in dates]
    rows = await db.fetch(
        """
        SELECT ($2::date[])[width_bucket(at, $1::timestamptz[])] AS day, model, purpose,
               count(*) AS calls, sum(input_tokens) AS input_tokens,
               sum(output_tokens) AS output_tokens, bool_or(estimated) AS estimated
        FROM model_calls WHERE at >= ($1::timestamptz[])[1]
        GROUP BY 1, 2, 3 ORDER BY 1 DESC, 2, 3
        """,
        midnights,
        dates,
    )
    return [DayUsage(**row) for row in rows]
