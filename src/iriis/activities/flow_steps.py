"""Takes each kind of step. A finished step's result is the answer that every replay gets."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import uuid4

from pydantic import JsonValue

from iriis.activities import delegation
from iriis.activities.flow_attempt import Attempt, call_of
from iriis.activities.flow_endings import effect_result
from iriis.activities.model_attempt import UNKNOWN_TOOL
from iriis.activities.notices import tell
from iriis.activities.roles import read_by_tool
from iriis.agent.results import wrap
from iriis.core.actions import action_id
from iriis.core.errors import IriisError
from iriis.core.handles import without_handles
from iriis.core.jobs import JobStep
from iriis.core.messages import JsonObject
from iriis.core.text import shorten
from iriis.experts.delegating import delegate
from iriis.experts.sources import read_source
from iriis.flows.journal import DoubtError, in_words
from iriis.flows.process import FlowProcess, Request
from iriis.store import delegations, experts, jobs, messages, owner
from iriis.store.database import Connection

_STEP_SECONDS = 600
_SHORTEST_PAUSE = timedelta(seconds=0.5)
# Someone other than the owner may have written what these give.
_FROM_OUTSIDE = ("step", "read", "expert", "effect")
_NO_ORDERS = "A flow hands you this, to deal with as your instructions say."


class Waiting(Exception):
    def __init__(self, until: datetime | None = None) -> None:
        self.until = until


class Steps:
    def __init__(self, attempt: Attempt, flow: FlowProcess) -> None:
        self._attempt = attempt
        self._flow = flow
        self._services = attempt.services
        self._db = attempt.services.db
        self._job = attempt.job
        self._outside = attempt.job.outside

    async def answer(self, step: JobStep, request: Request) -> JsonObject:
        """Raises `Waiting` if there is none yet."""
        if step.status not in ("done", "failed"):
            self._attempt.check_size()
            step = await {
                "step": self._step,
                "now": self._now,
                "read": self._read,
                "tell": self._tell,
                "sleep": self._sleep,
                "signal": self._signal,
                "approval": self._approval,
                "expert": self._expert,
                "effect": self._effect,
            }[step.kind](step, request)
        self._outside |= step.kind in _FROM_OUTSIDE
        match step.status, step.kind, step.result:
            case "failed", _, dict(failure):
                return failure
            case _, "effect", {"text": text}:
                return {"value": text}
        return {"value": step.result}

    async def _done(self, step: JobStep, result: JsonValue = None) -> JobStep:
        return await self._attempt.save(step.ended_as("done", result))

    async def _failed(self, step: JobStep, why: str, *, timeout: bool = False) -> JobStep:
        words = in_words(step)
        error = f"{words[0].upper()}{words[1:]} {shorten(why, 1_500)}"
        failure: JsonObject = {"error": error, "timeout": timeout}
        return await self._attempt.save(step.ended_as("failed", failure))

    async def _run(self, step: JobStep, *arguments: JsonValue) -> Request:
        """Have the flow run its function, which may look at sources meanwhile."""
        self._flow.send({"run": list(arguments)})
        where, since = f"in {in_words(step)}", time.monotonic()
        while (request := await self._flow.receive(_STEP_SECONDS, where, since)).kind == "look":
            try:
                self._flow.send({"value": await self._source(request.name)})
            except IriisError as error:
                self._flow.send({"error": str(error)})
        return request

    async def _step(self, step: JobStep, request: Request) -> JobStep:
        outcome = await self._run(await self._attempt.save(step))
        if outcome.kind == "result":
            return await self._done(step, outcome.value)
        return await self._failed(step, f"failed. {outcome.text}")

    async def _now(self, step: JobStep, request: Request) -> JobStep:
        zone = await owner.timezone(self._db, self._services.settings)
        return await self._done(step, datetime.now(zone).isoformat())

    async def _read(self, step: JobStep, request: Request) -> JobStep:
        try:
            text = await self._source(step.name)
        except IriisError as error:
            return await self._failed(step, f"failed. {error}")
        return await self._done(step, text)

    async def _source(self, name: str) -> str:
        grants = self._services.library.current().grants_of(self._job.caller.experts)
        granted = {each.name: each for each in grants.sources}
        if name not in granted:
            others = ", ".join(granted) or "none"
            raise IriisError(f"The job is granted no source “{name}”. It has: {others}.")
        by_tool = partial(read_by_tool, self._services, action_id(uuid4(), 0, 0))
        return await read_source(granted[name], self._services.settings, by_tool)

    async def _tell(self, step: JobStep, request: Request) -> JobStep:
        job, title = self._job, f"Flow “{self._job.flow}”"
        async with self._attempt.writing() as db:
            text = f"{request.text}\n\n({title}.)"
            work = [job.id] if self._outside else []
            await tell(db, job.conversation, "message", title, text, work=work)
            return await self._attempt.save(step.ended_as("done", request.text), db)

    async def _timed(self, step: JobStep, request: Request) -> JobStep:
        """Its time runs from when the flow first came to it."""
        if step.status == "waiting":
            return step
        due = request.at
        if request.seconds is not None:
            due = datetime.now(UTC) + timedelta(seconds=request.seconds)
        return await self._attempt.save(replace(step, status="waiting", due=due))

    async def _sleep(self, step: JobStep, request: Request) -> JobStep:
        step = await self._timed(step, request)
        if step.due and step.due > datetime.now(UTC):
            raise Waiting(step.due)
        return await self._done(step)

    async def _signal(self, step: JobStep, request: Request) -> JobStep:
        step = await self._timed(step, request)
        over = step.due and step.due <= datetime.now(UTC)
        async with self._attempt.writing() as db:
            if taken := await jobs.take_signal(db, step.job, step.name, step.due):
                payload, outside = taken
                if outside:
                    self._outside = True
                    await jobs.mark_outside(db, step.job)
                return await self._attempt.save(step.ended_as("done", payload), db)
        if not over:
            raise Waiting(step.due)
        return await self._failed(step, "timed out.", timeout=True)

    async def _delegated(
        self, step: JobStep, begin: Callable[[Connection], Awaitable[None]]
    ) -> None:
        """Returns once its work has ended. That is committed with the step, so it begins once."""
        if step.status == "running":
            async with self._attempt.writing() as db:
                await begin(db)
                await self._attempt.save(replace(step, status="waiting"), db)
                self._attempt.to_wake.append(step.id)
        if (work := await delegations.get(self._db, step.id)) and work.status == "open":
            raise Waiting

    async def _approval(self, step: JobStep, request: Request) -> JobStep:
        settings, caller = self._services.settings, self._job.caller
        question = f"The flow “{self._job.flow}” asks: {step.name}"
        await self._delegated(
            step, lambda db: delegation.ask_approval(db, settings, step.id, caller, question)
        )
        call = await call_of(self._db, step)
        if call and (call.status == "succeeded" or call.reason == "owner"):
            return await self._done(step, call.status == "succeeded")
        if call and call.reason == "expired":
            return await self._failed(step, "was not answered in time.", timeout=True)
        return await self._failed(step, f"got no answer. {call.result if call else ''}")

    async def _expert(self, step: JobStep, request: Request) -> JobStep:
        catalogue, caller = self._services.library.current(), self._job.caller
        start, computed, end = request.brief
        if self._outside and computed.strip():
            start = start if start or end else _NO_ORDERS
            brief = f"{without_handles(start).rstrip()}\n{wrap(computed)}\n{end}"
        else:
            brief = start + computed + end

        async def begin(db: Connection) -> None:
            # As a retry of work that was cut short, it repeats none of that work's writes.
            first_try = await delegations.unfinished_try(db, step.job, step.name)
            retrying = replace(caller, first_try=first_try)
            await delegate(db, catalogue, step.id, retrying, step.name, brief)

        try:
            await self._delegated(step, begin)
            work = await experts.find_work(self._db, step.id)
        except IriisError as error:
            return await self._failed(step, f"failed. {error}")
        if work.state != "done":
            how = "was stopped." if work.state == "stopped" else "failed."
            return await self._failed(step, f"{how} {work.result or ''}")
        return await self._done(step, await messages.reply_to(self._db, step.id))

    async def _effect(self, step: JobStep, request: Request) -> JobStep:
        toolbox, caller = self._services.toolbox, self._job.caller
        tool, arguments = request.tool, request.arguments
        await toolbox.find(tool)  # This may wait for its server, which no transaction should.
        await self._delegated(
            step, lambda db: delegation.make_call(db, toolbox, step.id, caller, tool, arguments)
        )
        call = await call_of(self._db, step)
        if call and call.tool == UNKNOWN_TOOL:
            why = f"There is no tool “{tool}”. Name it as SERVER__TOOL, and see `iriis tools`."
            return await self._failed(step, f"was not sent. {why}")
        if call and call.status in ("failed", "declined"):
            how = "failed" if call.started else "was not sent"
            return await self._failed(step, f"{how}. {call.result}")
        text = call.result if call and call.status == "succeeded" else None
        if request.seconds is not None:
            return await self._check(step, text, timedelta(seconds=request.seconds))
        if text is not None:
            return await self._done(step, effect_result(text, None))
        step = await self._attempt.save(step.ended_as("unconfirmed", None))
        raise DoubtError(f"The outcome of {in_words(step)} is unknown, and it has no check.", step)

    async def _check(self, step: JobStep, text: str | None, patience: timedelta) -> JobStep:
        """`text` is None if the call was cut off. Between two tries, the job only waits."""
        if step.status != "checking":
            due = datetime.now(UTC) + patience
            step = await self._attempt.save(replace(step, status="checking", due=due, ended=None))
        assert step.due
        is_last = step.due <= datetime.now(UTC)
        seen = await self._run(step, text or "")
        if seen.kind == "result" and seen.value:
            return await self._done(step, effect_result(text or "", "check"))
        if not is_last:
            now = datetime.now(UTC)
            raise Waiting(min(step.due, now + max(now - (step.due - patience), _SHORTEST_PAUSE)))
        step = await self._attempt.save(step.ended_as("unconfirmed", None))
        how = "was cut off" if text is None else "reported success"
        problem = f"The call of {in_words(step)} {how}, and its check has not seen the result."
        raise DoubtError(f"{problem} {seen.text}".strip(), step)
