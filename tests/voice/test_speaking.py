import asyncio
import re

import numpy as np
import pytest

from iriis.cli.model_checks import check_speaking
from iriis.core.errors import SettingsError, UnavailableError
from iriis.voice.decoding import Decoder
from iriis.voice.speaking import Speaking
from tests.harness import eventually
from tests.standins.gemini import GeminiServer
from tests.standins.openai import OpenAIServer, Reply
from tests.standins.sound import HERTZ, tone, wav_header
from tests.voice.conftest import settings_in

KEY = "secret-key-1234"


@pytest.fixture(scope="module")
async def local(tmp_path_factory):
    async with Speaking(settings_in(tmp_path_factory.mktemp("home"))) as speaking:
        yield speaking


@pytest.fixture
def openai():
    with OpenAIServer(key=KEY) as server:
        yield server


@pytest.fixture
def gemini():
    with GeminiServer(key=KEY) as server:
        yield server


@pytest.fixture
async def hosted(tmp_path, openai, gemini):
    given = {"OPENAI_BASE_URL": openai.url, "GOOGLE_GEMINI_BASE_URL": gemini.url}
    settings = settings_in(tmp_path, OPENAI_API_KEY=KEY, GEMINI_API_KEY=KEY, **given)
    (tmp_path / ".env").write_text("IRIIS_SPEAKING=openai,gemini\nIRIIS_SPEAKING_VOICE=gemini:Puck")
    async with Speaking(settings) as speaking:
        yield speaking


def characters_in(pcm):
    """How much text a stand-in's tone stands for, once its pitch is found to be right."""
    samples = np.frombuffer(pcm, "<i2")
    assert abs(np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples) - HERTZ) < 5
    return round(len(samples) / 1600, 1)


async def test_a_long_sentence_comes_in_pieces_and_is_understood(local, hearing):
    text = "The [[ticket]] costs $12.50, and the train leaves the station at 17:00."
    pieces = [piece async for piece in local.say(text)]
    samples = np.abs(np.frombuffer(b"".join(pieces), "<i2"))
    assert len(pieces) > 1 and samples[:1000].max() > 300 and samples[-3000:].max() == 0
    heard = await hearing.utterance(b"".join(pieces))
    assert re.search(r"ticket costs? \$12\b.*50.*train leaves.* 5 ?p", heard, re.I), heard


async def test_cancelling_stops_the_work_and_keeps_the_voice(local):
    sound = local.say("This would go on for a very long time. " * 5000)
    await anext(sound)
    [voice] = local._voices._engines.values()
    process = voice._model._run
    await sound.aclose()
    assert await local.whole("Yes.") and voice._model._run is process


async def test_hosted_speech_is_streamed_and_cancelling_hangs_up(hosted, openai):
    for nothing in ("", " \n", "… —"):
        assert [piece async for piece in hosted.say(nothing)] == []
    reply = Reply("one two", pause_after=3)
    openai.script(reply, "12345")
    sound = hosted.say("Hello")
    assert await anext(sound)
    await sound.aclose()
    await eventually(reply.left.is_set)
    assert characters_in(await hosted.whole("Again")) == 5
    assert [each["input"] for each in openai.spoken] == ["Hello", "Again"]


@pytest.mark.parametrize(
    "failure",
    [Reply(status=429), Reply(body="<html>Hi</html>"), Reply(""), Reply("a b", drop_after=1)],
)
async def test_the_next_voice_takes_over_while_one_rests(hosted, openai, gemini, failure):
    openai.script(failure)
    for gemini.speaks_wav in (False, True):
        gemini.script("one two")
        assert characters_in(await hosted.whole("Hello")) == 7
    assert len(openai.spoken) == 1 and "Puck" in str(gemini.requests[0])


async def test_after_a_stall_the_whole_sentence_is_said_again(hosted, openai, gemini, monkeypatch):
    monkeypatch.setattr("iriis.voice.hosted_voice._STALL_SECONDS", 0.5)
    openai.script(Reply("one two", pause_after=3))
    gemini.script("one two")
    async with asyncio.timeout(30):
        sound = b"".join([piece async for piece in hosted.say("Hello")])
    assert characters_in(sound) == 3 + 7


async def test_when_all_fail_each_cause_is_named_and_no_key(hosted, openai, gemini, caplog):
    openai.key = "another"
    gemini.script(Reply("one two", end_after=3))
    with pytest.raises(UnavailableError, match=r"openai:.*OPENAI_API_KEY.*gemini:") as caught:
        await hosted.whole("Hello")
    assert KEY not in str(caught.value) + caplog.text


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("audio/wav", wav_header(0, 44_100) + tone("ab", 44_100)),
        ("application/octet-stream", wav_header() + tone("ab")),
        ("audio/L16;rate=16000", tone("ab", 16_000)),
        ("audio/pcm", tone("ab")),
    ],
    ids=["no length", "untyped", "bare", "no rate"],
)
def test_sound_may_be_cut_anywhere(kind, data):
    decoder = Decoder()
    pcm = b"".join(decoder.feed(kind, data[at : at + 7]) for at in range(0, len(data), 7))
    assert characters_in(pcm + decoder.finish()) == 2


async def test_a_wrong_choice_names_its_remedy(tmp_path):
    for name, value, remedy in [
        ("IRIIS_SPEAKING", "groq", "only local, gemini and openai"),
        ("IRIIS_SPEAKING", "gemini", "GEMINI_API_KEY"),
        ("IRIIS_SPEAKING_VOICE", "local:x", "gemini:Kore"),
    ]:
        with pytest.raises(SettingsError, match=remedy):
            settings_in(tmp_path, **{name: value})
    settings = settings_in(tmp_path, IRIIS_SPEAKING=f"local:{tmp_path}/none.onnx")
    assert "fault" in repr(check_speaking(settings.last_good))
    async with Speaking(settings) as speaking:
        with pytest.raises(UnavailableError, match=r"none\.onnx is neither.*IRIIS_SPEAKING"):
            await speaking.warm()
