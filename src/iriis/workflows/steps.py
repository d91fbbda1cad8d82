"""How workflows run their activities."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy

Arg = TypeVar("Arg")
Result = TypeVar("Result")
Method = Callable[[Any, Arg], Awaitable[Result]]

_LONGEST = timedelta(hours=6)
# Without end, since every activity is safe to repeat. The interceptor stops hopeless ones.
_RETRY = RetryPolicy(
    initial_interval=timedelta(milliseconds=100), maximum_interval=timedelta(seconds=2)
)


async def run(method: Method[Arg, Result], arg: Arg, summary: str) -> Result:
    """An activity takes as long as it needs; a missed heartbeat shows that its worker is gone."""
    return await workflow.execute_activity_method(
        method,
        arg,
        summary=summary,
        start_to_close_timeout=_LONGEST,
        heartbeat_timeout=timedelta(seconds=3),
        retry_policy=_RETRY,
    )


async def run_local(method: Method[Arg, Result], arg: Arg, summary: str) -> Result:
    """Saves a trip to the server, but may run twice: only for reads and idempotent row changes."""
    return await workflow.execute_local_activity_method(
        method,
        arg,
        summary=summary,
        start_to_close_timeout=_LONGEST,
        retry_policy=_RETRY,
    )
