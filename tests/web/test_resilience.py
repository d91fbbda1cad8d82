from playwright.async_api import expect

from tests.harness import eventually
from tests.receipts.calls import answer, questions, send
from tests.standins.openai import Reply
from tests.tools.support import declare
from tests.web.acting import button, own_messages, question, replies, say
from tests.web.conftest import intercepting

STORY = "The walrus woke. It ate a clam. Then it slept."


async def test_a_stream_and_a_question_outlast_reloads_and_restarts(
    processes, sign_in, model, mail
):
    processes.home.mkdir()
    declare(processes.home, {"mail": {"url": mail.url}})
    await processes.up()
    page = await sign_in(processes.client)
    story = replies(page).locator(".markdown")

    async def restart():
        processes.kill_all()
        await expect(page.get_by_text("Iriis cannot be reached")).to_be_visible()
        await processes.up()

    model.script(Reply(STORY, pause_after=STORY.index("clam")), STORY)
    await say(page, "Tell a story")
    await expect(story).to_have_text("The walrus woke.")
    await page.reload()
    await expect(story).to_have_text("The walrus woke.")
    await restart()
    await expect(story).to_have_text(STORY)

    model.script(Reply(calls=[send()]), "I've sent it.")
    await say(page, "Email Dana")
    await expect(question(page)).to_be_visible()
    await page.reload()
    await expect(question(page)).to_be_visible()
    await restart()
    await button(question(page), "Approve").click()
    await expect(story).to_have_text([STORY, "I've sent it."])
    assert mail.effects == [("send_email", "dana@example.com")]


async def test_messages_typed_offline_are_kept_and_sent_once(iriis, page, model):
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await page.context.set_offline(True)
    await say(page, "First")
    await say(page, "Second")
    await page.get_by_role("textbox", name="Message").fill("Unfinished")
    await page.reload()
    second_tab = await page.context.new_page()
    await second_tab.goto(iriis.url)
    for tab in (page, second_tab):
        await expect(tab.get_by_text("Waiting to be sent")).to_have_count(2)
        await expect(tab.get_by_role("textbox", name="Message")).to_have_value("Unfinished")

    await page.context.set_offline(False)
    for tab in (page, second_tab):
        await expect(replies(tab).locator(".markdown")).to_have_text(["Okay.", "Okay."])
        await expect(own_messages(tab).locator(".bubble")).to_have_text(["First", "Second"])
    assert len(model.requests) == 2


async def test_a_yes_typed_offline_approves_no_later_question(iriis, page, model, mail):
    model.script(Reply(calls=[send("a@x.org")]))
    first = iriis.chat("Email A")
    await first.wait_for("confirm")
    await page.reload()
    await expect(question(page)).to_contain_text("a@x.org")
    await page.context.set_offline(True)
    await say(page, "yes")

    await answer(iriis, *await questions(iriis), approve=False)
    await first
    model.script(Reply(calls=[send("b@x.org")]))
    later = await iriis.chat("Email B").wait_for("confirm")
    await page.context.set_offline(False)

    await expect(own_messages(page).filter(has_text="yes").locator("time")).to_have_count(1)
    await expect(question(page)).to_contain_text("b@x.org")
    assert [each["id"] for each in await questions(iriis)] == [later["id"]]
    assert mail.effects == []


@intercepting
async def test_a_message_whose_acknowledgement_is_lost_runs_once(iriis, sign_in, model):
    page = await sign_in(iriis)
    posts = []

    async def lose_the_first_answer(route):
        posts.append(await route.fetch())
        await (route.fulfill(response=posts[-1]) if len(posts) > 1 else route.abort())

    await page.route("**/api/chat", lose_the_first_answer)
    await say(page, "Hello")
    await eventually(lambda: len(posts) == 2)
    await expect(replies(page).locator(".markdown")).to_have_text(["Okay."])
    assert len(model.requests) == 1 and len(await iriis.messages()) == 2


@intercepting
async def test_a_message_that_the_server_cannot_take_says_why_and_can_be_discarded(iriis, sign_in):
    page = await sign_in(iriis)
    down = {"detail": "Postgres is not answering."}
    await page.route("**/api/chat", lambda route: route.fulfill(status=503, json=down))
    await say(page, "First")
    await say(page, "Second")
    reason = page.get_by_text("not sent yet. Postgres is not answering.")
    await expect(reason).to_be_visible()
    await expect(page.get_by_text("Waiting to be sent")).to_have_count(2)

    await button(own_messages(page).first, "Discard").click()
    await page.unroute("**/api/chat")
    await expect(button(page, "Try again")).to_be_visible()
    await expect(reason).to_have_count(0)
    assert await iriis.messages() == [("user", "Second"), ("assistant", "Okay.")]
