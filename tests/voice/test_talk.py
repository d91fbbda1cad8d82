"""Spoken conversations, with real speech in both directions."""

from difflib import SequenceMatcher

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from iriis.core.words import words
from tests.camera.filming import Eyes, Staged, filming, verdict
from tests.files.sending import offered
from tests.harness import KEY, eventually
from tests.receipts.calls import answer, questions, send
from tests.standins.openai import Reply
from tests.turns.test_chat import texts
from tests.voice.speaking import noises, silence, spoken
from tests.voice.talking import OWNER, talking

FIVE = "Apples are red. Lemons are yellow. Grapes are green. Plums are dark. Figs are sweet."


async def likeness(iriis, pcm, expected):
    """Of the sound's transcript, from 0 to 1. The voice never says a thing twice the same."""
    heard = " ".join(words(await iriis.backend.hearing.utterance(pcm)))
    print(heard)
    return SequenceMatcher(None, heard, expected).ratio()


async def logged(iriis, text):
    async def found():
        return [each for each in await iriis.items("/api/errors") if text in each["message"]]

    return await eventually(found)


async def test_speech_starts_a_turn_and_each_sentence_is_spoken_as_it_comes(voiced, model):
    text = (
        "The **weather** is [fine](https://a.example). Type this:\n```\nrm -rf\n```\nBring a hat."
    )
    model.script(reply := Reply(text, pause_after=text.index("\n")))
    async with talking(voiced, conversation="walk") as owner:
        said = await owner.say("What is the weather like today?")
        await eventually(lambda: owner.frames)
        reply.resume.set()
        assert (await owner.reply())["text"] == text

    assert await likeness(voiced, owner.sound(), "the weather is fine type this bring a hat") > 0.85
    assert words(said["text"]) == words("what is the weather like today")
    assert await voiced.messages("walk") == [("user", said["text"]), ("assistant", text)]
    assert "aloud" in texts(model.requests[0], "system")[0]
    [wake] = await voiced.items("/api/voice/sessions")
    assert 0 <= wake["timings"]["ready_ms"] <= wake["timings"]["first_sound_ms"]


async def test_neither_silence_nor_noise_nor_its_own_echo_starts_a_turn(voiced, model):
    model.script(FIVE)
    async with talking(voiced) as owner:
        await owner.play(silence(5) + b"".join(noises(1).values()) + silence(1))
        owner.on_frame = owner.socket.send
        await owner.send("text", text="Name some fruit")
        await owner.reply()
        owner.on_frame = None
        await owner.play(silence(1))
        await owner.say("Thank you very much.")
        await owner.reply(2)

    assert [text for _, text in await voiced.messages()][1:3] == [FIVE, "Thank you very much."]
    assert len(model.requests) == 2


@pytest.mark.parametrize("by", ["voice", "tap"])
async def test_a_barge_in_keeps_exactly_the_sentences_that_were_heard(voiced, model, by):
    model.script(FIVE)
    async with talking(voiced, attentive=False) as owner:
        await owner.send("text", text="Name some fruit")
        await owner.wait_for("done")
        await owner.hear_up_to("Grapes")
        if by == "voice":
            await owner.say("Wait a moment, please.")
            types = [each["type"] for each in owner.messages]
            assert "say" not in types[types.index("pause") : types.index("transcript")]
        else:
            await owner.send("interrupt")
            await owner.wait_for("clear", 2)
            await owner.send("text", text="Go on")
        await owner.catch_up()
        await owner.reply(2)

    kept = "Apples are red. Lemons are yellow. [interrupted]"
    assert (await voiced.messages())[1] == ("assistant", kept)
    assert texts(model.requests[1], "assistant") == [kept]


async def test_a_barge_in_keeps_a_completed_action(voiced, model, mail):
    await voiced.backend.db.execute("INSERT INTO allowed_tools VALUES ('mail__send_email')")
    ending = Reply("I've sent the email. It went to Dana, and it says hello.", pause_after=25)
    model.script(Reply(calls=[send("dana")]), ending)
    async with talking(voiced, attentive=False) as owner:
        await owner.send("text", text="Email dana")
        await eventually(lambda: owner.frames)
        await owner.say("Yes, for six.")
        await owner.catch_up()
        await owner.reply(2)

    assert [each["status"] for each in owner.named("done")[0]["data"]["receipts"]] == ["succeeded"]
    assert texts(model.requests[-1], "tool") and len(mail.effects) == 1
    assert texts(model.requests[-1], "assistant")[-1] == "[interrupted]"


async def test_a_yes_counts_only_after_the_question_was_read_out(voiced, model, mail):
    model.script(FIVE, Reply(calls=[send("dana")]), "I've sent the email.")
    async with talking(voiced, attentive=False) as owner:
        await owner.send("text", text="Name some fruit")
        await eventually(lambda: owner.frames)
        await owner.say(
            "Please send an email to Dana."
        )  # An interruption from before the question.
        await owner.wait_for("confirm")
        assert (await owner.say("Yes, go ahead."))["turn"] is None
        assert await logged(voiced, "had not been read out")
        assert not mail.effects and await questions(voiced, "main")

        again = await eventually(lambda: [e for e in owner.named("say") if "whole" in e["text"]])
        owner.messages.clear()
        await owner.hear_up_to("Is that what you want")
        question = "first please hear the whole question i need your leave to send email to dana"
        assert await likeness(voiced, owner.sound(again[0]["frame"]), question) > 0.6
        await owner.say("Yes, go ahead.")  # Over the words that only invite it.
        await owner.catch_up()
        assert (await owner.reply())["text"] == "I've sent the email."
    assert (
        mail.effects == [("send_email", "dana")]
        and owner.captions.count("I've sent the email.") == 1
    )


async def test_talking_over_a_question_does_not_lose_it(voiced, model, mail):
    model.script(Reply(calls=[send("dana")]), "It is noon. Anything else?", "I've sent the email.")
    async with talking(voiced, attentive=False) as owner:
        await owner.send("text", text="Email dana")
        await owner.wait_for("confirm")
        await owner.say("What time is it now?")
        await owner.catch_up()
        await owner.reply()
        assert owner.captions[-2:] == ["Anything else?", "Is that what you want?"]
        await owner.say("Yes, please.")
        await owner.reply(2)
    assert mail.effects == [("send_email", "dana")]


async def test_a_no_or_a_button_needs_no_read_out(voiced, model, mail):
    model.script(Reply(calls=[send("dana")]), "Fine.", Reply(calls=[send("bob")]), "Very well.")
    async with talking(voiced, attentive=False) as owner:
        await owner.send("text", text="Email dana")
        await owner.wait_for("confirm")
        await owner.say("No, cancel that.")
        await owner.catch_up()
        assert "This was not done" in (await owner.reply())["text"]

        owner.attentive = False
        await owner.send("text", text="Email bob")
        await answer(voiced, (await owner.wait_for("confirm", 2))["data"])
        await owner.wait_for("clear", 4)
        await owner.catch_up()
        await owner.reply(2)
    assert mail.effects == [("send_email", "bob")] and owner.captions[-1] == "Very well."


async def test_a_yes_that_goes_on_after_a_pause_approves_nothing(voiced, model, mail):
    model.script(Reply(calls=[send("dana")]))
    async with talking(voiced) as owner:
        await owner.send("text", text="Email dana")
        await owner.wait_for("idle", since=owner.messages.index(await owner.wait_for("confirm")))
        await owner.play(spoken("Yes, go ahead.", OWNER) + silence(0.2))
        await owner.say("But send it to Robert instead.")
        await owner.wait_for("done")
    assert not mail.effects


async def test_answering_a_call_has_iriis_speak_first_and_once(voiced, model):
    call = await voiced.post(
        "/api/calls",
        when="in 1 second",
        reason="Tea",
        opening="Your dinner is ready.",
        conversation="t",
    )

    async def rings():
        return (await voiced.get(f"/api/calls/{call['id']}"))["status"] == "ringing"

    await eventually(rings)
    async with talking(voiced, call=call["id"]) as owner:
        await owner.wait_for("idle")
        assert await likeness(voiced, owner.sound(), "your dinner is ready") > 0.85
        await voiced.post("/api/reminders", when="in 1 second", reason="Stretch", conversation="t")
        await owner.wait_for("idle", 2)
    assert owner.captions == ["Your dinner is ready.", "Reminder: Stretch"]
    assert owner.ready["conversation"] == "t" and not await rings() and not model.requests

    async with talking(voiced, call=call["id"], session=owner.ready["session"]) as resumed:
        await resumed.wait_for("idle")
    assert not resumed.frames


async def test_only_the_owners_word_sends_it_to_sleep(voiced, model):
    sleep = Reply(calls=[("go_to_sleep", {})])
    model.script(sleep, "Hello.", sleep, "Goodbye.")
    async with talking(voiced) as owner:
        assert (await voiced.chat("hi")).receipts == [("go_to_sleep", "failed")]
        assert "go_to_sleep" not in offered(model.requests[0])
        assert await logged(voiced, "before the owner's first word")
        await owner.say("You can go to sleep now.")
        assert (await owner.wait_for("asleep"))["reason"] == "asked"
        await owner.socket.wait_closed()
    assert owner.captions == ["Goodbye."] and "go_to_sleep" in offered(model.requests[-1])

    async with talking(voiced) as owner:
        await owner.send("text", text="Can you hear me?")
        await owner.reply()
    assert not texts(model.requests[-1], "tool")
    assert [each["asleep"] for each in await voiced.items("/api/voice/sessions")] == [None, "asked"]


async def test_it_falls_asleep_when_nothing_is_said(start_talking):
    async with talking(await start_talking(IRIIS_VOICE_IDLE_SECONDS="0.2")) as owner:
        assert (await owner.wait_for("asleep"))["reason"] == "silence"


async def test_a_dropped_socket_resumes_where_the_owner_was(voiced, model):
    model.script(FIVE)
    asked = silence(0.3) + spoken("Tell me about some fruit.", OWNER) + silence(1.3)
    async with talking(voiced, attentive=False) as owner:
        await owner.play(asked[:20_000])
    session = owner.ready["session"]
    async with talking(voiced, attentive=False, session=session) as owner:
        assert owner.ready["resumed"] and owner.ready["taken"] == 0
        await owner.play(asked)
        await owner.hear_up_to("Grapes")
        await eventually(lambda: voiced.backend.db.fetchval("SELECT heard = 2 FROM voice_sessions"))
        owner.socket.transport.abort()
    async with talking(voiced, session=session) as owner:
        await owner.play(asked[owner.ready["taken"] :])
        await owner.reply()
    assert " ".join(owner.captions) == FIVE[FIVE.index("Grapes") :]
    assert await voiced.messages() == [("user", "Tell me about some fruit."), ("assistant", FIVE)]


async def test_while_the_button_is_held_no_pause_ends_a_message(voiced):
    async with talking(voiced) as owner:
        await owner.send("press")
        await owner.play(spoken("Please buy some milk.", OWNER) + silence(1.8))
        await owner.play(spoken("And a loaf of bread.", OWNER))
        await owner.send("release")
        await owner.reply()
    [(_, said), _] = await voiced.messages()
    assert {"milk", "bread"} <= set(words(said))


async def test_a_socket_needs_a_key_and_bad_messages_are_named(voiced):
    address = f"{voiced.url.replace('http', 'ws')}/ws/voice"
    for query in ("", "?key=wrong"):
        with pytest.raises(InvalidStatus):
            await connect(address + query, proxy=None)
    assert (await voiced.http.get(f"/api/files?key={KEY}", headers={"Authorization": ""})).is_error

    async with talking(voiced) as owner:
        await owner.socket.send("junk")
        await owner.socket.send(b"odd")
        await owner.send("heard", frame=-1)
        assert "frame" in (await owner.wait_for("problem", 2))["detail"]
        await owner.send("text", text="hi")
        assert (await owner.reply())["text"] == "Okay."
    async with talking(voiced, call="00000000-0000-0000-0000-000000000001") as owner:
        assert owner.ready["fatal"] and "no such call" in owner.ready["detail"].lower()


async def test_speech_at_a_camera_is_asked_of_it(voiced, model):
    vars(voiced.backend)["perception"] = Staged()
    eyes = Eyes(model)
    eyes.verdicts.append(verdict("That is a brass valve."))
    async with filming(voiced) as camera, talking(voiced, camera=camera.hello["camera"]) as owner:
        await owner.say("What am I holding in my hand?")
        await owner.reply()
    assert "holding" in eyes.looks[0][0] and owner.captions == ["That is a brass valve."]
    assert camera.named("answer") and owner.ready["conversation"] == "camera"
