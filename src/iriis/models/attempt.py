"""One request to one model, under its deadlines."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import aclosing
from dataclasses import dataclass, replace

from iriis.core.errors import describe
from iriis.core.messages import AssistantMessage, Prompt, ToolSpec, message_tokens
from iriis.core.text import clean, shorten
from iriis.models import history, schemas
from iriis.models.adapter import Answer, Model, Request, Usage
from iriis.models.events import Text, Waiting
from iriis.models.failures import Failure, Kind

log = logging.getLogger(__name__)

_MAX_TOOLS = 128
_THINKING_NOTE_SECONDS = 2.0
_TOOL_INDEX = re.compile(r"function_?declarations\[(\d+)\]|tools[\[.](\d+)\]?\.function\b", re.I)

# Runs beside the request, and ends it by returning.
Companion = Callable[[], Coroutine[None, None, None]]


@dataclass(frozen=True)
class Deadlines:
    first_token: float | None
    next_token: float


class Attempt:
    """The network is read in a task of its own.

    So deadlines never fire in the consumer's code, and cancelling that task closes the
    connection however many generators an SDK has wrapped around it.
    """

    def __init__(
        self,
        model: Model,
        prompt: Prompt,
        output_tokens: int,
        deadlines: Deadlines,
        companion: Companion | None = None,
    ) -> None:
        self.first_token_seconds: float | None = None
        self._model = model
        self._prompt = prompt
        self._output_tokens = output_tokens
        self._deadlines = deadlines
        self._companion = companion
        self._queue: asyncio.Queue[Text | Waiting | Answer | Failure] = asyncio.Queue()
        self._text = ""
        self._half_character = ""

    def estimate(self, message: AssistantMessage | None = None) -> Usage:
        return Usage(self._prompt.tokens, message_tokens(message or AssistantMessage(self._text)))

    async def run(self) -> AsyncGenerator[Text | Waiting | Answer | Failure, None]:
        """Ends with an answer or a failure."""
        tasks = [asyncio.create_task(self._read())]
        if self._companion:
            tasks.append(asyncio.create_task(self._accompany(self._companion)))
        if self._model.local:
            tasks.append(asyncio.create_task(self._note_thinking()))
        try:
            while isinstance(item := await self._queue.get(), Text | Waiting):
                yield item
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        yield item

    async def _accompany(self, companion: Companion) -> None:
        await companion()
        self._queue.put_nowait(Failure(Kind.YIELDED))

    async def _note_thinking(self) -> None:
        await asyncio.sleep(_THINKING_NOTE_SECONDS)
        if not self._text:
            self._queue.put_nowait(Waiting("The local model is thinking"))

    async def _read(self) -> None:
        outcome: Answer | Failure
        try:
            outcome = await self._negotiate()
        except Failure as failure:
            outcome = failure
        except TimeoutError:
            begun = self.first_token_seconds is not None
            seconds = self._deadlines.next_token if begun else self._deadlines.first_token
            outcome = Failure(Kind.TIMEOUT, f"silent for {seconds or 0:g} s")
        except Exception as error:  # A server can send anything, and another model may do better.
            outcome = Failure(Kind.BROKEN, describe(error))
        self._queue.put_nowait(outcome)

    async def _negotiate(self) -> Answer:
        """Send the request, giving up whatever optional part of it the server refuses."""
        model = self._model
        concessions = set(model.concessions)
        usable = schemas.adapt(self._prompt.tools, model.endpoint.quirks.dialect)
        while True:
            tools = tuple(t for t in usable if _without(t) not in concessions)[:_MAX_TOOLS]
            prompt = history.prepare(replace(self._prompt, tools=tools))
            request = Request(
                model.name, model.label, prompt, self._output_tokens, frozenset(concessions)
            )
            try:
                answer = await self._send(request)
                break
            except Failure as failure:
                if failure.kind is not Kind.REFUSED or self.first_token_seconds is not None:
                    raise
                if tool := _blamed_tool(tools, failure.detail):
                    concessions.add(_without(tool))
                elif concession := model.adapter.concession(request, failure.detail):
                    concessions.add(concession)
                else:
                    raise
        # Only what led to an answer is remembered.
        for tool in usable:
            if _without(tool) in concessions and _without(tool) not in model.concessions:
                log.warning(
                    "The tool %s is not offered to %s, which refuses its schema.",
                    shorten(tool.name, 80),
                    model.label,
                )
        model.concessions |= concessions
        names = {history.wire_name(tool.name): tool.name for tool in tools}
        calls = tuple(replace(c, name=names.get(c.name, c.name)) for c in answer.message.calls)
        return replace(answer, message=replace(answer.message, calls=calls))

    async def _send(self, request: Request) -> Answer:
        started = time.monotonic()
        loop = asyncio.get_running_loop()
        # Read timeouts would not do: keep-alive comments arrive while the model hangs.
        async with (
            aclosing(self._model.adapter.stream(request)) as items,
            asyncio.timeout(self._deadlines.first_token) as deadline,
        ):
            async for item in items:
                if self.first_token_seconds is None:
                    self.first_token_seconds = time.monotonic() - started
                if isinstance(item, Answer):
                    self._emit("", last=True)
                    return item
                deadline.reschedule(loop.time() + self._deadlines.next_token)
                self._emit(item)
        raise Failure(Kind.BROKEN)

    def _emit(self, piece: str, *, last: bool = False) -> None:
        text, self._half_character = self._half_character + piece, ""
        if not last and "\ud800" <= text[-1:] <= "\udbff":
            text, self._half_character = text[:-1], text[-1]
        if text := clean(text):
            self._text += text
            self._queue.put_nowait(Text(text))


def _without(tool: ToolSpec) -> str:
    return f"without the tool {tool.name}"


def _blamed_tool(tools: tuple[ToolSpec, ...], refusal: str) -> ToolSpec | None:
    if found := _TOOL_INDEX.search(refusal):
        index = int(found[1] or found[2])
        return tools[index] if index < len(tools) else None
    if "schema" not in refusal.lower():
        return None
    quoted = re.findall(r"""(?:function|tool) ['"`]?([\w-]+)""", refusal, re.I)
    return next((tool for tool in tools if history.wire_name(tool.name) in quoted), None)
