"""What every activity needs: a heartbeat, and failures that give nothing away."""

import asyncio
import logging
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from iriis.core.errors import ConflictError
from iriis.core.tasks import alongside
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.errors import log_unexpected

log = logging.getLogger(__name__)

# These pass with time. Anything else is a fault of ours, and a few tries are enough to know.
_PASSING = (*CONNECTION_ERRORS, RPCError, ConflictError)
_TRIES_OF_A_FAULT = 3


class ActivityInterceptor(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Inbound(next)


class _Inbound(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        info = activity.info()
        try:
            if info.is_local:
                return await super().execute_activity(input)
            async with alongside(_heartbeat()):
                return await super().execute_activity(input)
        except _PASSING as error:
            failure = ApplicationError("waiting to retry", type=type(error).__name__)
        except Exception as error:
            # A message can quote the owner, so history gets only an id for the error list.
            failure = ApplicationError(
                log_unexpected(log, f"The {info.activity_type} step", error),
                type=type(error).__name__,
                non_retryable=info.attempt >= _TRIES_OF_A_FAULT,
            )
        raise failure  # Outside the handlers, or the original would travel along as its context.


async def _heartbeat() -> None:
    while True:
        await asyncio.sleep(0.5)
        activity.heartbeat()
