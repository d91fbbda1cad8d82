"""An owner who asks for each case through the API, and sends again whatever gets a 503."""

import asyncio
import time

import httpx2

from tests.away.support import within
from tests.harness import Event
from tests.soak.cases import CALLS, TASKS, TURNS

# No turn may take longer, whatever is down meanwhile.
_TURN_SECONDS = 240


async def ask(client, case):
    if case.kind in TURNS:
        async with asyncio.timeout(_TURN_SECONDS):
            await _chat(client, case)
        if case.events[-1].name == "error":
            await asyncio.sleep(2)  # Or a short outage would use up the cases.
        return
    case.conversation = f"away-{case.number // 100}"
    if case.kind in TASKS:
        body = {"title": case.name, "goal": case.text}
    else:
        body = {"reason": case.text, "when": within(5 + case.number % 5)}
    body["conversation"] = case.conversation
    # These take no id, so one that is refused is not sent again.
    if response := await _accepted(await client.http.post(route_of(case), json=body)):
        case.id = response.json()["id"]


def route_of(case):
    return f"/api/{case.kind}s" if case.kind in CALLS else "/api/tasks"


async def _chat(client, case):
    body = {"text": case.text, "conversation": case.conversation, "id": case.name}
    while not case.events:
        async with client.http.stream("POST", "/api/chat", json=body) as response:
            if not await _accepted(response):
                continue
            async for event in httpx2.EventSource(response):
                case.events.append(Event(int(event.id), event.event, event.json()))
                if event.event == "confirm":
                    await _answer(client, case, event.json())
    case.id = case.events[0].data["turn"]


async def _answer(client, case, question):
    if approve := case.kind != "decline" and "Warning" not in question["question"]:
        case.approvals.append(time.monotonic())
    path = f"/api/confirmations/{question['id']}"
    while not await _accepted(await client.http.post(path, json={"approve": approve})):
        pass


async def _accepted(response):
    if response.status_code == 503:
        await asyncio.sleep(0.5)
        return None
    assert response.status_code == 200, await response.aread()
    return response
