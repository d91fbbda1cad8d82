"""Folds the exchanges that no longer fit into their conversation's summary."""

import logging
from uuid import UUID

from temporalio import activity

from iriis.activities.services import Services
from iriis.agent.guard import CallGuard
from iriis.core.messages import Budget, Prompt
from iriis.core.text import shorten
from iriis.memory.summary import SUMMARY_CHARACTERS, summary_prompt
from iriis.models.events import NoModelError
from iriis.store import conversations

log = logging.getLogger(__name__)


class Summaries:
    def __init__(self, services: Services) -> None:
        self._services = services

    @activity.defn
    async def extend_summary(self, conversation: UUID) -> bool:
        """Take in one batch. False when there is nothing more to do."""
        db = self._services.db
        due = await conversations.due_for_summary(db, conversation)
        through = 0

        def build(budget: Budget) -> Prompt:
            nonlocal through
            assert due
            prompt, through = summary_prompt(due, budget)
            return prompt

        summary = ""
        if due:
            try:
                summary = _prose(await self._services.router.complete(build, purpose="summary"))
            except NoModelError as error:
                log.warning("A conversation's summary is put off until its next turn. %s", error)
        if not summary:
            await conversations.set_summary_due(db, conversation, None)
            return False
        summary = shorten(summary, SUMMARY_CHARACTERS)
        await conversations.save_summary(db, conversation, summary, through)
        return True


def _prose(text: str) -> str:
    """Without reasoning or call markup."""
    guard = CallGuard(())
    return (guard.feed(text) + guard.finish()).strip()
