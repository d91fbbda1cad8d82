"""A second opinion on whether an expert's result met its brief, for the scorecard."""

from functools import partial
from uuid import UUID

from temporalio import activity

from iriis.activities.services import Services
from iriis.agent.guard import prose
from iriis.experts.judging import judge_prompt, read_verdict
from iriis.models.events import NoModelError
from iriis.store import experts, messages, turns


class Judge:
    def __init__(self, services: Services) -> None:
        self._services = services

    @activity.defn
    async def judge_work(self, id: UUID) -> None:
        db = self._services.db
        state = await turns.read(db, id)
        if state is None or id not in await experts.unjudged(db):
            return
        result = await messages.reply_to(db, id)
        purpose = "autonomy" if state.turn.behalf == "autonomy" else "judge"
        try:
            build = partial(judge_prompt, state, result)
            answer = prose(await self._services.router.complete(build, purpose=purpose))
        except NoModelError:
            answer = ""
        await experts.judge(db, id, read_verdict(answer), "model")
