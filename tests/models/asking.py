"""Short ways to put a prompt to a router and look at what comes back."""

import asyncio
import inspect

import pytest

from iriis.core.messages import Prompt, ToolResult, ToolSpec, UserMessage
from iriis.models.events import NoModelError, Started, Text
from iriis.store import models as store
from tests.standins.model import Reply

HI = UserMessage("hi")
ADD = ToolSpec("add", "Adds.", {"type": "object", "properties": {"a": {"type": "integer"}}})


class Heard(list):
    @property
    def models(self):
        return [event.model for event in self if isinstance(event, Started)]

    @property
    def text(self):
        return "".join(event.text for event in self if isinstance(event, Text))

    @property
    def message(self):
        return self[-1].message


def stream(router, *messages, tools=(), build=None, purpose="chat", **options):
    prompt = Prompt("Be brief.", messages or (HI,), tuple(tools))
    return router.stream(build or (lambda budget: prompt), purpose=purpose, **options)


async def ask(router, *messages, **options):
    return Heard([event async for event in stream(router, *messages, **options)])


async def complaint(router, *messages, **options):
    with pytest.raises(NoModelError) as raised:
        await ask(router, *messages, **options)
    return str(raised.value)


def results(message):
    return [ToolResult(call.id, call.name, "3") for call in message.calls]


def error(status, message="It failed.", headers=None, **fields):
    body = {"error": {"message": message, **fields}}
    return Reply(status=status, headers=headers or {}, body=body)


async def health(db, model):
    rows = {row.model: row for row in await store.health(db)}
    return rows.get(model) or store.ModelHealth(model)


async def until(condition):
    async with asyncio.timeout(30):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.01)
