import re

import httpx2
import pytest


@pytest.fixture
async def stranger(iriis):
    async with httpx2.AsyncClient(base_url=iriis.url) as http:
        yield http


async def test_every_route_but_health_refuses_a_local_caller_without_a_key(iriis, stranger):
    paths = (await iriis.get("/openapi.json"))["paths"] | {"/": ["get"], "/openapi.json": ["get"]}
    local = {"X-Forwarded-For": "127.0.0.1", "Forwarded": "for=127.0.0.1", "X-Real-IP": "::1"}
    for path, methods in paths.items():
        for method in methods:
            for key in ({}, {"Authorization": "Bearer"}, {"Authorization": b"Bearer wr\xf6ng"}):
                url = re.sub(r"\{.*?\}", "x", path)
                response = await stranger.request(method, url, headers=local | key)
                assert response.status_code == (200 if path == "/healthz" else 401), path


async def test_a_key_works_until_it_is_revoked(iriis, stranger):
    made = await iriis.post("/api/keys", name="phone")
    stranger.headers["Authorization"] = f"Bearer {made['key']}"

    listed = await stranger.get("/api/keys")
    assert "phone" in listed.text and made["key"] not in listed.text
    assert (await iriis.http.delete(f"/api/keys/{made['id']}")).status_code == 204
    assert (await stranger.get("/api/keys")).status_code == 401


async def test_the_first_run_makes_a_private_key(iriis, stranger, tmp_path):
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    stranger.headers["Authorization"] = f"Bearer {(tmp_path / 'key').read_text().strip()}"
    assert (await stranger.get("/api/keys")).status_code == 200


async def test_a_sign_in_link_works_once_and_its_cookie_only_from_our_origin(iriis, stranger):
    link = (await iriis.post("/api/sign-in-links"))["path"]
    assert "httponly" in (await stranger.get(link)).headers["set-cookie"].lower()
    assert (await stranger.get(link)).status_code == 401

    for origin, status in [(iriis.url, 200), ("http://127.0.0.1:1", 403), ("http://[", 403)]:
        response = await stranger.post("/api/keys", json={"name": "x"}, headers={"Origin": origin})
        assert response.status_code == status


async def test_an_old_sign_in_link_is_refused(iriis, stranger):
    link = (await iriis.post("/api/sign-in-links"))["path"]
    await iriis.backend.db.execute("UPDATE sign_in_codes SET expires = now()")
    assert (await stranger.get(link)).status_code == 401
