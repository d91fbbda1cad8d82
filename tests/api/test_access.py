import asyncio
import re
from itertools import product

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute

from iriis.api.app import create_app
from iriis.api.auth import RequireKey
from tests.harness import KEY, Stream
from tests.standins.openai import Reply


async def sign_in(shared, browser):
    await browser.get((await shared.post("/api/sign-in-links"))["path"])


async def first_answer(app, path, method):
    """To a local caller with no key. Without a `method`, it asks for a socket."""
    sent = []

    async def receive():
        return {"type": "http.request" if method else "websocket.connect"}

    async def send(message):
        sent.append(message.get("status", message["type"]))

    scope = {"type": "http", "method": method} if method else {"type": "websocket"}
    scope |= {"path": path, "query_string": b"", "headers": [], "client": ("127.0.0.1", 1)}
    await app(scope, receive, send)
    return sent[0]


async def test_every_route_and_socket_but_health_and_sign_in_refuses_a_missing_key(shared):
    app = create_app(shared.backend)
    paths = {re.sub(r"\{.*?\}", "1", route.path) for route in app.routes}
    assert {"/mcp", "/hooks/1", "/openapi.json", "/ws/voice", "/v1/models"} < paths

    methods = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE")
    for path in paths:
        assert await first_answer(app, path, None) == "websocket.close", path
    for path, method in product(paths - {"/healthz", "/sign-in"}, methods):
        assert await first_answer(app, path, method) == 401, (method, path)


@pytest.mark.parametrize("key", [None, b"Bearer", b"Bearer wr\xf6ng"])
async def test_a_local_address_stands_in_for_no_key(stranger, key):
    local = {"X-Forwarded-For": "127.0.0.1", "Forwarded": "for=127.0.0.1", "X-Real-IP": "::1"}
    headers = local | ({"Authorization": key} if key else {})
    for path, status in [("/api/keys", 401), ("/openapi.json", 401), ("/healthz", 200)]:
        assert (await stranger.get(path, headers=headers)).status_code == status
    for path in ("/api/chat", "/mcp", "/hooks/1", "/v1/chat/completions"):
        assert (await stranger.post(path, headers=headers)).status_code == 401


async def test_the_page_needs_no_key(stranger):
    response = await stranger.get("/")
    assert response.status_code == 200 or "not built" in response.text


async def test_a_key_works_until_it_is_revoked(shared, stranger):
    made = await shared.post("/api/keys", name="phone")
    stranger.headers["Authorization"] = f"Bearer {made['key']}"

    listed = await stranger.get("/api/keys")
    assert "phone" in listed.text and made["key"] not in listed.text
    assert (await shared.http.delete(f"/api/keys/{made['id']}")).status_code == 204
    assert (await stranger.get("/api/keys")).status_code == 401


async def test_a_stream_ends_with_its_key_and_the_turn_goes_on(iriis, model):
    reply = Reply("It begins. And it goes on.", pause_after=15)
    model.script(reply)
    made, streams = [await iriis.post("/api/keys", name=name) for name in ("lost", "kept")], []
    for each in made:
        headers, body = {"Authorization": f"Bearer {each['key']}"}, {"text": "Hi", "id": "story"}
        streams.append(Stream(iriis.http, "POST", "/api/chat", json=body, headers=headers))
        await streams[-1].wait_for("sentence")
    lost, kept = streams

    await iriis.http.delete(f"/api/keys/{made[0]['id']}")
    await asyncio.wait_for(lost, 10)
    reply.resume.set()
    assert (await kept).done["text"] == reply.text
    assert lost.text.strip() == "It begins." and not lost.broke


async def test_a_socket_is_closed_with_its_key(shared):
    made, sent = await shared.post("/api/keys", name="lost"), []

    async def stay_open(scope, receive, send):
        await send({"type": "websocket.accept"})
        await shared.http.delete(f"/api/keys/{made['id']}")
        await asyncio.Event().wait()

    async def send(message):
        sent.append(message["type"])

    headers = httpx2.Headers({"authorization": f"Bearer {made['key']}"}).raw
    scope = {"type": "websocket", "path": "/ws", "headers": headers}
    await asyncio.wait_for(RequireKey(stay_open, shared.backend)(scope, None, send), 10)
    assert sent == ["websocket.accept", "websocket.close"]


async def test_the_use_of_a_key_is_noted_now_and_then(shared, stranger):
    made = await shared.post("/api/keys", name="script")
    stranger.headers["Authorization"] = f"Bearer {made['key']}"

    async def entry(http):
        items = (await http.get("/api/keys")).json()["items"]
        return next(each for each in items if each["id"] == made["id"])

    unused = await entry(shared.http)
    assert (unused["kind"], unused["last_used"], unused["current"]) == ("key", None, False)
    first = await entry(stranger)
    assert first["current"] and first["last_used"] and await entry(stranger) == first
    await shared.backend.db.execute("UPDATE keys SET last_used = last_used - interval '1 hour'")
    assert (await entry(stranger))["last_used"] > first["last_used"]


async def test_the_first_run_makes_a_private_key(shared, stranger):
    file = shared.backend.settings.home / "key"
    assert file.stat().st_mode & 0o077 == 0
    stranger.headers["Authorization"] = f"Bearer {file.read_text().strip()}"
    assert (await stranger.get("/api/keys")).status_code == 200


async def test_a_cookie_works_only_from_our_origin(shared, stranger):
    await sign_in(shared, stranger)
    for headers, status in [
        ({"Origin": shared.url, "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Authorization": f"Bearer {KEY}"}, 200),
    ]:
        assert (await stranger.get("/api/keys", headers=headers)).status_code == status, headers


@pytest.mark.parametrize(
    ("path", "credential", "origin", "answer"),
    [
        ("/ws", "cookie", "http://iriis.test", "websocket.accept"),
        ("/ws", "bearer", "http://other.test", "websocket.accept"),
        ("/ws", "cookie", "http://other.test", "websocket.close"),
        ("/ws", None, "http://iriis.test", "websocket.close"),
        ("/healthz", None, "http://iriis.test", "websocket.close"),
    ],
)
async def test_a_socket_needs_a_key_and_our_origin(
    shared, stranger, path, credential, origin, answer
):
    await sign_in(shared, stranger)
    headers = {"host": "iriis.test", "origin": origin} | {
        "cookie": {"cookie": "=".join(*stranger.cookies.items())},
        "bearer": {"authorization": f"Bearer {KEY}"},
        None: {},
    }[credential]
    sent = []

    async def accept(socket):
        await socket.accept()

    async def receive():
        return {"type": "websocket.connect"}

    async def send(message):
        sent.append(message["type"])

    app = RequireKey(Starlette(routes=[WebSocketRoute(path, accept)]), shared.backend)
    scope = {"type": "websocket", "scheme": "ws", "path": path}
    await app(scope | {"headers": httpx2.Headers(headers).raw}, receive, send)
    assert sent == [answer]


async def test_two_homes_on_one_host_keep_their_own_cookies(shared, stranger, start):
    other = await start(IRIIS_TRUSTED_PROXIES="192.0.2.1")
    await sign_in(shared, stranger)
    link = other.url + (await other.post("/api/sign-in-links"))["path"]
    signed_in = await stranger.get(link, headers={"X-Forwarded-Proto": "https"})

    for home in (shared, other):
        assert (await stranger.get(f"{home.url}/api/keys")).status_code == 200
    # We are no proxy that this one trusts, so it heeds neither forwarding header.
    assert "secure" not in signed_in.headers["set-cookie"].lower()
    for number in range(11):
        guess = await stranger.get(link, headers={"X-Forwarded-For": f"192.0.2.{number + 2}"})
    assert guess.status_code == 429
