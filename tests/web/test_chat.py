from playwright.async_api import expect
from starlette.responses import HTMLResponse, Response

from scripts.web_app import WEB
from tests.harness import eventually
from tests.receipts.calls import save, send
from tests.standins.openai import Reply
from tests.standins.serve import serve
from tests.turns.test_chat import texts
from tests.web.acting import button, fill, next_poll, own_messages, question, replies, say

MARKDOWN = "The sum is **42**.\n\n| a | b |\n|---|--:|\n| 6 | 7 |\n\n```python\nprint('6 < 7')\n```"


async def test_a_tool_turn_shows_its_progress_then_markdown_and_a_receipt(page, model, mail):
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    mail.answering.clear()
    answer = Reply(MARKDOWN, pause_after=MARKDOWN.index("| 6"))
    model.script(Reply(calls=[save()]), answer)
    await page.get_by_role("textbox", name="Message").fill("Save the sum")
    await page.keyboard.press("Enter")

    receipt = page.get_by_role("list", name="Receipts")
    await expect(receipt).to_have_text("Save file (mail)Running")
    mail.answering.set()
    await expect(replies(page).locator("strong")).to_have_text("42")
    await expect(button(page, "Stop")).to_be_visible()
    answer.resume.set()
    await expect(page.get_by_role("cell")).to_have_text(["6", "7"])
    await expect(page.locator("pre .hljs-string")).to_have_text("'6 < 7'")

    await receipt.get_by_text("Succeeded").click()
    await expect(receipt.locator("pre")).to_have_text(['path: "report.txt"', "ok"])
    await button(replies(page), "Copy").click()
    assert await page.evaluate("navigator.clipboard.readText()") == MARKDOWN


async def test_questions_are_declined_approved_and_answered_in_words(page, model, mail):
    for to, choice, outcome in [("a@x.org", "Decline", "Declined"), ("b@x.org", "Approve", "Succ")]:
        model.script(Reply(calls=[send(to)]))
        await say(page, "Send the mail")
        await expect(question(page)).to_contain_text(f"Allow “Send email (mail)”?to{to}")
        await button(question(page), choice).click()
        await expect(replies(page).last.get_by_role("listitem")).to_contain_text(outcome)
        await expect(button(page, "Try again")).to_be_visible()
    model.script(Reply(calls=[send("c@x.org")]), "I've sent it.")
    await say(page, "And another")
    await expect(question(page)).to_be_visible()
    await say(page, "yes")

    await expect(replies(page).last).to_contain_text("I've sent it.")
    await expect(question(page)).to_have_count(0)
    await expect(replies(page)).to_have_count(3)
    assert [to for _, to in mail.effects] == ["b@x.org", "c@x.org"]


async def test_stopping_keeps_what_was_said_and_a_retry_repeats_no_write(page, model, mail):
    story = Reply("It begins. And it goes on.", pause_after=20)
    model.script(Reply(calls=[save()]), story, Reply(calls=[save()]), "The whole story.")
    await say(page, "Save a story")
    await expect(replies(page)).to_contain_text("It begins.")
    await button(page, "Stop").click()
    await expect(replies(page)).to_contain_text("It begins. (stopped)")

    await button(page, "Try again").click()
    await expect(replies(page).nth(1)).to_contain_text("The whole story.")
    await expect(replies(page).nth(1)).to_contain_text("Already done")
    assert len(mail.effects) == 1


async def test_a_deleted_message_leaves_every_device_and_the_model(iriis, sign_in, model):
    await iriis.chat("The code word is walrus")
    page, other = await sign_in(iriis), await sign_in(iriis, own_clock=True)
    await expect(own_messages(other)).to_have_count(1)
    await own_messages(page).hover()
    await button(own_messages(page), "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()

    await expect(page.get_by_text("walrus")).to_have_count(0)
    await next_poll(other)
    await expect(other.get_by_text("walrus")).to_have_count(0)
    await say(page, "What was it?")
    await expect(replies(page).nth(1)).to_contain_text("Okay.")
    await next_poll(other)
    await expect(replies(other)).to_have_count(2)
    assert texts(model.requests[-1], "user")[-1] == "What was it?"
    assert "walrus" not in str(model.requests[-1])


async def test_conversations_are_listed_renamed_and_deleted(iriis, page, model):
    model.script("## Lisbon\n\nTake the **night** train, `sud_express`.")
    await iriis.chat("Plan a trip", conversation="trips/2027 ü")
    await page.reload()
    menu = page.get_by_role("navigation", name="Main")
    await menu.get_by_text("Lisbon Take the night train, sud_express.").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Plan a trip")

    await button(page, "Rename the conversation").click()
    await page.keyboard.type("<b>Portugal")
    await page.keyboard.press("Enter")
    await expect(menu.get_by_text("<b>Portugal")).to_be_visible()

    await button(page, "Delete the conversation").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(menu.get_by_text("No conversations yet.")).to_be_visible()
    await expect(page.get_by_text("What can I do for you?")).to_be_visible()
    assert await iriis.items("/api/conversations") == []


async def test_a_conversation_from_elsewhere_is_listed_once_it_is_opened(iriis, page):
    menu = page.get_by_role("navigation", name="Main")
    await expect(menu.get_by_text("No conversations yet.")).to_be_visible()
    await iriis.chat("Plan a trip", conversation="trip")
    await page.goto(f"{iriis.url}/#/chat/trip")
    # Well before the list's own next look.
    await expect(menu.get_by_role("link", name="Plan a trip")).to_contain_text(
        "Okay.", timeout=5000
    )


async def test_history_pages_back_under_day_dividers_and_holds_still(iriis, sign_in):
    await fill(iriis, "main", 131)
    page = await sign_in(iriis)
    articles = page.get_by_role("article")
    await expect(articles.last).to_be_in_viewport()

    for shown, then in ((40, 80), (80, 120), (120, 131)):
        await expect(articles).to_have_count(shown)
        top = page.get_by_text(f"Line {131 - shown}", exact=True)
        await page.get_by_role("region", name="Messages").evaluate("(box) => box.scrollTo(0, 0)")
        await expect(articles).to_have_count(then)
        await expect(top).to_be_in_viewport()

    lines = await page.locator(".bubble, .markdown").all_inner_texts()
    assert lines == [f"Line {number}" for number in range(131)]
    days = await page.get_by_role("heading", level=2).all_inner_texts()
    assert "Yesterday" in days and len(days) == len(set(days)) > 1
    await expect(button(page, "Show earlier messages")).to_have_count(0)


async def test_no_text_runs_and_nothing_remote_loads_unasked(start_with_mail, sign_in, model, mail):
    hits = []

    async def site(scope, receive, send):
        hits.append(scope["path"])
        picture = Response((WEB / "public/icon-192.png").read_bytes(), media_type="image/png")
        page = HTMLResponse("<title>A page &lt;img src=x&gt;</title>")
        await (picture if scope["path"].endswith(".png") else page)(scope, receive, send)

    with serve(site) as url:
        iriis = await start_with_mail(IRIIS_WEB_ALLOW=url.removeprefix("http://"))
        page = await sign_in(iriis)
        markup = mail.inbox = f'<img src="{url}/html.png" onerror="document.title=1"><b>bold</b>'
        answer = f"{markup} [a](javascript:alert(1)) [b]({url}/invented) ![cat]({url}/cat.png)"
        model.script(Reply(calls=[("mail__read_inbox", {})]), answer)
        await say(page, f"<i>See</i> {url}/given")

        await expect(own_messages(page).get_by_text("A page <img src=x>")).to_be_visible()
        await expect(replies(page).get_by_role("button", name="Preview").first).to_be_visible()
        await page.get_by_text("Read inbox").click()
        await expect(page.locator("pre")).to_have_text(markup)
        await expect(page.locator("article :is(img, b, i, [href^=javascript])")).to_have_count(0)
        assert "/given" in hits and not {"/invented", "/cat.png"} & set(hits)

        await page.get_by_role("button", name="Load image from").click()
        await expect(page.get_by_alt_text("cat")).to_have_js_property("naturalWidth", 192)
        await replies(page).get_by_role("button", name="Preview").last.click()
        await eventually(lambda: "/invented" in hits)
