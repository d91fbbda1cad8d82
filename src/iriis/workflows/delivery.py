"""Takes one notice to the owner, by every channel at once."""

import asyncio
from uuid import UUID

from temporalio import workflow

from iriis.activities.delivery import Deliveries, SendRef
from iriis.workflows.sleeper import Sleeper
from iriis.workflows.steps import run, run_local

# A day of tries makes thousands of events, which a worker that takes over would have to replay.
_LONGEST_HISTORY = 1_000


@workflow.defn(name="delivery")
class DeliveryWorkflow(Sleeper):
    """Each send has a loop of its own, so one that stalls holds up no other.

    Only that loop touches it, so a ring is never taken back before it has gone out.
    """

    @workflow.run
    async def run(self, delivery: UUID) -> None:
        loops: dict[int, asyncio.Task[None]] = {}
        while True:
            wakes = self._wakes
            sends = await run_local(Deliveries.plan_delivery, delivery, "plan")
            for send in sends:
                if send.id not in loops or loops[send.id].done():
                    loops[send.id] = asyncio.create_task(self._keep_trying(send))
            if not sends and self._wakes == wakes:
                return
            await self._until_done(list(loops.values()), since=wakes)
            if _is_long():
                self.wake()
                await asyncio.gather(*loops.values())
                workflow.continue_as_new(delivery)

    async def _until_done(self, loops: list[asyncio.Task[None]], *, since: int) -> None:
        await workflow.wait_condition(
            lambda: self._wakes != since or all(loop.done() for loop in loops)
        )
        for loop in loops:
            if loop.done():
                loop.result()

    async def _keep_trying(self, send: SendRef) -> None:
        while True:
            wakes = self._wakes
            seconds = await run(Deliveries.send, send.id, send.channel)
            if _is_long():
                self.wake()
                return
            # After a wake it may have been withdrawn, while `run` still saw this loop at work.
            if seconds is None and self._wakes == wakes:
                return
            if seconds and seconds > 0:
                await self._sleep(seconds, f"before {send.channel} is tried again", since=wakes)


def _is_long() -> bool:
    return workflow.info().get_current_history_length() > _LONGEST_HISTORY
