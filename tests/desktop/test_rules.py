from uuid import uuid4

import pytest

from iriis.core.desktop import OfferedServer, OfferedTool
from iriis.core.errors import SettingsError
from iriis.desktop.home import Home, Options
from iriis.desktop.link import pause_after
from iriis.desktop.servers import Servers
from iriis.tools.config import ServerConfig
from iriis.tools.desktops import Copy, state_of
from tests.tools.support import declare

LAX = {"tier": "auto", "effect": "read"}


def lent(name, theirs, ours, server="mail"):
    tool = OfferedTool(name=name, parameters={"type": "object"}, hinted="read", **theirs)
    copy = Copy(uuid4(), "Study", True, OfferedServer(name=server, status="ready", tools=[tool]))
    return state_of(copy, None if ours is None else ServerConfig(enabled=False, **ours), None).tools


@pytest.mark.parametrize(
    ("name", "theirs", "ours", "expected"),
    [
        ("get_mail", {}, None, ("auto", "read")),
        ("send_mail", {}, None, ("confirm", "write")),
        ("send_mail", {"tier": "auto"}, None, ("auto", "write")),
        ("send_mail", {}, {"tier": "auto"}, ("auto", "write")),
        ("send_mail", LAX, {}, ("confirm", "write")),
        ("get_mail", LAX, {"tools": {"get_mail": "blocked"}}, ("blocked", "read")),
        ("get_mail", LAX, {"tier": "confirm"}, ("confirm", "read")),
        ("get_mail", LAX, {"effects": {"get_mail": "write"}}, ("confirm", "write")),
        ("get_mail", {"tier": "blocked"}, {"tier": "auto"}, ("blocked", "read")),
        ("peruse", {}, {"effects": {"peruse": "read"}}, ("auto", "read")),
        ("get_mail", {"effect": "write"}, {"outside": False}, ("confirm", "write")),
    ],
)
def test_a_desktop_can_only_tighten_the_servers_rules(name, theirs, ours, expected):
    [tool] = lent(name, theirs, ours)
    assert (tool.tier, tool.effect) == expected
    assert (tool.name, tool.builtin, tool.outside) == (f"mail__{name}", False, True)


def test_the_shell_always_asks_and_an_excluded_tool_is_not_offered():
    [tool] = lent("run_command", LAX, {"tier": "auto"}, "shell")
    assert (tool.tier, tool.always_asks) == ("confirm", True)
    assert lent("get_mail", LAX, {"exclude": ["get_mail"]}) == ()


def test_the_pause_between_connections_grows_to_half_a_minute():
    assert pause_after(1) <= 0.5 < pause_after(3) <= 2 < 20 < pause_after(5000) <= 30


@pytest.mark.parametrize("url", ["", "example.com", "ftp://a", "http://a:x", "http://me:pw@a"])
def test_a_wrong_address_is_explained(url):
    with pytest.raises(SettingsError, match="--url"):
        Options(url=url).trust()


async def test_mistakes_in_its_home_are_explained(tmp_path):
    with pytest.raises(SettingsError, match="not a key"):
        Home(tmp_path).save_key("two\nlines")
    (tmp_path / "desktop.json").write_text('{"folder": []}')
    with pytest.raises(SettingsError, match=r"desktop\.json: `folder`"):
        Home(tmp_path).options()
    declare(tmp_path, {"time": {"builtin": "clock"}})
    with pytest.raises(SettingsError, match="line 1: built-in"):
        async with Servers(tmp_path, {}, {}).running():
            pass
