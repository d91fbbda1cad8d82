import base64
import io
import wave

import pytest

from iriis.core.errors import UnavailableError
from iriis.voice.hearing import Hearing
from tests.standins.gemini import GeminiServer
from tests.standins.openai import OpenAIServer, Reply
from tests.voice.conftest import settings_in
from tests.voice.speaking import noises, silence, spoken

TEXT = "Book a table for dinner on Friday evening."
KEY = "secret-key-1234"


@pytest.fixture
def groq():
    with OpenAIServer(key=KEY) as server:
        yield server


@pytest.fixture
def gemini():
    with GeminiServer(key=KEY) as server:
        yield server


@pytest.fixture
async def hosted(hearing, tmp_path, groq, gemini):
    given = {"GROQ_BASE_URL": groq.url, "GOOGLE_GEMINI_BASE_URL": gemini.url}
    settings = settings_in(tmp_path, GROQ_API_KEY=KEY, GEMINI_API_KEY=KEY, **given)
    (tmp_path / ".env").write_text("IRIIS_HEARING=groq,gemini\nIRIIS_HEARING_LANGUAGE=en-GB")
    async with Hearing(settings) as hosted:
        own, hosted.detector = hosted.detector, hearing.detector  # One process serves all tests.
        yield hosted
        hosted.detector = own


def seconds_of(wav):
    with wave.open(io.BytesIO(wav)) as file:
        assert file.getparams()[:3] == (1, 2, 16_000)
        return file.getnframes() / 16_000


async def test_only_speech_is_sent(hosted, groq):
    for pcm in noises().values():
        assert await hosted.utterance(pcm) == ""
    groq.script(f" {TEXT}\n")
    assert await hosted.utterance(silence(10) + spoken(TEXT)) == TEXT
    [form] = groq.heard
    assert (form["model"], form["language"]) == ("whisper-large-v3-turbo", "en")
    assert 2 < seconds_of(form["file"]) < 4


@pytest.mark.parametrize(
    "failure", [Reply(status=503), Reply(body="<html>Welcome</html>"), Reply(body={"text": None})]
)
async def test_the_next_takes_over_while_one_rests(hosted, groq, gemini, failure):
    groq.script(failure)
    gemini.script(TEXT, "[no speech]")
    assert [await hosted.utterance(spoken(TEXT)) for _ in range(2)] == [TEXT, ""]
    assert len(groq.heard) == 1
    sound = gemini.requests[0]["contents"][0]["parts"][1]["inlineData"]
    assert 2 < seconds_of(base64.b64decode(sound["data"])) < 4


async def test_when_all_fail_each_cause_is_named_and_no_key(hosted, groq, gemini, caplog):
    groq.key = "another"
    gemini.script(Reply(status=400, body={"error": {"message": f"No audio for {KEY}"}}))
    with pytest.raises(UnavailableError, match=r"GROQ_API_KEY.*No audio.*IRIIS_HEARING") as caught:
        await hosted.utterance(spoken(TEXT))
    assert KEY not in str(caught.value) + caplog.text
    gemini.script(TEXT)
    assert await hosted.utterance(spoken(TEXT)) == TEXT


async def test_a_recording_goes_in_pieces_and_waits_out_a_rate_limit(hosted, groq, tmp_path):
    (tmp_path / ".env").write_text("IRIIS_HEARING=groq:other\nIRIIS_HEARING_LANGUAGE=de")
    (path := tmp_path / "sound").write_bytes(spoken(TEXT) * 14)
    groq.script("One.", Reply(status=429, headers={"retry-after-ms": "10"}), "Two.")
    first, second = [passage async for passage in hosted.recording(path)]
    assert (first.text, second.text) == ("One.", "Two.")
    assert second.start == pytest.approx(first.end, abs=0.5)
    assert all(seconds_of(form["file"]) <= 28 for form in groq.heard)
    assert all(form.keys() == {"model", "file"} and form["model"] == "other" for form in groq.heard)
