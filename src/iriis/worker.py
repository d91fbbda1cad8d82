"""Builds the services once, and runs the workflows and activities with them."""

import asyncio
import logging
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from temporalio.service import RPCError
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker

from iriis.activities import calls, delegation, notices, tasks
from iriis.activities.camera_jobs import JobEndings
from iriis.activities.delivery import Deliveries
from iriis.activities.flow_runs import FlowRunner
from iriis.activities.interceptor import ActivityInterceptor
from iriis.activities.judgement import Judge
from iriis.activities.learning import Learning
from iriis.activities.looks import Looks
from iriis.activities.manuals import Manuals
from iriis.activities.model_step import ModelSteps
from iriis.activities.offers import tidy_workspaces
from iriis.activities.outbox import follow_outbox
from iriis.activities.reviews import Reviews
from iriis.activities.run_reports import RunReports
from iriis.activities.services import Services
from iriis.activities.summary import Summaries
from iriis.activities.sweep import sweep
from iriis.activities.tool_call import ToolCalls
from iriis.activities.turn_order import TurnOrder
from iriis.activities.wakes import Wakes
from iriis.agent.context import greeting
from iriis.api.backend import Backend
from iriis.channels.registry import open_channels
from iriis.core.errors import SettingsError
from iriis.core.mind import InMind
from iriis.core.progress import Report, ignore
from iriis.core.settings import Settings
from iriis.core.tasks import alongside
from iriis.core.watching import FileWatch, LiveSettings
from iriis.files.scratch import clear_scratch
from iriis.memory.selection import select
from iriis.models.events import NoModelError
from iriis.models.providers import lineup
from iriis.models.switch import ModelSwitch
from iriis.servers import builtin_servers, workspace
from iriis.servers.experts import Desk
from iriis.servers.schedule import Controls
from iriis.store import owner, workers
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.errors import log_unexpected
from iriis.tools.routing import ToolRouter
from iriis.tools.routing_index import ToolIndex
from iriis.tools.toolbox import Toolbox, open_toolbox
from iriis.workflows.call import CallWorkflow, ReminderWorkflow
from iriis.workflows.camera_jobs import ReportWorkflow, ReviewWorkflow
from iriis.workflows.delivery import DeliveryWorkflow
from iriis.workflows.flow import FlowWorkflow
from iriis.workflows.judgement import JudgementWorkflow
from iriis.workflows.learning import LearningWorkflow, NightlyWorkflow
from iriis.workflows.look import LookWorkflow
from iriis.workflows.manual import ManualWorkflow
from iriis.workflows.summary import SummaryWorkflow
from iriis.workflows.task import TaskWorkflow
from iriis.workflows.turn import TurnWorkflow
from iriis.workflows.wake import WakeWorkflow

log = logging.getLogger(__name__)

WORKFLOWS = (
    TurnWorkflow,
    SummaryWorkflow,
    LearningWorkflow,
    NightlyWorkflow,
    DeliveryWorkflow,
    CallWorkflow,
    ReminderWorkflow,
    ManualWorkflow,
    ReviewWorkflow,
    ReportWorkflow,
    TaskWorkflow,
    FlowWorkflow,
    WakeWorkflow,
    LookWorkflow,
    JudgementWorkflow,
)

_LOOK_EVERY_SECONDS = 0.1


@asynccontextmanager
async def run_worker(backend: Backend, report: Report = ignore) -> AsyncIterator[None]:
    settings, db = backend.settings, backend.db
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        router = await enter(ModelSwitch(settings, db, report))
        routing = ToolRouter(await enter(ToolIndex(backend.embedder)))
        controls = Controls(
            partial(calls.cancel, db, backend.workflows),
            partial(tasks.cancel, db, backend.workflows),
            partial(tasks.steer, db, backend.workflows),
        )
        builtins = builtin_servers(
            settings,
            db,
            backend.recall,
            backend.workflows,
            controls,
            routing,
            lambda: toolbox.servers,
            backend.readings,
            partial(router.complete, purpose="look", background=False),
            backend.listener,
            desk=Desk(
                partial(delegation.ask_owner, db, settings),
                partial(delegation.steer, db, backend.workflows),
            ),
        )
        builtins["workspace"] = workspace.build(backend.live_settings.current, db, notices.tell)
        toolbox: Toolbox = await enter(open_toolbox(db, settings, builtins, backend.listener))
        await enter(alongside(routing.watch(lambda: toolbox.servers)))
        services = Services(
            settings,
            db,
            backend.listener,
            backend.workflows,
            router,
            toolbox,
            routing,
            backend.recall,
            await enter(open_channels(settings, db, backend.listener)),
        )
        await enter(_temporal_worker(services, backend))
        await enter(alongside(_every(settings.sweep_seconds, partial(sweep, services))))
        await enter(alongside(_every(settings.sweep_seconds, toolbox.restate)))
        tidy = partial(asyncio.to_thread, clear_scratch, settings)
        await enter(alongside(_every(settings.sweep_seconds, tidy)))
        await enter(
            alongside(_every(settings.sweep_seconds, partial(tidy_workspaces, db, settings)))
        )
        await enter(alongside(_every(1, partial(follow_outbox, services))))
        await enter(alongside(_every(1, backend.recall.indexer.run)))
        if settings.telegram_token:
            from iriis.telegram.poller import keep_polling

            await enter(alongside(keep_polling(services, backend.hearing)))
        await enter(_present(services))
        await enter(alongside(_every(1, partial(_follow_settings, services))))
        yield


def _temporal_worker(services: Services, backend: Backend) -> Worker:
    order, learning = TurnOrder(services), Learning(services)
    sending, looking = Deliveries(services), Looks(services)
    manuals = Manuals(services.db, backend.readings)
    return Worker(
        services.workflows.client,
        task_queue=services.workflows.task_queue,
        workflows=WORKFLOWS,
        activities=[
            order.take_place,
            order.finish_turn,
            order.abandon_turn,
            ModelSteps(services, backend.readings).ask_model,
            ToolCalls(services).run_tool,
            Summaries(services).extend_summary,
            learning.next_study,
            learning.study,
            learning.keep_night,
            sending.plan_delivery,
            sending.send,
            manuals.index_manual,
            manuals.abandon_manual,
            Reviews(services, backend.readings).review_video,
            RunReports(services).report_run,
            JobEndings(services.db).abandon_job,
            calls.CallClock(services).advance_call,
            tasks.TaskRunner(services).advance_task,
            FlowRunner(services).advance_flow,
            Wakes(services).wake_if_due,
            looking.look,
            looking.abandon_look,
            Judge(services).judge_work,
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


async def _follow_settings(services: Services) -> None:
    """Keep the models in step with `.env`, whether the app or the owner changed it."""
    router, watch = services.router, FileWatch([services.settings.env_file])
    live = LiveSettings(router.settings)

    def read() -> Settings:
        try:
            return live.read()
        except SettingsError as error:
            log.warning("The models stay as they were. %s", error)
            return live.last_good

    wanted = read()  # It may have changed while we started.
    while True:
        async with alongside(_warm_up(services)):
            while lineup(wanted) == router.lineup:
                await asyncio.sleep(_LOOK_EVERY_SECONDS)
                await router.tidy()
                if watch.changed():
                    wanted = read()
        await router.use(wanted)


async def _warm_up(services: Services) -> None:
    """On a CPU, reading the instructions and tools is most of a first turn. Do it beforehand."""
    if not services.router.settings.only_local:
        return
    with suppress(NoModelError, *CONNECTION_ERRORS):
        now = datetime.now(await owner.timezone(services.db, services.settings))
        tools = await services.routing.choose(services.toolbox.servers, "")
        items, _ = await select(services.db, services.recall, "")
        build = partial(greeting, tools, InMind(tuple(items)), now)
        await services.router.complete(build, purpose="warm-up")


@asynccontextmanager
async def _present(services: Services) -> AsyncIterator[None]:
    """Keep this worker's row fresh, which is how the API knows that a turn could run."""
    worker, host, router = uuid4(), socket.gethostname(), services.router
    written: workers.WorkerState | None = None
    due = 0.0

    async def beat() -> None:
        nonlocal written, due
        starting = "The tool servers are starting." if services.toolbox.starting else None
        obstacle = router.not_ready_reason or starting
        state = workers.WorkerState(obstacle, router.lineup, router.local_state, host)
        if state != written or time.monotonic() >= due:
            await workers.beat(services.db, worker, state)
            written, due = state, time.monotonic() + workers.BEAT_SECONDS

    await beat()
    try:
        async with alongside(_every(_LOOK_EVERY_SECONDS, beat)):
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
