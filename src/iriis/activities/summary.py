"""Folds the exchanges that no longer fit into their conversation's summary."""

import logging
from uuid import UUID

from temporalio import activity

from iriis.activities.services import Services
from iriis.agent.guard import prose as prose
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
        fold = await conversations.next_fold(db, conversation)
        if fold is None:
            return False
        through = 0

        def build(budget: Budget) -> Prompt:
            nonlocal through
            prompt, through = summary_prompt(fold.due, budget)
            return prompt

        summary = ""
        if fold.due.exchanges:
            try:
                summary = prose(await self._services.router.complete(build, purpose="summary"))
            except NoModelError as error:
                log.warning("A conversation's summary is put off until its next turn. %s", error)
        if not summary:
            return not await conversations.put_off_summary(db, conversation, fold.fence)
        summary = shorten(summary, SUMMARY_CHARACTERS)
        await conversations.save_summary(db, conversation, summary, through, fold.fence)
        return True
