"""Runs the queue of studies. Each is one model call, and one transaction for what it teaches."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from temporalio import activity

from iriis.activities.services import Services
from iriis.agent.guard import prose
from iriis.agent.history import LAST_LINES
from iriis.core.recurrence import next_daily
from iriis.core.turns import TurnState
from iriis.memory import consolidation, journal, persona, playbook, reflection
from iriis.memory.answers import MalformedError
from iriis.memory.episode import is_trivial
from iriis.memory.material import Material
from iriis.models.events import NoModelError
from iriis.store import conversations, owner, sittings, studies
from iriis.store.database import CONNECTION_ERRORS, Connection, transaction
from iriis.store.errors import log_unexpected
from iriis.store.sittings import Sitting
from iriis.store.studies import Study, StudyKind

log = logging.getLogger(__name__)

# How long the owner must have been quiet, and how long a study waits for that at most. A local
# model forgets the conversation that it has read as soon as it is asked anything else.
_BESIDE_HOSTED = timedelta(seconds=2), timedelta(minutes=1)
_BESIDE_LOCAL = timedelta(seconds=60), timedelta(hours=1)
_MINUTES_BETWEEN_TRIES = (0.25, 1, 5, 15, 60, 180, 360, 720)
# So that a zone that was changed while Iriis was down is soon followed.
_LONGEST_SLEEP = timedelta(hours=1)


@dataclass(frozen=True)
class Due:
    study: int
    kind: StudyKind
    seconds: float


async def queue_studies(db: Connection, services: Services, state: TurnState) -> None:
    """In the transaction that closes a turn, so that each is studied exactly once."""
    turn, chosen = state.turn, await owner.in_force(db, services.settings)
    if chosen.journal:
        await sittings.begin(db, turn.conversation, turn.created, services.settings.sitting_pause)
    if not chosen.learning:
        return
    if not is_trivial(state):
        await studies.add(db, "reflection", turn.id)
    if len(state.actions) >= playbook.CALLS_WORTH_DISTILLING:
        await studies.add(db, "distillation", turn.id)
    if turn.number == 1 and not await persona.exists(db):
        await studies.add(db, "persona", services.workflows.installation)


async def begin_night(services: Services, last: datetime) -> None:
    installation = services.workflows.installation
    async with transaction(services.db) as db:
        # After a day on which nothing happened, it would only reword the night before.
        is_due = await owner.begin_night(db, last) and await studies.any_news(db, last)
        if is_due and (await owner.in_force(db, services.settings)).learning:
            await studies.add(db, "consolidation", installation)
            await studies.add(db, "persona", installation)
    services.workflows.wake_soon("learning", installation)


class Learning:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db

    @activity.defn
    async def next_study(self, installation: UUID) -> Due | None:
        settings = self._services.router.settings
        quiet, patience = _BESIDE_LOCAL if settings.only_local else _BESIDE_HOSTED
        if settings.quiet_seconds:
            quiet = timedelta(seconds=settings.quiet_seconds)
        found = await studies.first(self._db, quiet, max(quiet, patience))
        return Due(found[0].id, found[0].kind, found[1]) if found else None

    @activity.defn
    async def study(self, id: int) -> None:
        if (study := await studies.find(self._db, id)) is None:
            return
        try:
            await self._study(study)
        except CONNECTION_ERRORS:
            raise
        except MalformedError as error:
            log.warning("The model's %s was dropped, since %s.", study.kind, error)
            await studies.finish(self._db, study)
        except Exception as error:  # One study must never hold up the rest for good.
            if not isinstance(error, NoModelError):
                log_unexpected(log, f"A {study.kind}", error)
            await self._put_off(study, alone=not isinstance(error, NoModelError))

    @activity.defn
    async def keep_night(self, installation: UUID) -> float:
        """Nights that were missed count as one, which is made up for at once."""
        settings, last = self._services.settings, await owner.last_night(self._db)
        chosen = await owner.in_force(self._db, settings)
        wait = next_daily(settings.night, last, chosen.timezone) - datetime.now(UTC)
        if wait > timedelta(0):
            return min(wait, _LONGEST_SLEEP).total_seconds()
        await begin_night(self._services, last)
        return 0

    async def _study(self, study: Study) -> None:
        material = await self._gather(study)
        if isinstance(material, datetime):
            await studies.move(self._db, study, material)
        elif material is None:
            await studies.finish(self._db, study)
        else:
            answer = await self._services.router.complete(material.prompt, purpose=study.kind)
            await studies.resume(self._db)
            async with transaction(self._db) as db:
                # If some of it was deleted meanwhile, the study stays, and is done without that.
                if await material.stands(db) and await studies.finish(db, study):
                    await material.apply(db, prose(answer))

    async def _gather(self, study: Study) -> Material | datetime | None:
        """A time means that it is too early, and None that there is nothing to do."""
        db, recall, settings = self._db, self._services.recall, self._services.settings
        chosen = await owner.in_force(db, settings)
        now = datetime.now(chosen.timezone)
        match study.kind:
            case "digest":
                closed = await journal.close(
                    db, study.subject, settings.sitting_pause, keep=chosen.journal
                )
                if not isinstance(closed, Sitting):
                    return closed
                await self._fold(closed)
                return await journal.gather(db, closed)
            case _ if not chosen.learning:
                return None
            case "reflection":
                return await reflection.gather(db, recall, study.subject, now)
            case "distillation":
                return await playbook.gather(db, recall, study.subject)
            case "consolidation":
                return await consolidation.gather(db, study.id, now)
            case "persona":
                return await persona.gather(db, study.id, now)

    async def _fold(self, sitting: Sitting) -> None:
        """The next sitting gets only its last lines, so the summary takes the rest now."""
        assert sitting.ended
        history = await conversations.history(self._db, sitting.conversation)
        over = [each for each in history.exchanges if each.placed and each.placed <= sitting.ended]
        if left_out := over[:-LAST_LINES]:
            through = left_out[-1].last_message
            await conversations.set_summary_due(self._db, sitting.conversation, through)
            self._services.workflows.wake_soon("summary", sitting.conversation)

    async def _put_off(self, study: Study, *, alone: bool) -> None:
        if study.tries < len(_MINUTES_BETWEEN_TRIES):
            wait = timedelta(minutes=_MINUTES_BETWEEN_TRIES[study.tries])
            await studies.put_off(self._db, study, wait, alone=alone)
        else:
            log.warning("A %s was given up, after a day of trying.", study.kind)
            await studies.finish(self._db, study)
