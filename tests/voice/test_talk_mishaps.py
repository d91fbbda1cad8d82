"""Spoken conversations over poor connections, and with answers that could be mistaken."""

import asyncio
import re
from itertools import combinations
from unittest.mock import Mock
from uuid import uuid4

import pytest

from iriis.activities import intake
from iriis.agent.replies import read_reply
from iriis.api import sockets
from iriis.core.errors import ConflictError
from iriis.core.words import words
from iriis.store import turns, voice_sessions
from iriis.talk.read_back import CUE
from tests.harness import eventually
from tests.receipts.calls import questions, send
from tests.standins.openai import Reply
from tests.voice.speaking import silence, spoken
from tests.voice.talking import OWNER, talking

TWO = "Apples are red. Lemons are yellow."


def test_no_scrap_of_the_cue_is_an_answer():
    cue = words(CUE)
    for start, end in combinations(range(len(cue) + 1), 2):
        assert read_reply(" ".join(cue[start:end]), "mail__send_email", {}, None) is None


async def test_a_second_socket_takes_over_and_its_resent_text_interrupts_nothing(voiced, model):
    model.script(reply := Reply(TWO, pause_after=20))
    async with talking(voiced, attentive=False) as old:
        await old.send("text", text="Name some fruit", id="a")
        await eventually(lambda: old.frames)
        async with talking(voiced, session=old.ready["session"]) as owner:
            await owner.send("text", text="Name some fruit", id="a")
            await owner.wait_for("transcript")
            reply.resume.set()
            await owner.reply()
            await old.send("text", text="Too late")
            await old.socket.wait_closed()
    assert "Another socket" in old.named("problem")[-1]["detail"]
    assert " ".join(owner.captions) == TWO
    assert await voiced.messages() == [("user", "Name some fruit"), ("assistant", TWO)]


async def test_it_beats_waits_for_the_owner_to_finish_and_stays_asleep(start_talking, monkeypatch):
    monkeypatch.setattr(sockets, "_BEAT_SECONDS", 0.5)
    iriis = await start_talking(IRIIS_VOICE_IDLE_SECONDS="0.9")
    async with talking(iriis) as owner:
        await owner.send("press")
        await owner.wait_for("beat", 4)
        assert not owner.named("asleep")
        await owner.send("release")
        await owner.wait_for("asleep")
    async with talking(iriis, session=owner.ready["session"]) as late:
        await late.socket.wait_closed()
    assert [(each["type"], each["reason"]) for each in late.messages] == [("asleep", "silence")]


async def test_a_yes_that_is_in_doubt_approves_nothing(voiced, model, mail):
    model.script(Reply(calls=[send("dana")]), "Do you want the time in Paris?")
    async with talking(voiced, attentive=False, first="Email dana") as owner:
        await owner.wait_for("confirm")
        await eventually(lambda: owner.frames)
        await owner.send("heard", frame=9999)
        await owner.send("text", text="Yes")
        assert (await owner.wait_for("transcript", 2))["turn"] is None

        await owner.catch_up()
        await owner.wait_for("idle", since=len(owner.messages))
        await owner.play(silence(0.3) + spoken("Yes, go ahead.", OWNER))  # The network stalls.
        cleared = owner.messages.index(await owner.wait_for("clear", 3))
        assert (await owner.wait_for("transcript", since=cleared))["turn"] is None

        owner.attentive = False
        await owner.send("text", text="What time is it?")
        await owner.wait_for("done")
        await owner.send("text", text="Okay")
        await owner.catch_up()
        await owner.reply(2)
    assert not mail.effects and await questions(voiced)

    async with talking(voiced, session=owner.ready["session"]) as resumed:
        await eventually(lambda: CUE in resumed.captions)


@pytest.mark.slow
async def test_a_prompt_answer_in_the_words_of_the_question_is_no_echo(voiced, model):
    model.script("Do you want the red one or the blue one?")
    answer = silence(0.3) + spoken("The blue one.", OWNER) + silence(1.45)
    async with talking(voiced, first="Pick a hat") as owner:
        await owner.reply()
        await asyncio.sleep(0.5)
        await owner.play(answer)
        await owner.reply(2)
    assert "blue" in (await voiced.messages())[2][1]


async def test_sound_counts_as_taken_with_its_turn_or_not_at_all(db):
    session, workflows = uuid4(), Mock()
    await voice_sessions.open(db, session, by_call=False)

    async def take(text, end, socket):
        spoken = intake.Spoken(session, (), None, voice_sessions.Progress(end), socket)
        await intake.accept(db, workflows, uuid4(), "main", text, spoken=spoken)

    await take("First", 100, socket=0)
    assert (await voice_sessions.open(db, session, by_call=False)).progress.taken == 100
    with pytest.raises(ConflictError):  # The new socket is sent this sound again.
        await take("Second", 200, socket=0)
    assert await db.fetchval("SELECT array_agg(text) FROM messages") == ["First"]
    assert await db.fetchval("SELECT taken FROM voice_sessions") == 100


@pytest.mark.slow
@pytest.mark.parametrize(("module", "name"), [(intake, "accept"), (turns, "carrier_of")])
async def test_a_fault_just_after_the_commit_asks_for_nothing_again(
    voiced, monkeypatch, module, name
):
    async def lose_the_answer(*arguments, **options):
        monkeypatch.setattr(module, name, real)
        await real(*arguments, **options)
        raise ConnectionResetError

    real = getattr(module, name)
    monkeypatch.setattr(module, name, lose_the_answer)
    async with talking(voiced, first="Hello") as owner:
        await owner.reply()
    assert owner.captions == ["Okay."] and not owner.named("problem")


async def test_a_turn_is_stopped_once_postgres_is_back(voiced, model, monkeypatch):
    async def refuse_once(*_, **__):
        monkeypatch.setattr(intake, "interrupt", interrupt)
        raise ConnectionRefusedError

    interrupt = intake.interrupt
    monkeypatch.setattr(intake, "interrupt", refuse_once)
    model.script(Reply(TWO, pause_after=20))
    async with talking(voiced, attentive=False, first="Name some fruit") as owner:
        await eventually(lambda: owner.frames)
        await owner.send("interrupt")
        await owner.wait_for("done")
    assert (await voiced.messages())[1] == ("assistant", "[interrupted]")


@pytest.mark.slow
async def test_talk_goes_on_after_its_conversation_is_deleted(voiced, model):
    model.script(Reply(TWO, pause_after=20))
    async with talking(voiced, first="Name some fruit") as owner:
        await eventually(lambda: owner.frames)
        (await voiced.http.delete("/api/conversations/main")).raise_for_status()
        await owner.send("text", text="Hello")
        turn = (await owner.wait_for("transcript", 2))["turn"]
        await eventually(lambda: turn in [each["turn"] for each in owner.named("done")])
        await owner.wait_for("idle")
    assert await voiced.messages() == [("user", "Hello"), ("assistant", "Okay.")]


@pytest.mark.slow
async def test_a_reply_outlasts_its_database_connections_and_a_drop_leaves_no_task(voiced, model):
    def ours():
        tasks = [repr(task) for task in asyncio.all_tasks()]
        return [each for each in tasks if re.search(r"iriis/(talk/|api/voice)", each)]

    model.script(reply := Reply(TWO, pause_after=20))
    async with talking(voiced, first="Name some fruit") as owner:
        await eventually(lambda: owner.frames)
        await voiced.backend.db.execute(
            """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid()
            """
        )
        reply.resume.set()
        await owner.reply()
        assert " ".join(owner.captions) == TWO
        await owner.send("press")
        await owner.wait_for("pause")
        assert ours()
        owner.socket.transport.abort()
    await eventually(lambda: not ours())
