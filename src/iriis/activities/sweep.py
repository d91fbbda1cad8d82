"""Gives each open row its workflow, in case a crash or a lost Temporal file left it without."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from iriis.activities import calls as call_life
from iriis.activities import tasks as task_life
from iriis.activities import visits
from iriis.activities.services import Services
from iriis.core.settings import Settings
from iriis.core.workflows import Kind, Workflows
from iriis.store import (
    calls,
    camera_jobs,
    cameras,
    conversations,
    experts,
    jobs,
    looks,
    manuals,
    owner,
    pruning,
    studies,
    tasks,
    turns,
    wakes,
)
from iriis.store.database import Pool


async def sweep(services: Services) -> None:
    db, workflows = services.db, services.workflows
    await follow_zone(db, workflows, services.settings)
    # One that is further off can wait for a later sweep, so thousands of them cost nothing.
    soon = timedelta(seconds=3 * services.settings.sweep_seconds)
    for call in await calls.upcoming(db, None, soon):
        await _ensure(workflows, call.kind, call.id, call.at <= datetime.now(UTC))
    for turn, queued in (await turns.open_turns(db)).items():
        await _ensure(workflows, "turn", turn, queued)
    for task, due in (await tasks.needing_a_look(db, soon)).items():
        await _ensure(workflows, "task", task, due)
    await sweep_jobs(db, workflows, soon)
    for look in await looks.all_open(db):
        await workflows.start("look", look)
    for work in await experts.unjudged(db):
        await workflows.start("judgement", work)
    await cameras.prune(db)
    for conversation in await conversations.awaiting_summary(db):
        await workflows.start("summary", conversation)
    for manual in await manuals.unread(db):
        await workflows.start("manual", manual)
    for kind, job in await camera_jobs.running(db):
        await workflows.start(kind, job)
    if (any_due := await studies.any_due(db)) is not None:
        await _ensure(workflows, "learning", workflows.installation, any_due)
    await workflows.start("nightly", workflows.installation)
    if (await wakes.bounds(db, services.settings)).on:
        await workflows.start("wake", workflows.installation)
    await visits.erase_old(db, workflows)
    await pruning.prune(db, timedelta(days=services.settings.log_days))


async def sweep_jobs(db: Pool, workflows: Workflows, soon: timedelta) -> None:
    for job, due in (await jobs.needing_a_look(db, soon)).items():
        await _ensure(workflows, "flow", job, due)


async def follow_zone(db: Pool, workflows: Workflows, settings: Settings) -> None:
    """Move whatever repeats to the owner's time zone, if that has changed."""
    zone = await owner.timezone(db, settings)
    await call_life.follow_zone(db, workflows, zone)
    await task_life.follow_zone(db, workflows, zone)


async def _ensure(workflows: Workflows, kind: Kind, row: UUID, due: bool) -> None:
    """Only one that is due can have missed a signal. The others would just grow their histories."""
    await (workflows.wake if due else workflows.start)(kind, row)
