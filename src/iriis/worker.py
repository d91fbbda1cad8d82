"""Builds the services once, and runs the workflows and activities with them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from functools import partial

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
from iriis.activities.upkeep import every, follow_settings, present
from iriis.activities.wakes import Wakes
from iriis.api.backend import Backend
from iriis.channels.registry import open_channels
from iriis.core.progress import Report, ignore
from iriis.core.tasks import alongside
from iriis.core.tools import ServerState
from iriis.files.scratch import clear_scratch
from iriis.models.switch import ModelSwitch
from iriis.servers import builtin_servers
from iriis.servers.experts import Desk
from iriis.servers.schedule import Controls
from iriis.tools.routing import ToolRouter
from iriis.tools.routing_index import ToolIndex
from iriis.tools.server import Builtins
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


@asynccontextmanager
async def run_worker(backend: Backend, report: Report = ignore) -> AsyncIterator[None]:
    settings, db = backend.settings, backend.db
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        router = await enter(ModelSwitch(settings, db, report))
        routing = ToolRouter(await enter(ToolIndex(backend.embedder)))
        builtins = _builtins(backend, router, routing, lambda: toolbox.servers)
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
        for seconds, job in _upkeep(services):
            await enter(alongside(every(seconds, job)))
        if settings.telegram_token:
            from iriis.telegram.poller import keep_polling

            await enter(alongside(keep_polling(services, backend.hearing)))
        await enter(present(services))
        yield


def _builtins(
    backend: Backend,
    router: ModelSwitch,
    routing: ToolRouter,
    servers: Callable[[], Sequence[ServerState]],
) -> Builtins:
    """The servers cannot import the activities, so they are handed what they need of those."""
    settings, db, workflows = backend.settings, backend.db, backend.workflows
    return builtin_servers(
        settings,
        db,
        backend.recall,
        workflows,
        controls=Controls(
            partial(calls.cancel, db, workflows),
            partial(tasks.cancel, db, workflows),
            partial(tasks.steer, db, workflows),
        ),
        tools=routing,
        servers=servers,
        readings=backend.readings,
        ask=partial(router.complete, purpose="look", background=False),
        listener=backend.listener,
        desk=Desk(
            partial(delegation.ask_owner, db, settings), partial(delegation.steer, db, workflows)
        ),
        tell=notices.tell,
        current_settings=backend.live_settings.current,
    )


def _upkeep(services: Services) -> list[tuple[float, Callable[[], Awaitable[None]]]]:
    """Each job, with the seconds from its end, or its failure, to its next start."""
    settings, seldom = services.settings, services.settings.sweep_seconds
    return [
        (seldom, partial(sweep, services)),
        (seldom, services.toolbox.restate),
        (seldom, partial(asyncio.to_thread, clear_scratch, settings)),
        (seldom, partial(tidy_workspaces, services.db, settings)),
        (1, partial(follow_outbox, services)),
        (1, services.recall.indexer.run),
        (1, partial(follow_settings, services)),
    ]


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
