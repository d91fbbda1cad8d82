"""One look through a camera: its picture, a model's verdict, and all that follows from that."""

import asyncio
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import UUID

from temporalio import activity

from iriis.activities import manuals
from iriis.activities.look_ending import end_look
from iriis.activities.services import Services
from iriis.agent.guard import prose
from iriis.agent.rights import knows_owner
from iriis.core.camera import Look, Verdict
from iriis.core.mind import Item
from iriis.core.tasks import unless
from iriis.looking.context import Scene, prompt_for
from iriis.looking.honesty import without_claims
from iriis.looking.verdicts import cross_checked, read_verdict
from iriis.memory.selection import select
from iriis.models.events import Finished, NoModelError
from iriis.store import cameras, looks, turns

_PICTURE_SECONDS = 8
# After downtime, a remark on what the camera saw would come too late.
_FRESH = timedelta(seconds=20)
_IN_MIND = timedelta(minutes=30)
_NO_PICTURE = "The camera is not sending pictures, so I could not look."
_FAULT = "Something went wrong. `iriis errors` has more."


class Looks:
    def __init__(self, services: Services) -> None:
        self._services, self._db = services, services.db

    @activity.defn
    async def look(self, id: UUID) -> None:
        """It changes nothing until its one transaction, so it is safe to repeat."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PICTURE_SECONDS):
                await looks.once_past(self._db, self._services.listener, id, "waiting")
        look = await looks.find(self._db, id)
        if not (look and look.is_open):
            if look and look.turn:  # An earlier attempt may have died before it could.
                await self._services.workflows.wake("turn", look.turn)
            return
        if not look.picture:
            await end_look(self._services, look, Verdict(_NO_PICTURE, "unsure"))
            return
        scene = await self._scene(look)
        verdict, problem = None, ""
        try:
            if not look.is_background or datetime.now(UTC) - look.created < _FRESH:
                verdict = await unless(self._unwanted(look), self._verdict(scene))
        except NoModelError as error:
            problem = str(error)
        await end_look(self._services, look, verdict, problem, scene.state)

    @activity.defn
    async def abandon_look(self, id: UUID) -> None:
        """If looking keeps failing, or its turn would wait for ever."""
        if look := await looks.find(self._db, id):
            await end_look(self._services, look, None, _FAULT)

    async def _scene(self, look: Look) -> Scene:
        db, state = self._db, await cameras.state(self._db, look.camera)
        step = state.run.current if state.run else None
        subject = " ".join(
            filter(None, (look.question, step.instruction if step else "", state.goal))
        )
        (items, matched), excerpts, earlier = await asyncio.gather(
            self._remembered(look, subject),
            manuals.excerpts(db, subject),
            looks.spoken(db, look.camera, ("question", "coach", "notice"), _IN_MIND),
        )
        known = [each for each in items if each.kind in ("preference", "fact", "person")]
        is_profile = {
            each.id: each.kind == "preference" or each.id not in matched for each in known
        }
        profile = [each.text for each in known if is_profile[each.id]]
        facts = [each.text for each in known if not is_profile[each.id]]
        return Scene(look, state, profile, facts, excerpts, earlier)

    async def _remembered(self, look: Look, subject: str) -> tuple[list[Item], list[int]]:
        line = await looks.experts_of(self._db, look.id)
        if not knows_owner(self._services.library.current(), line):
            return [], []
        return await select(self._db, self._services.recall, subject)

    async def _verdict(self, scene: Scene) -> Verdict:
        look, text = scene.look, ""
        stream = self._services.router.stream(
            partial(prompt_for, scene),
            purpose="look",
            turn=look.turn,
            background=look.is_background,
            hosted_only=look.is_background,
        )
        async with aclosing(stream):
            async for event in stream:
                if isinstance(event, Finished):
                    text = event.message.text
        # The guard would take a JSON object for a call, and is needed only against reasoning.
        text = prose(text) if "think" in text[:20] or "{" not in text else text
        request = look.percept.text if look.kind == "notice" and look.percept else look.question
        verdict = read_verdict(text, takes_prose=not look.is_background)
        verdict = without_claims(verdict, request, look.percept)
        return cross_checked(
            verdict, look.percept.dial if look.percept else None, scene.state.instrument
        )

    async def _unwanted(self, look: Look) -> None:
        """Returns once it has been dropped or deleted, or its turn is interrupted."""
        db, listener = self._db, self._services.listener
        over = looks.once_past(db, listener, look.id, "ready")
        await (unless(turns.interruption(db, listener, look.turn), over) if look.turn else over)
