import asyncio
import json
import os
import signal

import pytest

from iriis.store import tool_servers
from iriis.tools import server
from tests.harness import eventually
from tests.tools.support import Plain, declare, state_of, toolbox_of, use


async def test_a_call_carries_its_action_id_and_not_our_purpose(open_tools, plain):
    tools = await open_tools({"p": plain.config("no-ping")})
    outcome = await use(tools, "p__run_command", command="ls", purpose="Look around")
    assert (outcome.status, outcome.text) == ("succeeded", "done")
    [call] = plain.notes("calls")
    assert (call["arguments"], call["_meta"]["iriis/action"]) == ({"command": "ls"}, "action-1")
    assert len(plain.notes("starts")) == 1


async def test_pages_that_loop_and_later_changes_are_followed(open_tools, plain):
    tools = await open_tools({"p": plain.config("loop")})
    assert len((await state_of(tools, "p", "ready")).tools) == 11
    before = tools.servers
    await use(tools, "p__send_note")
    assert tools.servers is before
    await use(tools, "p__add_tool")
    await eventually(lambda: "p__get_news" in tools.tools)


async def test_a_careless_server_loses_only_what_cannot_be_used(open_tools, plain, caplog):
    tools = await open_tools({"p": plain.config("careless")})
    await state_of(tools, "p", "ready")
    assert {"p__get_bare", "p__get_untyped", "p__get_odd"} <= tools.tools.keys()
    assert "p__get_list" not in tools.tools and "get_list is left out" in caplog.text
    for result, text in [
        ({}, ""),
        ({"id": 7}, '{"id": 7}'),
        ({"content": "plain"}, "plain"),
        ({"content": [{"type": "video"}, {"type": "text", "text": "a"}]}, '{"type": "video"}\na'),
    ]:
        outcome = await use(tools, "p__get_result", result=result)
        assert (outcome.status, outcome.text) == ("succeeded", text)


async def test_settings_apply_and_misspelt_ones_are_reported(open_tools, plain):
    config = plain.config(
        tools={"send_note": "blocked", "send_slowy": "auto"},
        exclude=["get_stuck"],
        effects={"add_tool": "read"},
        keywords=["notes"],
    )
    tools = await open_tools({"p": config, "my p": plain.config()})
    state = await state_of(tools, "p", "ready")
    assert "Did you mean `send_slowly`?" in state.detail and state.keywords == ("notes",)
    tiers = {tool.own_name: tool.tier for tool in state.tools}
    assert "get_stuck" not in tiers
    assert (tiers["add_tool"], tiers["send_slowly"]) == ("auto", "confirm")
    assert (await use(tools, "p__send_note")).status == "failed" and not plain.called
    await state_of(tools, "my p", "ready")
    assert sum(name.endswith("send_note") for name in tools.tools) == 2


async def test_a_server_gets_only_its_own_variables(open_tools, plain, monkeypatch, tmp_path):
    monkeypatch.setenv("GROQ_API_KEY", "fake-key-of-ours")
    env = {"A": "${CITY}", "B": "${NONE:-x}", "C": "~/c", "D": "${MY_TOKEN}", "PATH": str(tmp_path)}
    config = plain.config(env=env, command="python")
    tools = await open_tools({"p": config}, CITY="Oslo", MY_TOKEN="fake-value-1234")
    seen = json.loads((await use(tools, "p__get_environment")).text)
    assert [seen[name] for name in "ABCD"] == ["Oslo", "x", f"{seen['HOME']}/c", "[redacted]"]
    assert not {"GROQ_API_KEY", "CITY", "MY_TOKEN"} & seen.keys()


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({"command": "no-such-program"}, "down", "no program `no-such-program`"),
        ({"command": "npx -y thing"}, "down", "the rest in `args`"),
        ({"cwd": "nowhere"}, "down", "not a folder"),
        ({"command": "sleep", "args": [60], "start_timeout": 0.2}, "down", "`start_timeout`"),
        ({"env": {"A": "${ONE}"}, "requires_env": ["TWO"]}, "off", "TWO, ONE"),
    ],
)
async def test_a_server_that_cannot_start_says_why(open_tools, plain, fields, status, said):
    tools = await open_tools({"p": plain.config(**fields)})
    assert said in (await state_of(tools, "p", status)).detail
    assert (await use(tools, "calculate", expression="1+1")).status == "succeeded"


async def test_a_slow_start_holds_up_only_its_own_tools(open_tools, plain):
    (plain.folder / "slow").touch()
    tools = await open_tools({"p": plain.config()})
    finding = asyncio.create_task(tools.find("p__send_note"))
    assert await tools.find("nothing") is None
    assert tools.starting and not finding.done()
    (plain.folder / "slow").unlink()
    assert await finding
    await eventually(lambda: not tools.starting)


async def test_a_write_is_never_sent_twice_but_a_read_is(open_tools, plain):
    tools = await open_tools({"p": plain.config(timeout=1)})
    assert (await use(tools, "p__get_flaky")).status == "succeeded"
    assert (await use(tools, "p__send_and_die")).status == "unknown"
    assert (await use(tools, "p__send_slowly")).status == "unknown"
    assert (await use(tools, "p__send_refused")).status == "failed"
    assert plain.called == ["get_flaky", "get_flaky", "send_and_die", "send_slowly"]


async def test_a_busy_server_is_left_alone_and_a_hung_one_replaced(open_tools, plain, monkeypatch):
    monkeypatch.setattr(server, "PING_EVERY_SECONDS", 0.02)
    monkeypatch.setattr(server, "PING_SECONDS", 0.5)
    tools = await open_tools({"p": plain.config()})
    slow = asyncio.create_task(use(tools, "p__send_slowly"))
    await eventually(lambda: plain.called)
    await asyncio.sleep(1)
    (plain.folder / "go").touch()
    assert (await slow).status == "succeeded"
    await use(tools, "p__get_stuck")
    await eventually(lambda: len(plain.notes("starts")) == 2)


async def test_twenty_reconnects_leave_one_process_tree(db, tmp_path, plain, monkeypatch, caplog):
    monkeypatch.setattr(server, "PING_SECONDS", 0.1)
    monkeypatch.setattr("iriis.tools.stdio._GRACE_SECONDS", 0.02)
    async with toolbox_of(db, tmp_path, {"p": plain.config("children")}) as tools:
        for _ in range(21):
            assert (await use(tools, "p__get_stuck")).status == "succeeded"
            assert plain.living == plain.notes("starts")[-1]
    assert len(plain.notes("starts")) >= 21
    assert not plain.living
    assert caplog.text.count("is down") == 1


async def test_a_server_that_stays_down_keeps_its_tools(db, tmp_path, plain):
    config = plain.config(env={"SERVICE_TOKEN": "fake-service-1234"}, tier="auto")
    async with toolbox_of(db, tmp_path, {"p": config}) as tools:
        await state_of(tools, "p", "ready")
        (plain.folder / "broken").touch()
        os.kill(plain.living[0], signal.SIGKILL)

        async def saved():
            return any("log in" in each.detail for each in await tool_servers.states(db))

        await eventually(saved)
    async with toolbox_of(db, tmp_path, {"p": config | {"tier": "confirm"}}) as tools:
        assert tools.tools["p__send_note"].tier == "confirm" and not tools.starting
        outcome = await use(tools, "p__send_note")
        assert outcome.status == "failed" and "cannot log in with [redacted]" in outcome.text
        assert "fake-service" not in (tmp_path / "logs/tool-p.log").read_text()
        (plain.folder / "broken").unlink()
        assert (await use(tools, "p__send_note")).status == "succeeded"


async def test_an_edit_touches_only_the_servers_that_changed(open_tools, plain, tmp_path, caplog):
    old, new = Plain(tmp_path / "old"), Plain(tmp_path / "new")
    tools = await open_tools({"p": plain.config(), "old": old.config()})
    slow = asyncio.create_task(use(tools, "old__send_slowly"))
    await eventually(lambda: old.called)
    (tmp_path / "mcp_servers.yaml").write_text("servers: [")
    await eventually(lambda: "stay as they were" in caplog.text)
    assert "old__send_note" in tools.tools

    declare(tmp_path, {"p": plain.config(tier="auto"), "new": new.config(requires_env=["LATER"])})
    await state_of(tools, "new", "off")
    assert "old__send_note" not in tools.tools and tools.tools["p__send_note"].tier == "auto"
    (old.folder / "go").touch()
    assert (await slow).status == "succeeded"
    (tmp_path / ".env").write_text("LATER=1")
    await state_of(tools, "new", "ready")
    await eventually(lambda: not old.living)
    assert len(plain.notes("starts")) == 1


async def test_no_process_outlives_a_kill_of_iriis(processes, plain):
    declare(processes.home, {"p": plain.config("children")})
    iriis = await processes.up()
    await eventually(lambda: len(plain.living) == 3)
    await asyncio.sleep(1)  # Descendants in a group of their own are noted after half a second.
    iriis.kill()
    await eventually(lambda: not plain.living)
