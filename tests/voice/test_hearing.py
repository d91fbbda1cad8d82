import asyncio
import io
import re
import wave
from pathlib import Path

import numpy as np
import psutil
import pytest

from iriis.cli.model_checks import check_hearing
from iriis.core.errors import SettingsError, UnavailableError
from iriis.voice.hearing import Hearing, Passage
from iriis.voice.pauses import pieces
from iriis.voice.sound import BYTES_PER_SECOND
from iriis.voice.whisper import _believed, _loops, _Reading
from tests.harness import eventually
from tests.voice.conftest import settings_in
from tests.voice.speaking import VOICES, noises, silence, spoken

DENTIST = "Remind me to call the dentist tomorrow morning."
TABLE = "Book a table for dinner on Friday evening."


def words(text):
    return re.findall(r"\w+", text.lower())


def models():
    """The ids of the processes that hear."""
    found = psutil.process_iter(["ppid", "cmdline"])
    own = [each for each in found if each.info["ppid"] == psutil.Process().pid]
    return {each.pid for each in own if "iriis.voice." in " ".join(each.info["cmdline"] or ())}


@pytest.mark.parametrize("text", [DENTIST, "Yes.", "No.", "Stop."])
async def test_an_utterance_is_written_down(hearing, text):
    assert words(await hearing.utterance(silence(0.3) + spoken(text) + b"\0")) == words(text)


async def test_what_was_said_once_is_written_once(hearing):
    # Piper's voice, through Chromium's microphone. In a short window, Whisper reads it twice.
    with wave.open(str(Path(__file__).with_name("abrupt.wav"))) as file:
        pcm = file.readframes(file.getnframes())
    assert words(await hearing.utterance(pcm)) == words("Remind me to call the dentist.")


async def test_what_is_not_speech_gives_nothing(hearing):
    for name, pcm in (noises() | {"nothing": b"", "half a sample": b"\1"}).items():
        assert await hearing.utterance(pcm) == "", name


async def test_cancelling_keeps_the_model_and_the_order(hearing):
    await hearing.warm()
    before, given_up = models(), asyncio.create_task(hearing.utterance(spoken(DENTIST)))
    [engine] = hearing._engines._engines.values()
    await eventually(lambda: engine._live._run._open)
    given_up.cancel()
    assert words(await hearing.utterance(spoken(TABLE))) == words(TABLE)
    assert models() == before


async def test_a_recording_is_timed_across_its_silences(hearing, tmp_path):
    path = tmp_path / "sound"
    path.write_bytes(silence(40) + spoken(DENTIST) + noises()["hum"] * 5 + spoken(TABLE))
    first, second = [passage async for passage in hearing.recording(path)]
    assert (words(first.text), words(second.text)) == (words(DENTIST), words(TABLE))
    end = 40 + len(spoken(DENTIST)) / BYTES_PER_SECOND
    assert (first.start, first.end, second.start) == pytest.approx((40, end, end + 15), abs=0.7)


async def test_unbroken_speech_is_cut_between_sentences(hearing):
    sentence = spoken(DENTIST) + silence(0.4)
    seconds = len(sentence) / BYTES_PER_SECOND
    found = [each async for each in pieces(io.BytesIO(sentence * 25), hearing.detector.track())]
    assert len(found) >= 3
    assert all(len(pcm) <= 28 * BYTES_PER_SECOND for _, pcm in found)
    assert all(abs(start - seconds * round(start / seconds)) < 0.5 for start, _ in found)
    assert sum(len(pcm) for _, pcm in found) > 0.97 * len(sentence) * 25


async def test_a_track_takes_sound_in_pieces_of_any_size(hearing):
    pcm, track = silence(1) + spoken(TABLE), hearing.detector.track()
    odds = [each for at in range(0, len(pcm), 641) for each in await track.feed(pcm[at : at + 641])]
    assert odds == pytest.approx(await hearing.detector.track().feed(pcm), abs=0.001)
    assert max(odds[:30]) < 0.3 < np.median(odds[35:])


@pytest.mark.parametrize(
    ("text", "score", "no_speech", "looped", "kept"),
    [
        ("Thanks for watching!", -0.3, 0.01, False, ["Thanks for watching!"]),
        ("Thanks for watching!", -0.3, 0.5, False, []),
        ("you", -1.2, 0.1, False, []),
        ("Thank you for the parcel.", -1.2, 0.1, False, ["Thank you for the parcel."]),
        ("Something.", -1.2, 0.8, False, []),
        ("Go on, go, go, go, go, go", -0.1, 0.1, True, ["Go on, go"]),
    ],
)
def test_phantom_phrases_and_loops_are_not_believed(text, score, no_speech, looped, kept):
    reading = _Reading([Passage(0, 1, text)], score, no_speech, looped)
    assert [each.text for each in _believed(reading)] == kept


@pytest.mark.parametrize(
    ("texts", "doubled"),
    [
        (["Send the email.", "send the email"], True),
        (["Hello. Send the email. Send the email!"], True),
        (["Set it to 21.5 degrees.", "Set it to 21.5 degrees."], True),
        (["Hi Iriis. Call Dr. Smith.", "Hi Iriis.", "Call Dr. Smith."], True),
        (["发送邮件。发送邮件。"], True),
        (["Send the email.", "Send the letter."], False),
        (["No.", "No."], False),
        (["Wait... it costs 5.5 euros..."], False),
    ],
)
def test_words_that_come_twice_are_doubted(texts, doubled):
    reading = _Reading([Passage(0, 1, text) for text in texts], -0.3, 0, False)
    assert reading.doubled == doubled


def test_repeating_oneself_is_not_a_loop():
    assert not _loops([Passage(3 * n, 3 * n + 3, TABLE) for n in range(9)])
    assert _loops([Passage(0, 3, f"{TABLE} " * 9)])


async def test_a_model_that_cannot_be_had_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (damaged := tmp_path / "damaged").mkdir()
    for name in ("model.bin", "tokenizer.json"):
        (damaged / name).write_text("damaged")
    lineup = f"local, local:{tmp_path}, local:{damaged}"
    settings = settings_in(tmp_path, IRIIS_CACHE=str(tmp_path / "cache"), IRIIS_HEARING=lineup)
    async with Hearing(settings) as hearing:
        with pytest.raises(UnavailableError) as caught:
            await hearing.utterance(spoken(TABLE))
    for part in ("not be downloaded", "no Whisper model", f"check {damaged}", "IRIIS_HEARING"):
        assert part in str(caught.value)
    assert check_hearing(settings.last_good).level == "fault"


def test_the_doctor_names_the_engines(tmp_path):
    given = {"IRIIS_CACHE": str(tmp_path), "IRIIS_HEARING": "groq,local", "GROQ_API_KEY": "key"}
    assert check_hearing(settings_in(tmp_path, **given).last_good).detail == (
        "groq:whisper-large-v3-turbo (not tried), then local:base (installed on first use)"
    )


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("IRIIS_HEARING", "whisper", "not a provider"),
        ("IRIIS_HEARING", "openrouter", "only local, gemini"),
        ("IRIIS_HEARING", ",", "Name one"),
        ("IRIIS_HEARING", "local,groq", "Set GROQ_API_KEY"),
        ("IRIIS_HEARING_LANGUAGE", "German", "like en or de"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value, problem):
    with pytest.raises(SettingsError, match=f"{name} is wrong.*{problem}"):
        settings_in(tmp_path, **{name: value})


@pytest.mark.slow
async def test_a_long_recording_loses_no_sentence_and_lets_an_utterance_by(hearing, tmp_path):
    sounds = [spoken(text, voice) for voice in VOICES for text in (DENTIST, TABLE)]
    (path := tmp_path / "sound").write_bytes(silence(0.4).join(sounds * 3))

    async def read():
        return words(" ".join([passage.text async for passage in hearing.recording(path)]))

    reading = asyncio.create_task(read())
    assert words(await hearing.utterance(spoken("Stop."))) == ["stop"]
    assert not reading.done()
    heard = await reading
    assert (heard.count("dentist"), heard.count("friday")) == (9, 9)


@pytest.mark.slow
async def test_a_model_from_a_folder_is_converted_and_leaves_when_idle(tmp_path):
    from huggingface_hub import hf_hub_download

    from iriis.embedded.whisper_weights import SOURCES

    for name in SOURCES:
        hf_hub_download("openai/whisper-tiny", name, local_dir=tmp_path / "own")
    given = {"IRIIS_CACHE": str(tmp_path / "cache"), "IRIIS_HEARING": f"local:{tmp_path}/own"}
    before = models()
    async with Hearing(settings_in(tmp_path, **given), idle_seconds=0.5) as hearing:
        assert "dentist" in await hearing.utterance(spoken(DENTIST))
        await eventually(lambda: models() <= before)
