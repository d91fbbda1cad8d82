"""The routes and Telegram's voice notes. A stand-in is the voice and the transcriber."""

import base64
import io
import wave

import av
import pytest

from iriis.channels.telegram.bot import open_bot
from iriis.channels.telegram.updates import Message, Update
from iriis.telegram.chat import Chat
from iriis.telegram.voice_notes import is_dictated
from iriis.voice.sound import wav
from tests.channels.telegram import arrival, pair, say, taken
from tests.harness import Stream
from tests.standins.openai import OpenAIServer, Reply
from tests.voice.speaking import silence, spoken

TEXT = "Book a table for dinner on Friday evening."


@pytest.fixture
def groq():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def variables(groq):
    hearing = {"IRIIS_HEARING": "groq", "GROQ_API_KEY": "key", "GROQ_BASE_URL": groq.url}
    return hearing | {"IRIIS_SPEAKING": "openai", "IRIIS_MODELS": "openai:stand-in"}


def opus(pcm, container):
    """With no length in its header, as a browser records it."""
    file = io.BytesIO()
    with av.open(file, "w", container, options={"live": "1"} if container == "webm" else {}) as out:
        stream = out.add_stream("libopus", 16_000, layout="mono")
        with av.open(io.BytesIO(wav(pcm))) as source:
            for frame in [*source.decode(audio=0), None]:
                out.mux(stream.encode(frame))
    return file.getvalue()


def seconds_of(data):
    with wave.open(io.BytesIO(data)) as file:
        assert file.getparams()[:4] == (1, 2, 16_000, (len(data) - 44) // 2)
        return round(file.getnframes() / 16_000, 1)


async def test_text_becomes_sound_and_sound_text(start, variables, model, groq):
    iriis = await start(**variables)
    answer = await iriis.http.post("/api/speech", json={"text": "**Hello** there"})
    assert answer.headers["content-type"] == "audio/wav" and seconds_of(answer.content) == 0.5
    assert model.spoken[0]["input"] == "Hello there"
    for text, cause in (("```\nx\n```", "no words"), (" ", "blank"), ("a" * 4001, "4000")):
        answer = await iriis.http.post("/api/speech", json={"text": text})
        assert answer.status_code == 422 and cause in answer.text

    async def transcribe(data):
        return await iriis.http.post("/api/transcribe", files={"file": ("blob", data)})

    groq.script(TEXT)
    assert (await transcribe(opus(spoken(TEXT), "webm"))).json() == {"text": TEXT}
    assert (await transcribe(wav(silence(1)))).json() == {"text": ""}
    answer = await transcribe(b"")
    assert answer.status_code == 422 and "empty" in answer.text
    assert await iriis.items("/api/files") == []
    assert not list(iriis.backend.settings.home.glob("scratch/*"))

    model.spoken.clear()
    model.script("Hello.\n```\none\ntwo\n```\nGoodbye.")
    stream = await iriis.chat("Hi", speak=True)
    assert [each["input"] for each in model.spoken] == ["Hello.", "Goodbye."]
    pairs = zip(stream.events, stream.events[1:], strict=False)
    sounds = [(before, each) for before, each in pairs if each.name == "audio"]
    assert [(before.name, before.id == each.id) for before, each in sounds] == [
        ("sentence", True)
    ] * 2
    assert seconds_of(base64.b64decode(sounds[0][1].data["data"])) == 0.5

    path = f"/api/turns/{stream.turn}/events?speak=1"
    in_code = {"Last-Event-ID": str(int(sounds[0][0].id) + 1)}
    assert len((await Stream(iriis.http, "GET", path, headers=in_code)).named("audio")) == 1
    model.script(Reply(status=503))
    mute = await Stream(iriis.http, "GET", path)
    assert mute.text == stream.text and mute.done and not mute.named("audio")
    assert "Nothing could be spoken" in mute.named("status")[-1]["text"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"voice": {"file_id": "a", "duration": 4}}, True),
        ({"voice": {"file_id": "a", "duration": 301}}, False),
        ({"voice": {"file_id": "a"}, "forward_origin": {"type": "user"}}, False),
        ({"audio": {"file_id": "a"}}, False),
    ],
)
def test_only_the_owners_own_short_note_is_dictated(fields, expected):
    base = {"message_id": 1, "date": 1, "chat": {"id": 1, "type": "private"}}
    assert is_dictated(Message.model_validate(base | fields)) == expected


async def test_a_voice_note_is_the_owners_message(start, variables, telegram, groq):
    iriis = await pair(await start(**variables, **telegram.variables), telegram)
    note = telegram.file(opus(spoken(TEXT), "ogg"), duration=3)
    groq.script(TEXT, Reply(status=401))
    update = telegram.write(voice=note)
    await arrival(telegram, 2)
    await taken(telegram)
    assert [each.text for each in telegram.sent] == [f"I heard: “{TEXT}”", "Okay."]

    # As after a crash between committing the turn and noting the update.
    await iriis.backend.db.execute("DELETE FROM telegram_updates")
    async with open_bot(iriis.backend.settings) as bot:
        chat = Chat(iriis.backend.db, iriis.backend.workflows, bot, iriis.backend.settings)
        await chat.take(Update.model_validate(update))
    assert len(groq.heard) == 1

    assert "GROQ_API_KEY" in (await say(telegram, voice=note)).text
    assert "no words" in (await say(telegram, voice=telegram.file(wav(silence(1))))).text
    assert await iriis.messages() == [("user", TEXT), ("assistant", "Okay.")]
