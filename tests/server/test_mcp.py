import asyncio
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.harness import KEY
from tests.standins.openai import Reply


@asynccontextmanager
async def connected(iriis, **options):
    transport = streamable_http_client(f"{iriis.url}/mcp", http_client=iriis.http)
    async with Client(transport, **options) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_its_tools_say_whether_they_only_read(iriis, mode):
    async with connected(iriis, mode=mode) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert "items" in await call(client, "list_calls")
    reading = {name for name, each in hints.items() if each.read_only_hint}
    assert reading == {"search_memory", "list_tasks", "get_task", "list_calls"}
    harsh = {name for name, each in hints.items() if each.destructive_hint}
    assert harsh == {"ask", "start_task", "cancel_task", "cancel_call"}


async def test_it_needs_a_key_but_no_session_and_no_particular_host(iriis):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers = {"Accept": "application/json, text/event-stream", "Host": "iriis.example"}
    async with httpx2.AsyncClient(base_url=iriis.url, headers=headers) as http:
        assert (await http.post("/mcp", json=body)).status_code == 401
        answer = await http.post("/mcp", json=body, headers={"Authorization": f"Bearer {KEY}"})
    assert answer.status_code == 200 and "search_memory" in answer.text
    assert "mcp-session-id" not in answer.headers


@pytest.mark.parametrize("place", [{}, {"conversation": "files"}])
async def test_asking_again_with_the_same_id_acts_once(iriis, model, mail, place):
    model.script(Reply(calls=[("mail__save_file", {"path": "a.txt"})]), "I saved the file.")
    async with connected(iriis) as client:
        first, again = [
            await call(client, "ask", text="Save the file a.txt", id=f"once {place}", **place)
            for _ in range(2)
        ]
        other = await client.call_tool("ask", {"text": "Save b.txt", "id": f"once {place}"} | place)
    assert other.is_error and "different request" in other.content[0].text
    assert first == again and first["text"] == "I saved the file."
    assert [(e["tool"], e["status"]) for e in first["receipts"]] == [
        ("mail__save_file", "succeeded")
    ]
    assert mail.effects == [("save_file", "a.txt")]


async def test_a_named_conversation_has_a_history_and_is_never_the_owners(iriis, model):
    before = await iriis.messages("main")
    async with connected(iriis) as client:
        first = await call(client, "ask", text="The word is quince.", conversation="main")
        await call(client, "ask", text="Which word?", conversation=first["conversation"])
    assert "quince" in str(model.requests[-1]["messages"])
    assert len(await iriis.messages("mcp:main")) == 4
    assert await iriis.messages("main") == before


async def test_what_a_caller_adds_to_memory_waits_for_the_owner(iriis):
    async with connected(iriis) as client:
        item = await call(client, "add_memory", text="Prefers aisle seats.", kind="preference")
        assert (item["state"], item["source"]) == ("review", "import")
        assert (await call(client, "search_memory", query="aisle seats"))["items"] == []
        await iriis.post(f"/api/memory/{item['id']}/accept")
        found = await call(client, "search_memory", query="aisle seats")
    assert [each["id"] for each in found["items"]] == [item["id"]]
    await iriis.http.delete(f"/api/memory/{item['id']}")


async def test_tasks_and_calls_are_those_of_the_rest_routes(iriis):
    async with connected(iriis) as client:
        task = await call(client, "start_task", title="Tides", goal="Look", when="in 2 hours")
        ring = await call(client, "schedule_call", reason="Wake up", when="in 3 hours")
        assert await call(client, "get_task", id=task["id"]) == task
        assert (await call(client, "list_tasks", status="scheduled"))["items"] == [task]
        assert ring in (await call(client, "list_calls", status="scheduled"))["items"]
        await call(client, "cancel_task", id=task["id"])
        await call(client, "cancel_call", id=ring["id"])
    assert (await iriis.get(f"/api/tasks/{task['id']}"))["status"] == "cancelled"
    assert (await iriis.get(f"/api/calls/{ring['id']}"))["status"] == "cancelled"


async def test_a_refusal_names_its_cause(iriis):
    async with connected(iriis) as client:
        for tool, arguments, cause in [
            ("get_task", {"id": "nonsense"}, "no such task"),
            ("schedule_call", {"reason": "Hello"}, "Say `when`"),
            ("list_tasks", {"cursor": "x"}, "should match pattern"),
            ("ask", {"text": " "}, "cannot be blank"),
            ("add_memory", {"text": "My password is hunter2!x"}, "password manager"),
            ("add_memory", {"text": "Be curt.", "kind": "persona"}, "'preference'"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and cause in result.content[0].text, result


@pytest.mark.parametrize(
    ("tool", "words", "route"),
    [("start_task", "goal", "tasks"), ("schedule_call", "reason", "calls")],
)
async def test_the_same_id_makes_one_even_after_its_deletion(iriis, tool, words, route):
    before = await iriis.items(f"/api/{route}")
    asked = {words: "Check\nthe tides", "when": "in 2 hours", "id": "7"}
    async with connected(iriis) as client:
        assert (await client.call_tool(tool, asked | {"when": "whenever"})).is_error
        first, twin = await asyncio.gather(*(call(client, tool, **asked) for _ in range(2)))
        assert first == twin == await call(client, tool, **asked)
        assert route == "calls" or first["title"] == "Check the tides"
        other = await client.call_tool(tool, asked | {"when": "in 3 hours"})
        assert other.is_error and "different request" in other.content[0].text
        await iriis.http.delete(f"/api/{route}/{first['id']}")
        late = await client.call_tool(tool, asked)
        assert late.is_error and "deleted" in late.content[0].text
    assert await iriis.items(f"/api/{route}") == before
