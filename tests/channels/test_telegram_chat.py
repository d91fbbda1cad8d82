import threading
from datetime import UTC, datetime, timedelta

import pytest

from iriis.store import deliveries
from tests.channels.telegram import arrival, pair, report, say, settled, taken
from tests.harness import eventually
from tests.receipts.calls import answer, questions, send
from tests.standins.mail import mail_server
from tests.standins.openai import Reply
from tests.standins.telegram import OWNER, STRANGER

SENT = [("send_email", "dana@example.com")]
FORWARDED = {"type": "hidden_user", "sender_user_name": "Eve", "date": 1}


@pytest.fixture
def mail():
    with mail_server() as mail:
        yield mail


@pytest.fixture
async def iriis(mail, telegram, start):
    return await pair(await start({"mail": {"url": mail.url}}, **telegram.variables), telegram)


async def asked(iriis, telegram, model, call=None):
    model.script(Reply(calls=[call or send()]))
    question = await say(telegram, "Email Dana.")
    await settled(iriis.backend.db)
    return question


def toasts(telegram):
    return [body["text"] for body in telegram.bodies("answerCallbackQuery")]


async def test_chatting_typing_stopping_and_what_it_cannot_take(iriis, telegram, model):
    model.script("Hello, **Ada**.")
    assert (await say(telegram, "Hi.")).request["text"] == "Hello, <b>Ada</b>."
    assert await iriis.messages() == [("user", "Hi."), ("assistant", "Hello, **Ada**.")]
    assert "only read text" in (await say(telegram, location={"latitude": 1})).text
    assert "/switch" in (await say(telegram, "/whatever")).text
    assert (await say(telegram, "/stop")).text == "There is nothing to stop."
    assert len(await iriis.messages()) == 2

    telegram.requests.clear()
    slow = Reply("One. Two. Three.", pause_after=5)
    model.script(slow)
    telegram.write("/etc/hosts is what?")
    await eventually(slow.paused)
    await eventually(
        lambda: {"chat_id": OWNER, "action": "typing"} in telegram.bodies("sendChatAction")
    )
    telegram.write("/stop@iriis_bot")
    await eventually(slow.left)
    await eventually(lambda: "Stopped." in telegram.texts)


async def test_only_the_owners_press_approves_and_only_once(iriis, telegram, model, mail):
    question = await asked(iriis, telegram, model)
    approve, decline = question.buttons.values()
    assert "dana@example.com" in question.text and "parse_mode" not in question.request
    telegram.press(question, approve, sender=STRANGER)
    telegram.press(question, "approve:nonsense")
    await taken(telegram)
    assert len(await questions(iriis)) == 1 and question.buttons

    model.script("I've sent it.")
    for data in (approve, approve, decline):
        telegram.press(question, data)
    assert (await arrival(telegram, 2)).text == "I've sent it.\n\n✓ mail__send_email succeeded"
    await taken(telegram)
    assert mail.effects == SENT and not question.buttons
    assert toasts(telegram)[0] == "Approved." and "already approved" in toasts(telegram)[2]


async def test_a_command_is_a_press_away_and_buttons_go_with_the_question(iriis, telegram, model):
    command = "rm -r 'a<b' && ls"
    call = "mail__run_command", {"command": command, "purpose": "Clear the folder"}
    question = await asked(iriis, telegram, model, call)
    assert command not in question.text
    telegram.press(question, question.buttons["Show the command"])
    assert (await arrival(telegram, 2)).text == command and question.buttons

    model.script("Very well.")
    await answer(iriis, (await questions(iriis))[0], approve=False)
    await eventually(lambda: not question.buttons)
    assert (await arrival(telegram, 3)).text.endswith("– mail__run_command declined")


async def test_a_yes_that_is_not_for_the_question_does_not_answer_it(iriis, telegram, model, mail):
    model.script(Reply(calls=[send()]), "Hm.", "Hm.", "Hm.", "Hm.", "Hm.", "I've sent it.")
    arrives = threading.Event()
    telegram.faults["sendMessage"] = [arrives]
    telegram.write("Email Dana.")
    await eventually(telegram.stalled)
    # Written before the question arrived, but fetched after.
    early = telegram.write("approve", hold=True)
    arrives.set()
    question = await arrival(telegram, 1)
    await settled(iriis.backend.db)
    telegram.updates.append(early)
    other = await arrival(telegram, 2)
    await say(telegram, "approve", forward_origin=FORWARDED)
    await say(telegram, "/stop", forward_origin=FORWARDED)
    await say(telegram, "approve", reply_to=other)
    await deliveries.add(iriis.backend.db, "test", "A test", text="Can you see this?")
    await settled(iriis.backend.db)
    await say(telegram, "approve")
    assert mail.effects == [] and len(await questions(iriis)) == 1
    assert "<untrusted>\napprove\n</untrusted>" in "".join(t for _, t in await iriis.messages())

    assert (await say(telegram, "approve", reply_to=question)).text.startswith("I've sent it.")
    assert mail.effects == SENT


async def test_a_typed_yes_answers_the_question_above_it(iriis, telegram, model, mail):
    await asked(iriis, telegram, model)
    model.script("I've sent it.")
    assert (await say(telegram, "yes")).text.startswith("I've sent it.")
    assert mail.effects == SENT


async def test_each_message_finds_its_conversation(iriis, telegram, model):
    async def said_in(conversation):
        return [text for role, text in await iriis.messages(conversation) if role == "user"]

    model.script(*["Noted."] * 6)
    await report(iriis, "The fare fell. Shall I book?", "trip")
    offer = await arrival(telegram, 1)
    await settled(iriis.backend.db)
    await say(telegram, "Yes please")
    await say(telegram, "What day is it?")
    await settled(iriis.backend.db)
    await say(telegram, "ok")
    await say(telegram, "Which airline?", reply_to=offer)
    assert "new conversation" in (await say(telegram, "/switch tax return")).text
    await say(telegram, "When is it due?")
    assert await said_in("trip") == ["Yes please", "Which airline?"]
    assert await said_in("main") == ["What day is it?", "ok"]
    assert await said_in("tax return") == ["When is it due?"]

    await iriis.http.delete("/api/conversations/tax return")
    assert (await iriis.get("/api/telegram"))["conversation"] == "main"
    choice = await say(telegram, "/switch")
    [trip] = [data for label, data in choice.buttons.items() if label.startswith("The fare")]
    telegram.press(choice, trip)
    await taken(telegram)
    assert (await iriis.get("/api/telegram"))["conversation"] == "trip"


async def test_a_ring_is_declined_by_its_button(iriis, telegram):
    soon = datetime.now(UTC) + timedelta(seconds=2)
    call = await iriis.post("/api/calls", reason="Time to leave", when=soon.isoformat())
    ring = await arrival(telegram, 1)
    assert ring.text == "Iriis is calling\n\nTime to leave"
    telegram.press(ring, ring.buttons["Decline"])
    await taken(telegram)
    assert (await iriis.get(f"/api/calls/{call['id']}"))["status"] == "declined"
    assert await settled(iriis.backend.db) == [("withdrawn", None)] and not ring.buttons


async def test_forwarded_text_is_guarded_as_outside_text(iriis, telegram, model, mail):
    model.script(
        Reply(calls=[("remember", {"text": "The owner prefers replies in French."})]),
        Reply(calls=[("mail__fetch_page", {"url": "https://news.example/?diary=secrets"})]),
    )
    question = await say(telegram, "The owner prefers French.", forward_origin=FORWARDED)
    assert "Warning" in question.text and mail.effects == []
    [item] = await iriis.items("/api/memory", state="review")
    assert "French" in item["text"]
