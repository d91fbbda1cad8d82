"""Against a real ntfy server."""

from tests.channels.support import ring, say, settled, stop_ringing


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
