"""Against a stand-in that decrypts each push and verifies its signature."""

import asyncio

import httpx2
import pytest

from iriis.channels.address import best_address
from iriis.channels.push import replaces_notifications
from iriis.channels.vapid import load_vapid, subject_among
from iriis.core.fetch import NotPublicError, post
from tests.channels.support import channel, outcomes, ring, say, settled, stop_ringing, subscribe
from tests.harness import KEY

SUBSCRIPTIONS = "/api/push/subscriptions"


async def test_the_default_configuration_is_accepted_and_every_payload_fits(iriis, service):
    assert (await channel(iriis, "push"))["status"] == "off"
    device = await subscribe(iriis, service)
    assert (await channel(iriis, "push"))["status"] == "untried"
    await say(iriis, f"# Today\n\nWater the **ferns**. password={KEY}", kind="reminder")
    push = await device.wait_for(1)
    assert push.data["body"] == "Today Water the ferns. password=[redacted]"
    assert push.data["path"] == "/#/chat/main"
    assert (push.headers["ttl"], push.headers["urgency"]) == ("86400", "high")

    for count, piece in enumerate(["a", "長い🙂", '"a\x01'], 2):
        await say(iriis, piece * 5000, title="🙂" * 500, conversation="🙂" * 48)
        push = await device.wait_for(count)
        assert push.data["body"].startswith(piece) and push.data["body"].endswith("…")
        assert 4080 <= int(push.headers["content-length"]) <= 4096
    await settled(iriis)
    assert service.refusals == []
    assert (await channel(iriis, "push"))["status"] == "working"


async def test_a_ring_is_short_lived_and_is_replaced_by_something_to_show(iriis, service):
    device = await subscribe(iriis, service)
    call = await ring(iriis)
    rung = await device.wait_for(1)
    assert (rung.data["kind"], rung.data["call"]) == ("call", call)
    assert rung.data["path"] == f"/#/call/{call}"
    assert 0 < int(rung.headers["ttl"]) <= 120 and rung.headers["urgency"] == "high"

    await stop_ringing(iriis, call)
    ended = await device.wait_for(2)
    assert (ended.data["kind"], ended.data["tag"]) == ("ended", rung.data["tag"])
    assert ended.data["title"] and ended.headers["topic"] == rung.headers["topic"]
    assert not replaces_notifications("https://web.push.apple.com/abc")


async def test_a_subscription_goes_with_its_key_and_when_the_service_says_so(iriis, service):
    key = await iriis.post("/api/keys", name="phone")
    revoked = await subscribe(iriis, service, {"Authorization": f"Bearer {key['key']}"})
    removed, lost, gone, refused = [await subscribe(iriis, service) for _ in range(4)]
    await iriis.post(SUBSCRIPTIONS, **refused.subscription)
    assert len(await iriis.items(SUBSCRIPTIONS)) == 5
    await iriis.http.delete(f"/api/keys/{key['id']}")
    await iriis.http.delete(f"{SUBSCRIPTIONS}/{removed.id}")
    lost.failures.append(404)
    gone.failures.append(410)
    refused.server_key = "another"

    await say(iriis, "Hello")
    await settled(iriis)
    assert [each["id"] for each in await iriis.items(SUBSCRIPTIONS)] == [refused.id]
    assert [each.tries for each in (revoked, removed, lost, gone, refused)] == [0, 0, 1, 1, 1]
    sends = await outcomes(iriis)
    assert [status for status, _ in sends] == ["failed"] * 3
    assert "Turn push on again" in sends[0][1] and "403 (VapidPkHashMismatch)" in sends[2][1]
    assert (await channel(iriis, "push"))["status"] == "failing"


async def test_an_endpoint_must_pass_the_address_guard_and_have_sound_keys(start, service):
    iriis = await start()
    device = service.device("key")
    good = device.subscription
    for bad, said in [
        (good, "IRIIS_WEB_ALLOW"),
        (good | {"endpoint": "nowhere"}, "not a web address"),
        (good | {"keys": good["keys"] | {"p256dh": "B" + "A" * 86}}, "P-256"),
        (good | {"keys": good["keys"] | {"auth": "é"}}, "16 bytes"),
    ]:
        response = await iriis.http.post(SUBSCRIPTIONS, json=bad)
        assert response.status_code == 422 and said in response.json()["detail"]
    with pytest.raises(NotPublicError):  # It is checked again for each push.
        await post(device.endpoint, b"", {}, allow=(), seconds=5)
    assert device.tries == 0 and await iriis.items(SUBSCRIPTIONS) == []


async def test_the_address_that_a_device_uses_serves_for_links_and_as_the_subject(iriis, service):
    seen_at = {"Host": "iriis.example.net:8443", "Origin": "https://iriis.example.net:8443"}
    device = await subscribe(iriis, service, seen_at)
    await subscribe(iriis, service, {"Origin": iriis.url})
    await subscribe(iriis, service, {"Origin": "https://other.example.net"})
    assert await best_address(iriis.backend.db, iriis.backend.settings) == seen_at["Origin"]
    await iriis.post("/api/deliveries/test")
    assert (await device.wait_for(1)).claims["sub"] == "https://iriis.example.net"


async def test_the_key_is_made_once_and_no_private_name_becomes_the_subject(db, service):
    keys = await asyncio.gather(*(load_vapid(db) for _ in range(4)))
    assert len({each.public_key for each in keys}) == 1
    device = service.device(keys[0].public_key)
    async with httpx2.AsyncClient() as http:

        async def verdict(subject):
            headers = {"Authorization": keys[0].authorization(service.url, subject)}
            return (await http.post(device.endpoint, headers=headers)).json()["reason"]

        for host in (
            "localhost",
            "a.localhost",
            "pi.local",
            "a.invalid",
            "pi",
            "10.0.0.2",
            "[::1]",
        ):
            assert await verdict(f"https://{host}") == "BadJwtToken"
            # Past the token, the next thing that it misses is the TTL.
            assert await verdict(subject_among([f"https://{host}:8420", None])) == "BadTtl"
