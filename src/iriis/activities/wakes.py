"""Iriis's own wakes. Each is one model call, and one transaction for whatever comes of it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import UUID, uuid4

from temporalio import activity

from iriis.activities.day_sources import read_sources
from iriis.activities.learning import begin_night
from iriis.activities.notices import tell
from iriis.activities.services import Services
from iriis.agent.guard import prose
from iriis.agent.results import wrap
from iriis.away.bounds import Standing, standing_of
from iriis.away.decision import Decision, Plan, bounded
from iriis.away.situation import Situation, situation_of
from iriis.core.background import Task
from iriis.core.calls import Call
from iriis.core.errors import ConflictError
from iriis.core.mind import Draft, Source
from iriis.core.secrets import redact
from iriis.core.text import shorten
from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.core.wakes import SESSIONS, ProjectKind, Wake
from iriis.core.workflows import Kind
from iriis.memory.answers import MalformedError, read_answer
from iriis.memory.material import learn_if_fit
from iriis.models.events import NoModelError
from iriis.models.failures import LASTING
from iriis.store import calls, mind, models, owner, projects, sources, tasks, turns, wakes
from iriis.store.database import Connection, transaction

# A look costs no model call, and notices that the owner is back, or has changed a setting.
_LONGEST_SLEEP = timedelta(minutes=30)
_WHILE_THE_OWNER_WAITS = 5
_BETWEEN_CONSOLIDATIONS = timedelta(hours=20)
_MOST_OWN: dict[ProjectKind, int] = {"project": 5, "hobby": 3}
_HALTED = "I have stopped thinking on my own, and will go on once a model works again."


class Wakes:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db

    @activity.defn
    async def wake_if_due(self, installation: UUID) -> float | None:
        """Gives the seconds until it should look again, or None while it is switched off."""
        standing = await standing_of(self._db, self._services.settings)
        if not standing.bounds.on:
            return None
        if standing.rests_at(standing.now):
            last = await owner.last_night(self._db)
            if standing.now - last > _BETWEEN_CONSOLIDATIONS:
                await begin_night(self._services, last)
        if standing.bounds.halted:
            if await self._no_model_can_work():
                return _LONGEST_SLEEP.total_seconds()
            await wakes.set_halted(self._db, None)
        if (wait := standing.next_wake.astimezone(UTC) - standing.now) > timedelta(0):
            return min(wait, _LONGEST_SLEEP).total_seconds()
        if await turns.owner_is_waiting(self._db):
            return _WHILE_THE_OWNER_WAITS
        await self._think(standing)
        return 0

    async def _think(self, standing: Standing) -> None:
        services = self._services
        outside = await read_sources(services)
        situation = await situation_of(self._db, services.recall, standing, outside)
        has_plan = any(each.action == "plan" for each in standing.today)
        build = partial(situation.prompt, "wake" if has_plan else "plan")
        try:
            answer = prose(await services.router.complete(build, purpose="wake"))
            if has_plan:
                await self._decide(situation, read_answer(answer, Decision))
            else:
                await self._plan(situation, read_answer(answer, Plan))
        except MalformedError as error:
            why = f"The model's answer was dropped, since {error}."
            wake = Wake(standing.now, "", "none" if has_plan else "plan", withheld=why)
            async with transaction(self._db) as db:
                await _record(db, situation, wake if has_plan else replace(wake, minutes=0))
        except NoModelError as error:
            is_lasting = await self._no_model_can_work()
            async with transaction(self._db) as db:
                if is_lasting and await wakes.set_halted(db, str(error)):
                    await tell(db, DEFAULT_CONVERSATION, "message", "Iriis", f"{_HALTED} {error}")
                await _record(db, situation, Wake(standing.now, "", "none", withheld=str(error)))

    async def _plan(self, situation: Situation, plan: Plan) -> None:
        lines = "\n".join(shorten(" ".join(each.split()), 200) for each in plan.plan[:5])
        thought = shorten(redact(plan.thought or ""), 1000)
        wake = Wake(situation.standing.now, thought, "plan", redact(lines), minutes=0)
        own = [each for each in situation.projects if each.source == "autonomy"]
        new: dict[ProjectKind, Sequence[str]] = {"project": plan.projects, "hobby": plan.hobbies}
        async with transaction(self._db) as db:
            if not await _record(db, situation, wake):
                return
            for project in own:
                if project.id in plan.finished:
                    await projects.set_active(db, project.id, False)
            for kind, titles in new.items():
                if titles and sum(each.kind == kind for each in own) < _MOST_OWN[kind]:
                    title = shorten(redact(" ".join(titles[0].split())), 120)
                    await projects.add(db, kind, title, "autonomy")

    async def _decide(self, situation: Situation, decision: Decision) -> None:
        # The owner may have switched it off, or spoken, while the model thought.
        standing = await standing_of(self._db, self._services.settings)
        situation = replace(situation, standing=replace(standing, last=situation.standing.last))
        own = [each for each in situation.finished if each.source == "autonomy"]
        done = [call for task in own for call in await tasks.calls_of_run(self._db, task)]
        wake = bounded(decision, situation, done)
        if not standing.bounds.on or standing.rests_at(standing.now):
            wake = replace(wake, withheld="It was switched off, or its rest hours had begun.")
        kind: Kind | None = None
        if not wake.withheld and wake.action not in ("none", "message"):
            wake, kind = replace(wake, made=uuid4()), "task" if wake.action in SESSIONS else "call"
        async with transaction(self._db) as db:
            if not wake.withheld:
                await _act(db, situation, wake)
            if not await _record(db, situation, wake):
                raise ConflictError("Another attempt made this wake, or its grounds were deleted.")
            await _note(db, situation, decision)
        if kind and wake.made:
            self._services.workflows.wake_soon(kind, wake.made)

    async def _no_model_can_work(self) -> bool:
        """Waiting will not mend a wrong key or an empty account."""
        health = await models.health(self._db)
        return bool(health) and all(each.retired or each.failure in LASTING for each in health)


async def _record(db: Connection, situation: Situation, wake: Wake) -> bool:
    await mind.lock(db)
    said, last = [each.id for each in situation.said], situation.standing.last
    items = [each.id for each in situation.items if each.kind != "mood"]
    if not await sources.all_stand(db, said, items):
        return False
    return await wakes.add(db, wake, last.id if last else 0, said, items)


async def _act(db: Connection, situation: Situation, wake: Wake) -> None:
    id, zone, now = wake.made, str(situation.standing.zone), datetime.now(UTC)
    if wake.action in ("message", "emergency"):
        title = "Iriis: emergency" if wake.action == "emergency" else "Iriis"
        await tell(db, DEFAULT_CONVERSATION, "message", title, wake.detail)
    if id and wake.action in SESSIONS:
        project = next((each for each in situation.projects if each.id == wake.project), None)
        title = project.title if project else shorten(" ".join(wake.detail.split()), 80)
        notes = (
            f"\n\nYour last notes:\n{wrap(shorten(project.notes, 2000))}"
            if project and project.notes
            else ""
        )
        goal = f"{wake.detail}\nReport in notes for yourself, which the owner may read.{notes}"
        await tasks.add(
            db, Task(id, title, goal, "autonomy", DEFAULT_CONVERSATION, None, zone, False, now, now)
        )
    elif id:
        opening = wake.detail if wake.action == "call" else None
        await calls.add(
            db,
            Call(
                id,
                "call",
                id,
                now,
                wake.detail,
                opening,
                None,
                zone,
                "autonomy",
                DEFAULT_CONVERSATION,
            ),
        )


async def _note(db: Connection, situation: Situation, decision: Decision) -> None:
    settled = [each.id for each in situation.loops if each.id in decision.close_loops]
    await mind.set_aside(db, settled, "retired")
    # One word, since the mood is in every prompt, and a wake has read outside text.
    if (mood := decision.mood) and mood.feeling.isalpha():
        valence = min(1, max(-1, mood.valence or 0))
        source = Source("reflection", str(uuid4()), situation.standing.now)
        await learn_if_fit(db, Draft("mood", shorten(mood.feeling, 20), valence=valence), source)
