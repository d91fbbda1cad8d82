"""What all workers know about the models, and the order that follows from it."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import asyncpg

from iriis.core.errors import describe
from iriis.models.adapter import Model
from iriis.models.failures import Failure, Kind
from iriis.models.limits import Limits
from iriis.store import models as store
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.models import TIMED_OUT_SECONDS, ModelCall, ModelHealth

log = logging.getLogger(__name__)

DATABASE_ERRORS = (*CONNECTION_ERRORS, asyncpg.PostgresError)


def by_latency(models: Sequence[Model], health: Mapping[str, ModelHealth]) -> list[Model]:
    """Fastest first. An unmeasured model stays behind the healthy ones configured before it."""
    ranks: dict[Model, float] = {}
    slowest = 0.0
    for model in models:
        seconds = _latency(health.get(model.label))
        if seconds is not None and seconds < TIMED_OUT_SECONDS:
            slowest = max(slowest, seconds)
        ranks[model] = slowest if seconds is None else seconds
    return sorted(models, key=ranks.__getitem__)


def _latency(health: ModelHealth | None) -> float | None:
    if not health or not health.measured_at:
        return None
    # A model that is passed over is never measured again, so its figure has to lapse.
    lasts = timedelta(hours=1 if health.first_token_seconds == TIMED_OUT_SECONDS else 24)
    return health.first_token_seconds if datetime.now(UTC) - health.measured_at < lasts else None


class HealthBook:
    """Reads and writes the rows. Trouble with the database never costs the owner an answer."""

    def __init__(self, db: Pool, sources: Sequence[str]) -> None:
        self._db = db
        self._sources = sources
        self._writes: set[asyncio.Task[None]] = set()

    async def read(self) -> dict[str, ModelHealth]:
        with suppress(*DATABASE_ERRORS):
            return {row.model: row for row in await store.health(self._db, self._sources)}
        return {}

    async def forget_other_sources(self) -> None:
        await self._write(store.forget_other_sources(self._db, self._sources))

    async def answered(self, model: Model, call: ModelCall, seconds: float) -> None:
        await self._write(store.record_answer(self._db, call, model.endpoint.source, seconds))

    def spent(self, call: ModelCall) -> None:
        """Count a call that gave no answer, without holding up a failover or an interruption."""
        task = asyncio.create_task(self._write(store.record_call(self._db, call)))
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)

    async def failed(self, model: Model, failure: Failure) -> None:
        if failure.rest_seconds is None:
            return
        error = failure.explain(model.endpoint)
        log.warning("%s: %s", model.label, error)
        await self._write(
            store.record_failure(
                self._db,
                model.label,
                model.endpoint.source,
                failure=failure.kind.value,
                error=error,
                rest_seconds=failure.rest_seconds,
                retired=failure.kind is Kind.MISSING,
                timed_out=failure.kind is Kind.TIMEOUT,
            )
        )

    async def learned(self, limits: Limits) -> None:
        model = limits.model
        await self._write(
            store.record_limits(
                self._db,
                model.label,
                model.endpoint.source,
                # What the model declares may change with its next start, so it is not stored.
                tokens=None if limits.tokens == model.token_limit else limits.tokens,
                images=None if limits.images == model.image_limit else limits.images,
            )
        )

    async def close(self) -> None:
        if self._writes:
            await asyncio.wait(self._writes, timeout=2)

    async def _write(self, query: Coroutine[None, None, None]) -> None:
        try:
            await query
        except DATABASE_ERRORS as error:
            log.info("Model statistics were not saved: %s", describe(error))
