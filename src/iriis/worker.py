"""Builds the services once, and runs the workflows and activities with them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from temporalio.service import RPCError
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker

from iriis.activities.interceptor import ActivityInterceptor
from iriis.activities.model_step import ModelSteps
from iriis.activities.services import Services
from iriis.activities.summary import Summaries
from iriis.activities.tool_call import ToolCalls
from iriis.activities.turn_order import TurnOrder
from iriis.agent.context import greeting
from iriis.api.backend import Backend
from iriis.core.tasks import alongside
from iriis.embedded.ollama import Ollama
from iriis.models.events import NoModelError
from iriis.models.router import Router
from iriis.servers import builtin_servers
from iriis.store import conversations, turns, workers
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.errors import log_unexpected
from iriis.tools.routing import ToolRouter
from iriis.tools.routing_index import ToolIndex
from iriis.tools.toolbox import Toolbox, open_toolbox
from iriis.workflows.summary import SummaryWorkflow
from iriis.workflows.turn import TurnWorkflow

log = logging.getLogger(__name__)

WORKFLOWS = (TurnWorkflow, SummaryWorkflow)


@asynccontextmanager
async def run_worker(backend: Backend, local: Ollama | None) -> AsyncIterator[None]:
    settings, db = backend.settings, backend.db
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        router = await enter(Router(settings, db, local))
        routing = ToolRouter(await enter(ToolIndex(backend.embedder)))
        builtins = builtin_servers(settings, db, routing, lambda: toolbox.servers)
        toolbox: Toolbox = await enter(open_toolbox(db, settings, builtins))
        await enter(alongside(routing.watch(lambda: toolbox.servers)))
        services = Services(
            settings, db, backend.listener, backend.workflows, router, toolbox, routing
        )
        await enter(_temporal_worker(services))
        await enter(alongside(_every(settings.sweep_seconds, lambda: _sweep(services))))
        await enter(_present(services))
        if local and settings.model_choices == (settings.local_choice,):
            await enter(alongside(_warm_up(services)))
        yield


def _temporal_worker(services: Services) -> Worker:
    order = TurnOrder(services)
    return Worker(
        services.workflows.client,
        task_queue=services.workflows.task_queue,
        workflows=WORKFLOWS,
        activities=[
            order.take_place,
            order.finish_turn,
            order.abandon_turn,
            ModelSteps(services).ask_model,
            ToolCalls(services).run_tool,
            Summaries(services).extend_summary,
        ],
        interceptors=[ActivityInterceptor()],
        # The sandbox would import the workflows anew for each turn. Replay tests stand in.
        workflow_runner=UnsandboxedWorkflowRunner(),
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
        max_heartbeat_throttle_interval=timedelta(seconds=1),
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(4),
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(2),
        graceful_shutdown_timeout=timedelta(seconds=2),
    )


async def _sweep(services: Services) -> None:
    """Give each open row its workflow, in case a crash or a lost Temporal file left it without."""
    for turn, queued in (await turns.open_turns(services.db)).items():
        # Only one in line can have missed a signal; the others would just grow their histories.
        await (services.workflows.wake if queued else services.workflows.start)("turn", turn)
    for conversation in await conversations.awaiting_summary(services.db):
        await services.workflows.start("summary", conversation)


async def _warm_up(services: Services) -> None:
    """On a CPU, reading the instructions and tools is most of a first turn. Do it beforehand."""
    now = datetime.now(services.settings.timezone)
    with suppress(NoModelError):
        tools = await services.routing.choose(services.toolbox.servers, "")
        build = partial(greeting, tools, now)
        await services.router.complete(build, purpose="warm-up")


@asynccontextmanager
async def _present(services: Services) -> AsyncIterator[None]:
    """Keep this worker's row fresh, which is how /healthz knows that a turn could run."""
    worker, router = uuid4(), services.router

    def obstacle() -> str | None:
        starting = "The tool servers are starting." if services.toolbox.starting else None
        return router.not_ready_reason or starting

    async def beat() -> None:
        await workers.beat(services.db, worker, obstacle())

    async def keep_beating() -> None:
        while obstacle():
            with suppress(*CONNECTION_ERRORS):
                await beat()
            await asyncio.sleep(0.1)
        await _every(workers.BEAT_SECONDS, beat)

    await beat()
    try:
        async with alongside(keep_beating()):
            yield
    finally:
        with suppress(*CONNECTION_ERRORS):
            await workers.leave(services.db, worker)


async def _every(seconds: float, job: Callable[[], Awaitable[None]]) -> None:
    while True:
        pause = seconds
        try:
            await job()
        except (*CONNECTION_ERRORS, RPCError):
            pause = min(seconds, 1)
        except Exception as error:
            log_unexpected(log, "A worker's upkeep", error)
        await asyncio.sleep(pause)
