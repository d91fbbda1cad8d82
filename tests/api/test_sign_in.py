import asyncio
import itertools
from datetime import UTC, datetime

import pytest

from iriis.api import attempts
from iriis.api.devices import device_name
from tests.harness import KEY

PUBLIC = "https://iriis.test"
VARIABLES = {"IRIIS_PUBLIC_URL": "https://Iriis.test:443/"}
PAGE = {"Accept": "text/html,*/*"}
ANDROID = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36"
_numbers = itertools.count(1)


@pytest.fixture
def browser(stranger):
    """Each test's has an address of its own, as a proxy on this machine would report it."""
    stranger.headers.update({"X-Forwarded-For": f"192.0.2.{next(_numbers)}", "User-Agent": ANDROID})
    return stranger


@pytest.fixture
async def link(shared):
    return await shared.post("/api/sign-in-links")


async def current(browser):
    return next(e for e in (await browser.get("/api/keys")).json()["items"] if e["current"])


def place(response):
    return response.status_code, response.headers.get("location")


async def test_a_link_signs_in_one_device(browser, link):
    assert link["url"] == PUBLIC + link["path"]
    assert datetime.fromisoformat(link["expires"]) > datetime.now(UTC)
    assert "set-cookie" not in (await browser.head(link["path"])).headers

    response = await browser.get(link["path"])
    cookie = response.headers["set-cookie"].lower()
    assert place(response) == (303, "/") and "httponly" in cookie and "; secure" not in cookie
    device = await current(browser)
    assert (device["name"], device["kind"]) == ("Chrome on Android", "device")

    assert place(await browser.get(link["path"], headers=PAGE)) == (303, "/")
    browser.cookies.clear()
    assert place(await browser.get(link["path"], headers=PAGE)) == (303, "/#/sign-in/expired")
    assert place(await browser.get(link["path"])) == (401, None)


async def test_an_old_link_is_refused(shared, browser, link):
    await shared.backend.db.execute("UPDATE sign_in_codes SET expires = now()")
    assert (await browser.get(link["path"])).status_code == 401


async def test_a_code_a_link_or_a_key_may_be_pasted(shared, browser, link):
    code = (await shared.post("/api/sign-in-links"))["path"].partition("=")[2]
    devices = []
    for pasted in (code, f" {link['url']}\n", KEY):
        response = await browser.post("/sign-in", json={"code": pasted})
        assert response.status_code == 204 and KEY not in response.headers["set-cookie"]
        devices.append((await current(browser))["id"])

    active = {each["id"] for each in await shared.items("/api/keys")}
    assert active & set(devices) == {devices[-1]}
    for wrong in (code, "", "wröng\0"):
        assert (await browser.post("/sign-in", json={"code": wrong})).status_code == 401


async def test_another_site_cannot_sign_a_browser_in(browser, link):
    headers = {"Origin": "https://other.test"}
    response = await browser.post("/sign-in", json={"code": link["url"]}, headers=headers)
    assert response.status_code == 403
    assert (await browser.get(link["path"])).status_code == 303


async def test_signing_out_revokes_the_device_but_no_bearer_key(shared, browser, link):
    await browser.get(link["path"])
    bearer = {"Authorization": f"Bearer {(await shared.post('/api/keys', name='x'))['key']}"}
    kept = {"Cookie": "=".join(*browser.cookies.items())}

    assert (await browser.post("/api/sign-out")).status_code == 204 and not browser.cookies
    assert (await browser.get("/api/keys", headers=kept)).status_code == 401
    await browser.post("/api/sign-out", headers=bearer)
    assert (await browser.get("/api/keys", headers=bearer)).status_code == 200


async def test_failures_are_limited_for_each_address(browser, link):
    guesses = [browser.post("/sign-in", json={"code": "guess"}) for _ in range(12)]
    statuses = sorted(each.status_code for each in await asyncio.gather(*guesses))
    assert statuses == [401] * 10 + [429] * 2

    refused = await browser.get(link["path"])
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 300
    assert "10 in 5 minutes" in refused.json()["detail"]
    elsewhere = await browser.get(link["path"], headers={"X-Forwarded-For": "198.51.100.1"})
    assert elsewhere.status_code == 303


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


async def test_wrong_bearer_keys_count_but_never_lock_a_right_key_out(shared, browser, link):
    stored = (await shared.post("/api/keys", name="script"))["key"]
    guesses = [await browser.get("/api/keys", headers=bearer(f"guess-{n}")) for n in range(12)]
    assert [each.status_code for each in guesses] == [401] * 10 + [429] * 2
    assert (await browser.get(link["path"])).status_code == 429

    for key in (KEY, stored):
        assert (await browser.get("/api/keys", headers=bearer(key))).status_code == 200
        assert (await browser.post("/sign-in", json={"code": key})).status_code == 204
        assert (await browser.get("/api/keys")).status_code == 200
    assert (await browser.get("/api/keys", headers=bearer("another"))).status_code == 429


async def test_a_program_with_a_stale_key_does_not_use_the_limit_up(browser, link):
    for headers in [bearer("stale"), {}] * 12:
        assert (await browser.get("/api/keys", headers=headers)).status_code == 401
    assert (await browser.get(link["path"])).status_code == 303


def test_the_limit_lapses_and_remembers_only_so_many(monkeypatch):
    monkeypatch.setattr(attempts, "MOST_ADDRESSES", 2)
    now = 0
    limit = attempts.Attempts(lambda: now)
    assert [limit.begin(f"2001:db8::{n}") for n in range(11)] == [0] * 10 + [300]
    now = 300
    assert [limit.begin("192.0.2.1") for _ in range(11)][-1] and not limit.begin("2001:db8::1")
    limit.begin("192.0.2.2")
    assert not limit.begin("192.0.2.1")


@pytest.mark.parametrize(
    "proxy",
    [
        {"Host": "iriis.test", "Origin": PUBLIC},
        {"Origin": PUBLIC},
        {"Host": "second.test", "Origin": "https://second.test", "X-Forwarded-Proto": "https"},
    ],
)
async def test_behind_a_proxy_the_cookie_is_secure_and_its_origin_checked(browser, proxy):
    response = await browser.post("/sign-in", json={"code": KEY}, headers=proxy)
    assert "; secure" in response.headers["set-cookie"].lower()

    headers = proxy | {"Cookie": response.headers["set-cookie"].partition(";")[0]}
    assert (await browser.get("/api/keys", headers=headers)).status_code == 200
    headers["Origin"] = proxy["Origin"].replace("https", "http")
    assert (await browser.get("/api/keys", headers=headers)).status_code == 403


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("(iPhone; like Mac OS X) AppleWebKit/605.1 Mobile/15E148", "Safari on iPhone"),
        ("(iPad; like Mac OS X) CriOS/140.0 Mobile/15E148 Safari/604.1", "Chrome on iPad"),
        ("(Windows NT 10.0) Chrome/140.0 Safari/537.36 Edg/140.0", "Edge on Windows"),
        ("(X11; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0", "Firefox on Linux"),
        ("(Macintosh; Intel Mac OS X 10_15_7) Version/26.0 Safari/605.1.15", "Safari on Mac"),
        ("", "Browser"),
    ],
)
def test_a_device_is_named_for_its_browser(agent, name):
    assert device_name(agent) == name
