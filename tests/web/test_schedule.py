from datetime import timedelta
from uuid import uuid4

from playwright.async_api import expect

from tests.harness import eventually
from tests.receipts.calls import save, send
from tests.standins.openai import Reply
from tests.web.acting import assert_usable, button, next_poll, question, replies, say
from tests.web.conftest import PHONE, PLAIN_HOST

LISTENING = """
    window.notes = window.buzzes = window.streams = 0;
    const { start } = OscillatorNode.prototype, ownFetch = fetch;
    OscillatorNode.prototype.start = function (at) { notes++; start.call(this, at); };
    navigator.vibrate = (pattern) => (buzzes += pattern.length);
    window.fetch = (request, init) => {
        if (request.url?.endsWith("/ringing")) {
            streams++;
            request.signal.addEventListener("abort", () => streams--);
        }
        return ownFetch(request, init);
    };
"""


def ringing(page):
    return page.get_by_role("dialog", name="Iriis is calling")


async def due(iriis, kind, reason, ago=timedelta(0)):
    """One whose time came that long ago."""
    id = (await iriis.post(f"/api/{kind}s", when="in 2 hours", reason=reason))["id"]
    query = "UPDATE calls SET at = now() - $2::interval WHERE id = $1"
    await iriis.backend.db.execute(query, id, ago)
    await iriis.backend.workflows.wake(kind, id)

    async def has_come():
        return (await iriis.get(f"/api/{kind}s/{id}"))["status"] != "scheduled"

    await eventually(has_come)
    return id


async def test_reminders_are_read_back_in_the_owners_zone_and_managed(start, sign_in):
    iriis = await start(IRIIS_TIMEZONE="Asia/Tokyo")
    page = await sign_in(iriis, color_scheme="dark", **PHONE)
    await due(iriis, "reminder", "Take the bread out", timedelta(hours=1))
    await page.goto(f"{iriis.url}/#/schedule")
    await expect(page.get_by_text("No reminders to come")).to_be_visible()
    past, dialog = page.get_by_role("region", name="Past"), page.get_by_role("dialog")
    await expect(past).to_contain_text("Late")

    await button(page, "New reminder").click()
    await dialog.get_by_label("Remind me to").fill("Water the fern")
    await dialog.get_by_label("When").fill("1 May 2020 at 9am")
    await expect(dialog.get_by_role("status")).to_contain_text("has passed")
    await dialog.get_by_label("When").fill("tomorrow at 9am")
    await dialog.get_by_label("Repeat").fill("daily")
    await expect(dialog.get_by_role("status")).to_contain_text("09:00 (Asia/Tokyo), then every day")
    await assert_usable(page)
    await button(dialog, "Save").click()
    await expect(page.get_by_text("Tomorrow, 09:00 · every day at 09:00")).to_be_visible()
    await assert_usable(page)

    await button(page, "Cancel: Water the fern").click()
    await button(dialog, "End it").click()
    await expect(dialog).to_have_count(0)
    await expect(past).to_contain_text("Cancelled")
    await button(page, "Delete: Water the fern").click()
    await button(dialog, "Delete").click()
    await expect(page.get_by_text("Water the fern")).to_have_count(0)

    await due(iriis, "call", "Leave for the ferry", timedelta(hours=1))
    await page.get_by_role("link", name="Calls").click()
    await expect(past).to_contain_text("Missed")
    await assert_usable(page)
    await button(page, "Call back: Leave for the ferry").click()
    await expect(replies(page)).to_contain_text(["Reminder: Take", "Missed call", "I was to call"])
    await expect(button(page, "Try again")).to_have_count(0)


async def test_a_call_rings_in_every_tab_over_one_stream(iriis, new_page):
    first, url = await new_page(), iriis.url.replace("127.0.0.1", PLAIN_HOST)
    await first.context.add_init_script(LISTENING)
    await first.goto(url + (await iriis.post("/api/sign-in-links"))["path"])
    tabs = [first, await first.context.new_page(), await first.context.new_page()]
    for tab in tabs[1:]:
        await tab.goto(f"{url}/#/schedule/calls")
        await expect(tab.get_by_text("No calls to come")).to_be_visible()

    async def total(name):
        return sum([await tab.evaluate(name) for tab in tabs])

    call = await due(iriis, "call", "Time to get up")
    for tab in tabs:
        await expect(ringing(tab)).to_contain_text("Time to get up")
    assert await total("streams") == 1
    await eventually(lambda: total("notes"))
    assert await total("buzzes")
    await assert_usable(first)
    await iriis.post(f"/api/calls/{call}/decline")
    for tab in tabs:
        await expect(ringing(tab)).to_have_count(0)

    await tabs.pop().goto("about:blank")
    call = await due(iriis, "call", "The oven is on")
    await button(ringing(first), "Decline").click()
    await expect(ringing(tabs[1])).to_have_count(0)
    assert (await iriis.get(f"/api/calls/{call}"))["status"] == "declined"

    await due(iriis, "call", "Dana has landed")
    await expect(tabs[1].locator(".caller")).to_be_focused()
    await first.keyboard.press("Escape")
    await expect(ringing(first)).to_have_count(0)
    for key in ("Enter", "Tab", "Tab", "Enter"):
        await tabs[1].keyboard.press(key)
    await expect(replies(tabs[1])).to_contain_text("I called about this: Dana has landed")
    assert await total("streams") == 1


async def test_a_calls_address_outlasts_signing_in_and_going_stale(iriis, new_page):
    missed = await due(iriis, "call", "Leave for the ferry", timedelta(hours=1))
    page = await new_page(**PHONE)
    await page.goto(f"{iriis.url}/#/call/{missed}")
    await expect(button(page, "Sign in")).to_be_visible()
    await page.goto(iriis.url + (await iriis.post("/api/sign-in-links"))["path"])
    await expect(page.get_by_text("You missed this call")).to_be_visible()
    await assert_usable(page)
    await button(page, "Call back").click()
    await expect(replies(page).last).to_contain_text("I was to call about this: Leave")

    for stale in (uuid4(), f"{uuid4()}/answer", "nonsense"):
        await page.goto(f"{iriis.url}/#/call/{stale}")
        await expect(page.get_by_text("This call is no longer here")).to_be_visible()

    call = await due(iriis, "call", "Time to get up")
    await expect(ringing(page)).to_be_visible()
    other = await new_page()
    await other.goto(f"{iriis.url}/#/call/{call}/answer")
    link = (await iriis.post("/api/sign-in-links"))["path"]
    await other.get_by_label("Or paste the link").fill(link)
    await button(other, "Sign in").click()
    await expect(replies(other).last).to_contain_text("I called about this: Time to get up")
    await expect(ringing(page)).to_have_count(0)


async def test_a_task_is_started_steered_and_ended_and_its_log_read(iriis, sign_in, model):
    page = await sign_in(iriis, own_clock=True)
    model.script(Reply(calls=[save()]), "The fare is **12 euros**.\nSTATUS: done")
    dialog = page.get_by_role("dialog")
    await page.goto(f"{iriis.url}/#/schedule/tasks")
    await button(page, "New task").click()
    await dialog.get_by_label("Goal").fill("Look at the ferry's fare")
    await expect(dialog.get_by_role("switch")).to_be_disabled()
    await dialog.get_by_label("When").fill("now")
    await dialog.get_by_label("Repeat").fill("every 30 minutes")
    await dialog.get_by_role("switch").click()
    await assert_usable(page)
    await button(dialog, "Start").click()
    await expect(page.get_by_text("reports only changes")).to_be_visible()

    async def has_run():
        return (await iriis.items("/api/tasks"))[0]["result"]

    await eventually(has_run)
    await next_poll(page)
    result = page.get_by_role("region", name="Latest result")
    await expect(result.locator("strong")).to_have_text("12 euros")
    await page.get_by_text("Round 1").click()
    await expect(page.get_by_role("list", name="Receipts")).to_contain_text("Succeeded")
    await button(page, "Steer").click()
    await dialog.get_by_label("What to add").fill("Only the morning boat")
    await button(dialog, "Add").click()
    await expect(page.get_by_role("region", name="What you added")).to_contain_text("morning")
    await assert_usable(page)

    await button(page, "Cancel task").click()
    await button(dialog, "End it").click()
    await expect(button(page, "Steer")).to_have_count(0)
    await page.get_by_role("link", name="All tasks").click()
    await expect(page.get_by_role("link", name="Cancelled")).to_be_visible()
    await assert_usable(page)
    await page.get_by_role("link", name="Cancelled").click()
    await button(page, "Delete").click()
    await button(dialog, "Delete").click()
    await expect(page.get_by_text("No tasks in hand")).to_be_visible()
    assert await iriis.items("/api/tasks") == []


async def test_a_report_and_its_proposal_arrive_in_the_open_chat(iriis, sign_in, model, mail):
    page = await sign_in(iriis, own_clock=True)
    await expect(page.get_by_text("What can I do for you?")).to_be_visible()
    model.script(Reply(calls=[send()]), "The mail is drafted.\nSTATUS: done")
    await iriis.post("/api/tasks", title="Write to Dana", goal="Email Dana.")
    await eventually(iriis.messages)
    await next_poll(page)
    await expect(replies(page).first).to_contain_text("Held for your approval")
    await expect(question(page)).to_contain_text("Write to Dana")
    await expect(button(page, "Try again")).to_have_count(0)
    await expect(button(page, "Stop")).to_have_count(0)
    await assert_usable(page)

    await button(question(page), "Approve").click()
    await expect(replies(page).last).to_contain_text("Succeeded")
    await expect(button(replies(page).last, "Delete")).to_be_visible()
    await expect(button(page, "Try again")).to_have_count(0)
    assert mail.effects == [("send_email", "dana@example.com")]

    await say(page, "Thanks")
    await expect(button(page, "Try again")).to_be_visible()
    await due(iriis, "reminder", "Water the fern")
    await next_poll(page)
    await expect(replies(page).last).to_contain_text("Reminder: Water the fern")
    await expect(page.locator("[aria-live]")).to_contain_text("Reminder: Water the fern")
