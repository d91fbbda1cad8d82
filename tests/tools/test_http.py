import asyncio

import pytest

from iriis.tools import server
from iriis.tools.config import ServerConfig
from tests.harness import eventually, free_port
from tests.standins.mcp_remote import remote_server
from tests.tools.support import state_of, use


async def test_a_server_is_found_from_the_start_of_its_address(serve_remote, open_tools):
    usual, older = serve_remote(), serve_remote(kind="sse")
    urls = {
        "bare": usual.url,
        "slash": f" {usual.url}/\n",
        "whole": f"{usual.url}/mcp",
        "trailing": f"{usual.url}/mcp/",
        "nested": serve_remote(path="/v1/mcp", kind="sessions").url + "/v1",
        "root": serve_remote(path="/").url,
        "sse": f"{older.url}/sse",
        "bare-sse": older.url,
    }
    tools = await open_tools({name: {"url": url} for name, url in urls.items()})
    for name in urls:
        assert (await use(tools, f"{name}__send_note")).text == "sent", name


async def test_a_pasted_key_is_cleaned_up_and_never_shown(serve_remote, open_tools, caplog):
    remote = serve_remote(key="fake-right-1234")
    config = {"transport": "http", "url": remote.url}
    tools = await open_tools(
        {
            "good": config | {"headers": {"Authorization": " Bearer  ${HQ}\n", "X-Empty": ""}},
            "bad": config | {"headers": {"Authorization": "Bearer fake-wrong-1234"}},
        },
        HQ="fake-right-1234",
    )
    assert (await use(tools, "good__get_header", name="authorization")).text == "It is [redacted]"
    assert "Check the key" in (await state_of(tools, "bad", "down")).detail
    remote.key = "another"
    outcome = await tools.call(tools.tools["good__send_note"], {}, "action-2")
    assert outcome.status == "failed" and "401" in outcome.text
    assert "fake-" not in outcome.text + caplog.text + repr(tools.servers)


async def test_a_server_that_cannot_be_used_says_why(serve_remote, open_tools):
    remote, hung = serve_remote(), serve_remote(hung=True)
    cases = {
        "cannot be reached": {"url": f"http://127.0.0.1:{free_port()}"},
        "does not answer as an MCP server": {"url": f"{remote.url}/elsewhere"},
        "not a web address": {"url": "127.0.0.1/mcp"},
        "non-ASCII": {"url": remote.url, "headers": {"X-Key": "“abc”"}},
        "`start_timeout`": {"url": hung.url, "start_timeout": 0.3},
    }
    tools = await open_tools(cases)
    for said in cases:
        detail = (await state_of(tools, said, "down")).detail
        assert said in detail and "Group" not in detail


async def test_a_forgotten_session_is_replaced_and_the_write_runs_once(
    serve_remote, open_tools, caplog
):
    forgetful, other = serve_remote(kind="sessions", idle_seconds=2), serve_remote(kind="sessions")
    tools = await open_tools({"f": {"url": forgetful.url}, "other": {"url": other.url}})
    await state_of(tools, "f", "ready")
    await asyncio.sleep(3)
    assert (await use(tools, "f__send_note", text="after a pause")).status == "succeeded"

    forgetful.sessions.clear()  # Between our ping and the call.
    outcome = await tools.call(tools.tools["f__send_note"], {"text": "refused first"}, "action-2")
    assert outcome.status == "succeeded"
    assert forgetful.notes == ["after a pause", "refused first"]
    assert forgetful.handshakes >= 3 and other.handshakes == 1
    assert "is down" not in caplog.text


async def test_writes_that_meet_a_forgotten_session_together_all_run_once(serve_remote, open_tools):
    remote = serve_remote(kind="sessions")
    tools = await open_tools({"r": {"url": remote.url}})
    tool = await tools.find("r__send_note")

    async def send(number):
        await asyncio.sleep(number % 8 * 0.002)
        return (await tools.call(tool, {"text": str(number)}, f"action-{number}")).status

    for first in (0, 8, 16):
        remote.sessions.clear()
        assert await asyncio.gather(*map(send, range(first, first + 8))) == ["succeeded"] * 8
    assert sorted(map(int, remote.notes)) == list(range(24))


@pytest.mark.parametrize("kind", ["stateless", "sessions"])
async def test_a_write_whose_answer_is_lost_is_not_sent_again(serve_remote, open_tools, kind):
    remote = serve_remote(kind=kind, gateway_status=502)
    tools = await open_tools({"r": {"url": remote.url}})
    outcome = await use(tools, "r__send_note", text="once")
    assert outcome.status == "unknown" and "502" in outcome.text
    assert remote.notes == ["once"]


@pytest.mark.parametrize("kind", ["stateless", "sessions", "sse"])
async def test_a_server_that_went_away_is_used_once_it_is_back(open_tools, kind):
    port = free_port()
    with remote_server(port, kind=kind) as remote:
        tools = await open_tools({"r": {"url": remote.url}})
        assert (await use(tools, "r__send_note")).status == "succeeded"
    outcome = await use(tools, "r__send_note")
    assert outcome.status == "failed" and "cannot be reached" in outcome.text
    with remote_server(port, kind=kind) as remote:
        assert (await use(tools, "r__send_note", text="back")).status == "succeeded"
        assert remote.notes == ["back"]


async def test_a_hung_server_is_sent_no_write(serve_remote, open_tools, monkeypatch):
    monkeypatch.setattr(server, "PING_SECONDS", 0.2)
    monkeypatch.setattr(server, "WAIT_SECONDS", 0.2)
    remote = serve_remote(kind="sessions")
    tools = await open_tools({"r": {"url": remote.url}})
    await state_of(tools, "r", "ready")
    remote.hung = True
    assert (await use(tools, "r__send_note")).status == "failed"
    monkeypatch.undo()
    remote.hung = False
    assert (await use(tools, "r__send_note", text="later")).status == "succeeded"
    assert remote.notes == ["later"]


async def test_a_server_can_be_stopped_at_any_moment(serve_remote, tmp_path):
    config = ServerConfig(url=serve_remote().url)
    for ticks in range(0, 200, 8):
        stopped = server.Server("r", tmp_path, {})
        stopped.configure(config, {})
        running = asyncio.create_task(stopped.run())
        await stopped.settled()
        for _ in range(ticks):
            await asyncio.sleep(0)
        running.cancel()
        await eventually(running.done)
