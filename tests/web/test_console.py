import re

from playwright.async_api import expect

from tests.experts.test_delegation import ALL_OF_MAIL, calls, delegate, office  # noqa: F401
from tests.receipts.calls import send
from tests.web.acting import assert_usable, button, question, replies, say
from tests.web.conftest import PHONE

MARKUP = "<img src=x onerror=alert(1)>"
FLOW = """
def run(ctx, inp):
    ctx.approve(inp["ask"])
    word = ctx.wait_for("go")
    ctx.effect("post", "mail__send_email", {"to": "dana@example.com"})
    return wrod
"""


async def test_experts_are_steered_and_talked_to(office, sign_in):  # noqa: F811
    iriis = await office.open(chief=ALL_OF_MAIL, clerk=ALL_OF_MAIL, broken={"servrs": []})
    office.script(
        iriis=[calls(delegate("chief", MARKUP)), "Hello to you.", "I sent it."],
        chief=[calls(delegate("clerk", "Write to Dana.")), "Sent."],
        clerk=[calls(("ask_owner", {"question": "Which Dana?"})), calls(send()), "Sent."],
    )
    page = await sign_in(iriis)
    await say(page, "Email Dana.")
    await expect(page.get_by_placeholder("Answer clerk")).to_be_visible()
    await expect(page.get_by_text("Waiting for your answer")).to_be_visible()
    await page.get_by_role("link", name="Activity").click()
    await page.get_by_role("link", name="Experts").click()
    chief = page.get_by_role("listitem").filter(has_text=MARKUP)
    await expect(chief.get_by_role("article", name="clerk")).to_contain_text("Which Dana?")
    problem = page.get_by_role("region", name="Problems").get_by_text(".md, line 2")
    await expect(problem).to_contain_text(re.compile("^experts/office/"))
    await button(page, "Answer").click()
    await page.get_by_label("Your message").fill("The one at work.")
    await button(page, "Send").click()
    await expect(question(chief)).to_be_visible()
    await page.set_viewport_size(PHONE["viewport"])
    await assert_usable(page)

    await chief.get_by_role("link", name="Conversation").first.click()
    await expect(question(page)).to_contain_text("the expert clerk")
    await expect(page.get_by_placeholder("Message Iriis")).to_be_visible()
    await say(page, "Meanwhile, hello.")
    await expect(replies(page).filter(has_text="Hello to you.")).to_be_visible()
    await button(page, "Approve").click()
    await expect(replies(page).filter(has_text="I sent it.")).to_contain_text("Ask an expert")
    assert len(office.mail.effects) == 1

    await page.goto(f"{iriis.url}/#/activity/experts")
    await page.get_by_text("Earlier work").click()
    await page.get_by_text("chief › clerk").click()
    await button(page, "Poor").click()
    await expect(page.get_by_text("Judged poor by you")).to_be_visible()
    await page.get_by_text("The clerk.").click()
    await expect(page.get_by_text("asked 1 time")).to_be_visible()
    await button(page, "Talk to this expert").click()
    await expect(page.get_by_text("The expert clerk is answering")).to_be_visible()
    await button(page, "Back to Iriis").click()
    await expect(page.get_by_text("is answering")).to_have_count(0)
    await button(page, "Choose who answers").click()
    await page.get_by_label("Answered by").select_option("chief")
    await button(page, "Save").click()
    await expect(page.get_by_text("The expert chief is answering")).to_be_visible()


async def test_a_job_is_started_approved_signalled_and_resumed(office, sign_in):  # noqa: F811
    file = office.folder / "clerk/flows/post.py"
    file.parent.mkdir(parents=True)
    file.write_text(FLOW)
    iriis = await office.open(clerk=ALL_OF_MAIL)
    page = await sign_in(iriis, color_scheme="dark")
    await page.get_by_role("link", name="Activity").click()
    await page.get_by_role("link", name="Flows").click()
    await button(page, "Start clerk/post").click()
    await page.get_by_label("Input").fill("{ask}")
    await button(page, "Start").click()
    await expect(page.get_by_role("dialog")).to_contain_text("not JSON")
    await page.get_by_label("Input").fill(f'{{"ask": "Post it?\\n{MARKUP}"}}')
    await button(page, "Start").click()
    approval = page.get_by_role("region", name="Go ahead?")
    await expect(approval).to_contain_text(MARKUP)
    await page.get_by_role("main").get_by_role("link", name="Conversation").click()
    await expect(page.get_by_role("textbox", name="Message")).to_be_visible()
    await expect(button(approval, "Always allow")).to_have_count(0)
    await button(approval, "Approve").click()

    await page.go_back()
    await page.set_viewport_size(PHONE["viewport"])
    await page.get_by_text("Waits for the signal “go”").click()
    await button(page, "Signal").click()
    await page.get_by_label("Payload").fill('"Tides"')
    await button(page, "Send").click()
    await button(question(page), "Approve").click()
    await expect(page.get_by_text("NameError")).to_be_visible()
    await assert_usable(page)
    file.write_text(FLOW.replace("wrod", "word"))
    await button(page, "Resume").click()
    earlier = page.get_by_role("region", name="Earlier jobs")
    await earlier.get_by_text("clerk/post").click()
    await expect(earlier.get_by_text("Tides", exact=True)).to_be_visible()
    assert len(office.mail.effects) == 1
    await button(earlier, "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(earlier).to_have_count(0)
    assert await iriis.items("/api/jobs") == []
