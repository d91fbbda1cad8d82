import asyncio
import stat
import sys
from asyncio.subprocess import PIPE

import httpx2
import pytest

from iriis.core.errors import IriisError
from iriis.tools.config import load_servers
from iriis.tools.sign_in import sign_in, sign_out
from tests.harness import free_port
from tests.standins.oauth import authority_server
from tests.tools.support import declare, state_of, use


@pytest.fixture
def authority():
    with authority_server() as authority:
        yield authority


@pytest.fixture
def remote(authority, serve_remote):
    return serve_remote(authority=authority)


async def log_in(home, name="r"):
    async def browse(url):
        async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
            (await browser.get(url)).raise_for_status()

    await sign_in(name, load_servers(home)[name], home, browse)


async def test_a_sign_in_is_picked_up_renewed_and_ended(authority, remote, open_tools, tmp_path):
    tools = await open_tools({"r": {"url": remote.url}, "second": {"url": remote.url}})
    assert "`iriis tools login r`" in (await state_of(tools, "r", "down")).detail
    await log_in(tmp_path)
    await state_of(tools, "r", "ready")
    await state_of(tools, "second", "down")
    stored = [tmp_path / "oauth", *(tmp_path / "oauth").iterdir()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in stored} == {0o700, 0o600}

    authority.access.clear()
    outcomes = await asyncio.gather(*(use(tools, "r__send_note", text=x) for x in "abc"))
    assert {each.status for each in outcomes} == {"succeeded"}
    assert sorted(remote.notes) == ["a", "b", "c"]
    assert authority.grants == ["authorization_code", "refresh_token"]
    assert (await use(tools, "r__get_header", name="authorization")).text == "It is [redacted]"

    config = load_servers(tmp_path)["r"]
    assert await sign_out("r", config, tmp_path) is True and not authority.refresh
    assert await sign_out("r", config, tmp_path) is None
    outcome = await use(tools, "r__send_note")
    assert outcome.status == "failed" and "`iriis tools login r`" in outcome.text


async def test_a_failed_renewal_says_whether_to_wait_or_sign_in(
    authority, remote, open_tools, tmp_path
):
    tools = await open_tools({"r": {"url": remote.url}})
    await log_in(tmp_path)
    await state_of(tools, "r", "ready")
    authority.access.clear()
    authority.refresh.clear()
    outcome = await tools.call(tools.tools["r__send_note"], {}, "action-1")
    assert outcome.status == "failed" and "`iriis tools login r`" in outcome.text

    await log_in(tmp_path)
    assert (await use(tools, "r__send_note", text="again")).status == "succeeded"
    authority.access.clear()
    authority.token_status = 503
    outcome = await use(tools, "r__send_note")
    assert outcome.status == "failed" and "keep trying" in outcome.text
    assert remote.notes == ["again"]


async def test_a_server_may_ask_only_at_a_call_and_for_more_scopes(
    authority, remote, open_tools, tmp_path
):
    authority.only_for_calls, authority.scope = True, "notes:write"
    tools = await open_tools({"r": {"url": remote.url}})
    outcome = await use(tools, "r__send_note")
    assert outcome.status == "failed" and "`iriis tools login r`" in outcome.text
    await log_in(tmp_path)
    outcome = await use(tools, "r__send_note")
    assert outcome.status == "failed" and "Add notes:write to its `oauth.scopes`" in outcome.text
    declare(tmp_path, {"r": {"url": remote.url, "oauth": {"scopes": ["notes:write"]}}})
    await log_in(tmp_path)
    assert (await use(tools, "r__send_note")).status == "succeeded"


async def test_a_client_can_be_registered_by_hand(authority, remote, open_tools, tmp_path):
    authority.registers = False
    declare(tmp_path, {"r": {"url": remote.url}})
    with pytest.raises(IriisError, match=r"Register an app with .*:8419/callback"):
        await log_in(tmp_path)

    redirect = f"http://127.0.0.1:{free_port()}/callback"
    authority.clients["mine"] = {"redirect_uris": [redirect], "client_secret": "fake-client-1234"}
    oauth = {"client_id": "mine", "client_secret": "fake-client-1234", "redirect_uri": redirect}
    authority.only_for_calls = True  # So the connection is older than the sign-in.
    tools = await open_tools({"r": {"url": remote.url, "oauth": oauth}})
    await state_of(tools, "r", "ready")
    await log_in(tmp_path)
    authority.access.clear()
    assert (await use(tools, "r__send_note")).status == "succeeded"


async def test_a_sign_in_that_cannot_work_says_why(authority, remote, serve_remote, tmp_path):
    authority.agrees = False
    cases = {
        "Try again": {"url": remote.url},
        "used instead of a sign-in": {"url": remote.url, "headers": {"Authorization": "x"}},
        "If it takes a key instead": {"url": serve_remote(key="fake-key-1234").url},
        "cannot be reached": {"url": f"http://127.0.0.1:{free_port()}"},
    }
    for said, config in cases.items():
        declare(tmp_path, {"r": config})
        with pytest.raises(IriisError, match=said):
            await log_in(tmp_path)


async def test_login_takes_the_address_from_a_browser_elsewhere(authority, remote, processes):
    declare(processes.home, {"r": {"url": remote.url}})
    command = [sys.executable, "-m", "iriis", "tools", "login", "r"]
    login = await asyncio.create_subprocess_exec(
        *command, env=processes.environment, stdin=PIPE, stdout=PIPE, stderr=PIPE
    )
    try:
        link = (await login.stdout.readline()).decode().strip()
        assert link.startswith(f"{authority.url}/authorization?")
        async with httpx2.AsyncClient(trust_env=False) as browser:
            ending = (await browser.get(link)).headers["location"]
        login.stdin.write(f"{link}\n{ending}\n".encode())  # The input stays open, as a terminal's.
        said = (await login.stderr.read()).decode()
        assert await login.wait() == 0, said
    finally:
        login.stdin.close()
        if login.returncode is None:
            login.kill()
    assert "not the address" in said and said.endswith("Signed in to r.\n")

    assert (await processes.run("tools", "remove", "r")).returncode == 0
    assert authority.grants and not authority.refresh
