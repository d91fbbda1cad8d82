"""Against a real ntfy server."""

import socket

import pytest

from iriis.core.errors import SettingsError
from iriis.core.settings import load_settings
from tests.channels.support import channel, ring, say, settled, stop_ringing
from tests.ntfy import TOKEN, Topic


async def test_a_ring_is_urgent_and_is_cleared_and_deleted_by_the_id_of_its_call(start, ntfy):
    iriis = await start(NTFY_URL=ntfy.url, IRIIS_PUBLIC_URL="https://iriis.example.com")
    call = await ring(iriis)
    [alert] = await ntfy.wait_for(1)
    assert (alert["priority"], alert["message"]) == (5, "Time to get up")
    assert alert["click"] == f"https://iriis.example.com/#/call/{call}"
    assert [each["url"] for each in alert["actions"]] == [alert["click"] + "/answer"]

    await stop_ringing(iriis, call)
    await settled(iriis)
    assert [(each["event"], each["sequence_id"]) for each in await ntfy.events()] == [
        ("message", call),
        ("message_clear", call),
        ("message_delete", call),
    ]


async def test_other_notices_are_plain_text_that_fits_and_open_their_conversation(start, ntfy):
    iriis = await start(NTFY_URL=ntfy.url)
    await say(
        iriis, "Water the **ferns**", kind="reminder", title="Напоминание", conversation="é/1"
    )
    [reminder] = await ntfy.wait_for(1)
    assert (reminder["title"], reminder["message"]) == ("Напоминание", "Water the ferns")
    assert reminder["priority"] == 4
    assert reminder["click"] == f"http://127.0.0.1:{iriis.backend.settings.port}/#/chat/%C3%A9%2F1"

    for count, piece in enumerate(["長い🙂", '"a\x01'], 2):
        await say(iriis, piece * 5000, title="🙂" * 500, conversation="長" * 60)
        long = (await ntfy.wait_for(count))[-1]
        assert long["message"].startswith(piece * 300)
        assert long["message"].endswith("…")
        assert long.get("priority", 3) == 3
    assert len({each["sequence_id"] for each in await ntfy.events()}) == 3


async def test_a_missing_token_is_shown_with_its_remedy_and_the_topic_never_is(start, ntfy_serve):
    topic = Topic(ntfy_serve, needs_token=True)
    without, given = (
        await start(NTFY_URL=topic.url),
        await start(NTFY_URL=topic.url, NTFY_TOKEN=TOKEN),
    )
    for iriis in (without, given):
        await say(iriis, "Hello")
        await settled(iriis)
    assert len(await topic.events()) == 1
    assert (await channel(given, "ntfy"))["status"] == "working"
    state = await channel(without, "ntfy")
    assert state["status"] == "failing" and "NTFY_TOKEN" in state["detail"]
    assert topic.url[-32:] not in str([state, await without.items("/api/deliveries")])


async def test_a_server_that_is_down_is_named(start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{deaf.getsockname()[1]}"
        iriis = await start(NTFY_URL=f"http://{server}/topic")
        await iriis.post("/api/deliveries/test")
        await settled(iriis)
    assert f"ntfy at {server} could not be reached" in (await channel(iriis, "ntfy"))["detail"]


async def test_doctor_reports_the_channels(processes, ntfy):
    processes.environment["NTFY_URL"] = ntfy.url
    said = (await processes.run("doctor")).stdout
    assert "! Channel push: off" in said and "! Channel ntfy: untried" in said
    assert await ntfy.events() == []


def test_an_address_without_a_topic_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="NTFY_URL is wrong: it does not end in a topic"):
        load_settings({"IRIIS_HOME": str(tmp_path), "NTFY_URL": "https://ntfy.example.com/"})
