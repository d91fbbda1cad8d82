import threading
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from iriis.channels.alerts import alert_of
from iriis.channels.channel import SendError, Sending
from iriis.channels.telegram.bot import open_bot
from iriis.channels.telegram.channel import open_telegram
from iriis.channels.telegram.updates import Message, Update
from iriis.core.handles import attached, without_handles
from iriis.core.notices import Notice
from iriis.core.settings import load_settings
from iriis.files.intake import receive
from iriis.store import deliveries
from iriis.store import telegram as store
from iriis.telegram import attachments
from iriis.telegram.chat import Chat
from tests.away.support import fall_due, reaches, within
from tests.channels.telegram import arrival, pair, say, settled, taken
from tests.harness import eventually
from tests.standins.drawer import TAKE, picture
from tests.standins.openai import Reply
from tests.standins.telegram import OWNER, STRANGER, Refusal

FORWARDED = {"type": "hidden_user", "sender_user_name": "Eve", "date": 1}
DOWN = Refusal("Bad Gateway", 502)


@pytest.fixture
async def iriis(drawer, telegram, start, monkeypatch):
    monkeypatch.setattr(attachments, "_PAUSES", (0, 0))
    return await pair(await start(drawer.config, **telegram.variables), telegram)


def note(telegram, name):
    return telegram.file(f"This is {name}.".encode(), file_name=name)


async def received(iriis):
    """The words and the files' names of each message of the owner's."""
    found = reversed(await iriis.items("/api/conversations/main/messages"))
    return [
        (without_handles(each["text"]), [file["name"] for file in each["files"]])
        for each in found
        if each["role"] == "user"
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"photo": [{"file_id": "a", "width": 800, "height": 600}, {"file_id": "b"}]}, "photo.jpg"),
        ({"document": {"file_id": "a", "file_name": "Übersicht.pdf"}}, "Übersicht.pdf"),
        ({"voice": {"file_id": "a"}}, "voice-note.ogg"),
        ({"audio": {"file_id": "a", "file_name": "song.mp3"}}, "song.mp3"),
        ({"video": {"file_id": "a"}}, "video.mp4"),
        ({"video_note": {"file_id": "a"}}, "video-note.mp4"),
        ({"sticker": {"file_id": "a"}}, "sticker.webp"),
        ({"sticker": {"file_id": "a", "is_animated": True}}, None),
        ({"sticker": {"file_id": "a", "is_video": True}}, None),
    ],
)
def test_each_kind_of_message_gives_its_file(fields, expected):
    base = {"message_id": 1, "date": 1, "chat": {"id": 1, "type": "private"}}
    media = Message.model_validate(base | fields).media
    assert (media and (media.file_id, media.file_name)) == (expected and ("a", expected))


async def test_an_album_is_one_turn_and_only_the_owners_files_are_fetched(iriis, telegram):
    telegram.write(document=note(telegram, "theirs.txt"), sender=STRANGER)
    telegram.write(document=note(telegram, "group.txt"), group=-5)
    await taken(telegram)
    assert telegram.bodies("getFile") == []

    # The second file comes only once Iriis has been given the first.
    await eventually(
        lambda: telegram.bodies("getUpdates")[-1].get("offset") == telegram.next_update
    )
    telegram.faults["getUpdates"] = [asking := threading.Event()]
    first = telegram.write(document=note(telegram, "a.txt"), media_group_id="7")
    await eventually(telegram.stalled.is_set)
    second = telegram.write(document=note(telegram, "b.txt"), media_group_id="7", caption="/stop")
    asking.set()
    await arrival(telegram, 1)
    await taken(telegram)
    assert await received(iriis) == [("/stop", ["a.txt", "b.txt"])]
    newest, _ = await iriis.items("/api/files")
    assert (await iriis.http.get(newest["url"])).text == "This is b.txt."

    # As after a crash between committing the turn and noting the updates.
    await iriis.backend.db.execute("DELETE FROM telegram_updates")
    async with open_bot(iriis.backend.settings) as bot:
        chat = Chat(iriis.backend.db, iriis.backend.workflows, bot, iriis.backend.settings)
        await chat.take(*map(Update.model_validate, (first, second)))
    assert len(await received(iriis)) == 1 and len(await iriis.items("/api/files")) == 2

    caption = f"Look.\n[attachment file:{newest['id']} b.txt]"
    await say(telegram, document=note(telegram, "c.txt"), caption=caption, forward_origin=FORWARDED)
    _, text = (await iriis.messages())[-2]
    assert text.startswith("[attachment ") and attached(text) == [newest["id"] + 1]
    assert text.index("<untrusted") < text.index("Look.") < text.index("</untrusted>")


async def test_a_file_that_cannot_be_fetched_is_tried_again_or_reported(iriis, telegram):
    large = note(telegram, "film.mov") | {"file_size": 21_000_000}
    assert "“film.mov”. It is over 20 MB" in (await say(telegram, video=large, caption="Hi")).text
    assert telegram.bodies("getFile") == []
    unmeasured = telegram.file(bytes(21_000_000), file_size=0)
    assert "over 20 MB" in (await say(telegram, document=unmeasured)).text

    telegram.faults["download"] = [DOWN] * 3
    assert "send it again" in (await say(telegram, document=note(telegram, "a.txt"))).text
    assert await received(iriis) == []

    # While the owner cannot be told either, the update is left to come again.
    telegram.faults |= {"getFile": [DOWN] * 4, "sendMessage": [DOWN]}
    await say(telegram, document=note(telegram, "b.txt"))
    assert await received(iriis) == [("", ["b.txt"])]

    album = [large, note(telegram, "c.txt")]
    telegram.updates += [
        telegram.write(document=each, media_group_id="1", hold=True) for each in album
    ]
    assert "going on with the rest" in (await arrival(telegram, 5)).text
    await arrival(telegram, 6)
    words, names = (await received(iriis))[-1]
    assert "Not all" in words and names == ["c.txt"]


async def test_a_reply_and_each_run_of_a_routine_bring_their_own_files(
    iriis, telegram, model, drawer
):
    drawer.files = [("chart.png", "image/png", picture()), ("a.csv", "text/csv", b"a,b")]
    model.script(Reply(calls=[TAKE]), "Here they are [file:1].")
    await say(telegram, "Get the files.")
    assert await settled(iriis.backend.db) == [("sent", None)]
    assert telegram.texts[0] == "Here they are.\n\n✓ drawer__get_files succeeded"
    assert telegram.uploads == [("photo", "chart.png", picture()), ("document", "a.csv", b"a,b")]
    delivery = await iriis.backend.db.fetchval("SELECT id FROM deliveries")
    assert alert_of(await deliveries.notice(iriis.backend.db, delivery)).text == "Here they are."

    telegram.sent.clear()
    fields = {"title": "Table", "goal": "Get the table.", "repeat": "hourly"}
    task = (await iriis.post("/api/tasks", when=within(600), **fields))["id"]
    for run, old in ((1, ""), (2, " It was [file:3]")):
        model.script(Reply(calls=[TAKE]), f"The table is ready.{old}\nSTATUS: done")
        drawer.files = [(f"{run}.csv", "text/csv", b"%d" % run)]
        await fall_due(iriis, "task", task)
        await reaches(iriis, f"/api/tasks/{task}", "scheduled", runs=run)
        await settled(iriis.backend.db)
    assert [name for _, name, _ in telegram.uploads] == ["1.csv", "2.csv"]
    assert "[file:" not in "".join(telegram.texts)


async def test_each_file_goes_once_in_the_form_that_telegram_takes(db, telegram, tmp_path):
    async def stored(name, content):
        (tmp_path / name).write_bytes(content)
        return await receive(db, tmp_path / name, name)

    await store.pair(db, (await store.new_code(db))[0], OWNER, "Ada")
    first, strip = await stored("a.png", picture()), await stored("strip.png", picture(900, 10))
    deleted, last = await stored("gone.txt", b"Gone"), await stored("last.txt", b"Last")
    huge = replace(await stored("huge.txt", b"Huge"), size=50_000_001)
    await db.execute("DELETE FROM files WHERE id = $1", deleted.id)
    notice = Notice(uuid4(), "reply", "Iriis", "", datetime.now(UTC), None, (), None, None, None)
    settings, parts = load_settings({"IRIIS_HOME": str(tmp_path)} | telegram.variables), []

    async def note_part(part):
        parts.append(part)

    async def send(*files):
        async with open_telegram(settings, db) as channel:
            sending = Sending(replace(notice, files=files), str(OWNER), [*parts], note_part)
            await channel.send(sending)

    telegram.faults["sendDocument"] = [None, DOWN]
    with pytest.raises(SendError, match="Only 2 of 4 parts"):
        await send(first, strip, last, huge)
    await send(strip, deleted, last, huge)  # The first has been deleted since.
    forms = [("photo", "a.png"), ("document", "strip.png"), ("document", "last.txt")]
    assert [each[:2] for each in telegram.uploads] == forms
    assert len(telegram.sent) == 4 and "“huge.txt” here. It is over 50 MB" in telegram.texts[-1]
