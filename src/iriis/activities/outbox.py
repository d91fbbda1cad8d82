"""Whoever adds a delivery only commits it. This gives it its workflow, and is its sweep."""

import time
from uuid import UUID

from iriis.activities.services import Services
from iriis.core.tasks import wait_at_most
from iriis.store import deliveries


async def follow_outbox(services: Services) -> None:
    """One step at a time and news first, so that no backlog stands before a ring."""
    db, workflows = services.db, services.workflows
    told: set[tuple[UUID, bool]] = set()
    news: list[tuple[UUID, bool]] = []
    to_sweep: dict[UUID, bool] = {}
    next_sweep = 0.0
    with services.listener.watch(deliveries.TOPIC) as changed:
        changed.set()
        while True:
            if changed.is_set():
                changed.clear()
                waiting = await deliveries.waiting(db)
                told &= set(waiting)
                news = [each for each in waiting if each not in told]
            if news:
                told.add(news[-1])
                await workflows.wake("delivery", news.pop()[0])
            elif to_sweep:
                delivery, due = to_sweep.popitem()
                await (workflows.wake if due else workflows.start)("delivery", delivery)
            elif time.monotonic() >= next_sweep:
                to_sweep = await deliveries.unfinished(db)
                next_sweep = time.monotonic() + services.settings.sweep_seconds
            else:
                await wait_at_most(changed, next_sweep - time.monotonic())
                changed.set()
