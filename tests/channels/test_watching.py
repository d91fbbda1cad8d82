"""What happens in a turn is pushed only if nobody is streaming it."""

from tests.channels.support import settled, subscribe, unwatched
from tests.harness import eventually
from tests.receipts.calls import answer, questions, save, send
from tests.standins.openai import Reply


async def leave_during(iriis, held):
    turn = iriis.chat("Save the report, and email Dana.", conversation="work")
    await eventually(held.paused)
    await turn.leave()
    await eventually(lambda: unwatched(iriis))
    held.resume.set()


async def test_a_question_and_a_reply_are_pushed_only_with_nobody_watching(
    start_with_mail, service, ntfy, model
):
    iriis = await start_with_mail(IRIIS_WEB_ALLOW=service.host, NTFY_URL=ntfy.url)
    device = await subscribe(iriis, service)
    model.script(Reply(calls=[send("kim@example.com")]), "I've sent it.")
    watched = iriis.chat("Email Kim.")
    await answer(iriis, await watched.wait_for("confirm"))
    await watched
    assert await iriis.items("/api/deliveries") == []

    held = Reply(calls=[save(), send()], pause_after=0)
    model.script(held, "It is **saved**.")
    await leave_during(iriis, held)
    asked = await device.wait_for(1)
    assert "dana@example.com" in asked.data["body"] and asked.data["path"] == "/#/chat/work"
    await ntfy.wait_for(1)

    await answer(iriis, (await questions(iriis, "work"))[0], approve=False)
    reply = await device.wait_for(2)
    assert reply.data["body"].startswith("It is saved.")
    assert reply.data["body"].endswith("\n– Send email: not run · ✓ Save file")
    await settled(iriis)
    assert device.kinds == ["question", "reply"]
    assert [each["event"] for each in await ntfy.events()].count("message_delete") == 1


async def test_a_turn_that_fails_unwatched_says_why(iriis, service, model):
    device = await subscribe(iriis, service)
    held = Reply(calls=[("nothing", {})], pause_after=0)
    model.script(held)
    model.respond = lambda body: Reply(status=401)
    await leave_during(iriis, held)
    assert "OPENAI_API_KEY" in (await device.wait_for(1)).data["body"]
