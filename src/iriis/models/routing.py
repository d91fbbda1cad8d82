"""One request's way through the models, until one answers or all have failed."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from uuid import UUID

from iriis.core.errors import IriisError
from iriis.core.messages import Budget, Prompt
from iriis.models.adapter import Answer, Model, Usage
from iriis.models.attempt import Attempt, Deadlines
from iriis.models.events import Finished, ModelEvent, NoModelError, Started, Text, Waiting
from iriis.models.failures import Failure, Kind
from iriis.models.health import HealthBook, by_latency
from iriis.models.hosted import HostedModels
from iriis.models.limits import Limits, count_images
from iriis.models.local import Local
from iriis.store.models import ModelCall, ModelHealth

# The longest that a person is kept waiting for a model to come back.
_PATIENCE_SECONDS = 35.0
# With no other model left, a passing fault is retried after each of these pauses.
_RETRY_PAUSES = (0.5, 2.0)
_PASSING = {Kind.SERVER, Kind.CONNECTION, Kind.BROKEN, Kind.BUSY, Kind.GARBLED}
_RATE_LIMIT_WAITS = 3
_LOCAL_DEADLINES = Deadlines(first_token=None, next_token=600)


@dataclass(frozen=True)
class Job:
    build: Callable[[Budget], Prompt]
    purpose: str
    turn: UUID | None = None
    background: bool = False
    # For what is worthless unless it is quick.
    hosted_only: bool = False


class Routing:
    def __init__(
        self,
        job: Job,
        hosted: HostedModels,
        local: Local | None,
        book: HealthBook,
        first_token_seconds: float,
    ) -> None:
        # Why each model that was tried, or passed over for good, gave no answer.
        self.reasons: dict[str, str] = {}
        self._job = job
        self._hosted = hosted
        self._local = local
        self._book = book
        self._first_token_seconds = first_token_seconds
        self._health: dict[str, ModelHealth] = {}
        self._read_at = 0.0
        self._failures: Counter[Model] = Counter()
        # When each model that deserves another try may have it.
        self._due: dict[Model, float] = {}

    async def run(self, only: Model | None = None) -> AsyncGenerator[ModelEvent, None]:
        self._health, self._read_at = await self._book.read(), time.monotonic()
        async with aclosing(_just(only) if only else self._candidates()) as candidates:
            async for candidate in candidates:
                if isinstance(candidate, Waiting):
                    yield candidate
                    continue
                async with aclosing(self._ask(candidate)) as events:
                    async for event in events:
                        yield event
                        if isinstance(event, Finished):
                            return
        raise NoModelError(self._report())

    async def _candidates(self) -> AsyncGenerator[Model | Waiting, None]:
        """Models in the order to try them. It is resumed only when the last one has failed."""
        for model in self._fit():
            yield model
        await self._hosted.discover(patience=1 if self._local_ready else None)
        for model in self._fit():
            yield model
        async for step in self._second_chances(desperate=not self._local_ready):
            yield step
        if self._local:
            async with aclosing(self._local_turns(self._local)) as steps:
                async for step in steps:
                    yield step
            async for step in self._second_chances(desperate=True):
                yield step

    @property
    def _local_ready(self) -> bool:
        return self._local is not None and self._local.ready

    def _state(self, model: Model) -> ModelHealth:
        return self._health.get(model.label) or ModelHealth(model.label)

    def _untried(self) -> Iterator[Model]:
        ordered = by_latency(self._hosted.models, self._health)
        return (model for model in ordered if model.label not in self.reasons)

    def _fit(self) -> Iterator[Model]:
        for model in self._untried():
            state = self._state(model)
            if not state.retired and self._read_at + state.rest_seconds <= time.monotonic():
                yield model

    async def _second_chances(self, *, desperate: bool) -> AsyncGenerator[Model | Waiting, None]:
        """For a waiting person: resting models, and retries. `desperate` admits long rests too."""
        if self._job.background:
            return
        now = time.monotonic()
        give_up = now + _PATIENCE_SECONDS
        for model in sorted(self._untried(), key=lambda model: self._state(model).retired):
            state = self._state(model)
            ends = self._read_at + state.rest_seconds
            soon = ends <= give_up and not state.retired
            if soon or desperate:
                # A rate limit's end is known. Any other rest is a guess, which a try can settle.
                self._due[model] = ends if soon and state.failure == Kind.RATE else now
        while self._due:
            model = min(self._due, key=self._due.__getitem__)
            due = self._due.pop(model)
            if due > give_up:
                continue
            pause = due - time.monotonic()
            if pause > 0.75:
                yield Waiting(f"Waiting {math.ceil(pause)} s for {model.label} to take requests")
            await asyncio.sleep(due - time.monotonic())
            yield model

    async def _local_turns(self, local: Local) -> AsyncGenerator[Model | Waiting, None]:
        self._due.clear()
        while True:
            if self._job.background:
                await local.until_free()
            try:
                async with aclosing(local.arrival()) as steps:
                    async for step in steps:
                        yield step
            except IriisError as error:
                self.reasons["local"] = str(error)
                return
            if not self._due:
                return
            await asyncio.sleep(min(self._due.popitem()[1] - time.monotonic(), _PATIENCE_SECONDS))

    async def _ask(self, model: Model) -> AsyncGenerator[ModelEvent, None]:
        """Ask one model, again at once with a smaller prompt for as long as that is its trouble."""
        limits = stored = Limits.of(model, self._state(model))
        too_large: Failure | None = None
        while True:
            yield Started(model.label)
            prompt = self._job.build(limits.budget)
            if objection := limits.objection(prompt):
                await self._failed(model, too_large or objection)
                return
            attempt = self._attempt(limits, prompt)
            outcome: Answer | Failure | None = None
            try:
                async with aclosing(attempt.run()) as items:
                    async for item in items:
                        if isinstance(item, Text | Waiting):
                            yield item
                        else:
                            outcome = item
            finally:
                refused = isinstance(outcome, Failure) and attempt.first_token_seconds is None
                if not isinstance(outcome, Answer) and not refused:
                    self._book.spent(self._call(model, attempt.estimate(), estimated=True))
            if isinstance(outcome, Answer):
                if limits != stored:
                    await self._book.learned(limits)
                usage = outcome.usage or attempt.estimate(outcome.message)
                call = self._call(model, usage, estimated=not outcome.usage)
                await self._book.answered(model, call, attempt.first_token_seconds or 0)
                yield Finished(outcome.message, outcome.cut_off)
                return
            assert outcome
            lowered = limits.lowered(prompt, outcome)
            # A guess at a token limit is kept only once it has worked: the cause may lie elsewhere.
            if lowered and (outcome.kind is Kind.IMAGES or outcome.limit == lowered.tokens):
                await self._book.learned(stored := lowered)
            # Told how many images it takes, the prompt may be made with fewer. A guess is not.
            if not lowered or (outcome.kind is Kind.IMAGES and not outcome.limit):
                await self._failed(model, outcome)
                return
            limits, too_large = lowered, outcome

    def _attempt(self, limits: Limits, prompt: Prompt) -> Attempt:
        model, output = limits.model, limits.output_tokens(prompt)
        if model.local and (local := self._local):
            companion = local.until_claimed if self._job.background else local.keep_claimed
            return Attempt(model, prompt, output, _LOCAL_DEADLINES, companion)
        # Several images take longer to read, and Gemini is silent while it writes a whole call.
        usual, long = self._first_token_seconds, self._first_token_seconds * 10 / 3
        deadlines = Deadlines(long if count_images(prompt) > 1 else usual, next_token=long)
        return Attempt(model, prompt, output, deadlines)

    def _call(self, model: Model, usage: Usage, *, estimated: bool) -> ModelCall:
        job = self._job
        counts = usage.input_tokens, usage.output_tokens
        return ModelCall(model.label, job.purpose, job.turn, *counts, estimated)

    async def _failed(self, model: Model, failure: Failure) -> None:
        reason = self.reasons[model.label] = failure.explain(model.endpoint)
        if failure.kind in (Kind.KEY, Kind.ADDRESS):  # Its siblings would fare the same.
            for other in self._hosted.models:
                if other.endpoint is model.endpoint:
                    self.reasons[other.label] = reason
                    self._due.pop(other, None)
        if (pause := self._pause_before_retry(model, failure)) is not None:
            self._due[model] = time.monotonic() + pause
        await self._book.failed(model, failure)

    def _pause_before_retry(self, model: Model, failure: Failure) -> float | None:
        if failure.kind is Kind.YIELDED:
            return 0
        earlier = self._failures[model]
        self._failures[model] += 1
        if failure.kind is Kind.RATE and earlier < _RATE_LIMIT_WAITS:
            return failure.wait
        pauses = _RETRY_PAUSES[:1] if self._local_ready else _RETRY_PAUSES
        if failure.kind in _PASSING and earlier < len(pauses):
            return max(pauses[earlier], failure.wait or 0)
        return None

    def _report(self) -> str:
        resting = {m.label: self._state(m).error or "It is resting." for m in self._untried()}
        by_reason: dict[str, list[str]] = {}
        for label, reason in (self.reasons | resting | self._hosted.faults).items():
            by_reason.setdefault(reason, []).append(label)
        lines = [f"- {', '.join(labels)}: {reason}" for reason, labels in by_reason.items()]
        return "\n".join(["No model could answer.", *lines]) if lines else NO_MODELS


NO_MODELS = "No model is set up. Set a provider's key, such as GEMINI_API_KEY, or IRIIS_MODELS."


async def _just(model: Model) -> AsyncGenerator[Model | Waiting, None]:
    yield model
