from playwright.async_api import expect

from tests.api.test_setup import keyless, ollama  # noqa: F401
from tests.web.acting import barriers, button, fill, next_poll, replies, say
from tests.web.conftest import PHONE, PLAIN_HOST

KEY = "gsk-of-the-owner"


async def test_a_key_is_proved_and_never_comes_back(keyless, sign_in, model):  # noqa: F811
    iriis, model.key = await keyless(), KEY
    page = await sign_in(iriis, timezone_id="Asia/Tokyo", **PHONE)
    await expect(page.get_by_text("Your time zone is Asia/Tokyo.")).to_be_visible()
    [cookie] = await page.context.cookies()
    assert cookie["httpOnly"] and await page.evaluate("document.cookie") == ""

    await page.get_by_role("radio", name="Groq").check()
    await page.get_by_label("Groq API key").fill("wrong")
    await button(page, "Check and save").click()
    await expect(page.get_by_text("Groq refused this key")).to_be_visible()
    assert await barriers(page) == []
    await page.get_by_label("Groq API key").fill(KEY)
    await button(page, "Check and save").click()

    await say(page, "Hello")
    await expect(replies(page)).to_contain_text("Okay.")
    assert "Asia/Tokyo" in model.requests[-1]["messages"][0]["content"]
    await page.goto(f"{iriis.url}/#/settings/models")
    await expect(button(page, "Replace: Groq")).to_be_visible()
    assert KEY not in await page.content() + str(await iriis.get("/api/setup"))


async def test_without_a_key_a_message_waits_for_the_download(keyless, ollama, sign_in):  # noqa: F811
    page = await sign_in(await keyless())
    await expect(page.get_by_role("progressbar", name="Downloading")).to_have_attribute(
        "value", "1"
    )
    await button(page, "Go on with the local model").click()
    await say(page, "Hello")
    await expect(replies(page)).to_contain_text("Downloading")

    ollama.download.resume.set()
    await expect(replies(page)).to_contain_text("Okay.")
    await expect(page.get_by_text("Downloading")).to_have_count(0)


async def test_with_a_model_set_beforehand_autonomy_is_offered_once(iriis, sign_in):
    page = await sign_in(iriis, own_clock=True)
    offer = page.get_by_role("link", name="let me act on my own")
    await offer.click()
    await expect(page.get_by_role("switch", name="act on its own")).not_to_be_checked()
    await button(page, "New conversation").click()
    await expect(page.get_by_text("What can I do for you?")).to_be_visible()

    await fill(iriis, "elsewhere", 2)
    await next_poll(page)
    await expect(page.get_by_role("link", name="Line 0")).to_be_visible()
    await expect(offer).to_have_count(0)


async def test_a_phone_is_paired_once_warned_of_plain_http_and_revoked(iriis, sign_in, new_page):
    page = await sign_in(iriis, own_clock=True)
    await page.get_by_role("link", name="Settings").click()
    await page.get_by_role("link", name="Devices").click()
    await button(page, "Pair a device").click()
    await expect(page.get_by_text("works only on this computer")).to_be_visible()
    link = (await page.locator("dialog pre").inner_text()).replace("127.0.0.1", PLAIN_HOST)
    await page.keyboard.press("Escape")
    await expect(button(page, "Pair a device")).to_be_focused()

    agent = "Mozilla/5.0 (Android 15; Mobile) Firefox/140.0"
    phone = await new_page(user_agent=agent, own_clock=True, **PHONE)
    await phone.goto(link)
    await say(phone, "Hello")
    await expect(replies(phone)).to_contain_text("Okay.")
    await phone.get_by_role("link", name="What that means").click()
    await expect(phone.get_by_text("no camera, microphone")).to_be_visible()
    await expect(phone.get_by_text("This connection is not secure")).to_have_count(1)

    stranger = await new_page()
    await stranger.goto(link)
    await expect(stranger.get_by_text("That link was used already")).to_be_visible()

    await next_poll(page)
    await button(page, "Revoke Firefox on Android").click()
    await button(page.get_by_role("dialog"), "Revoke").click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await next_poll(phone)
    await phone.get_by_label("Or paste the link").fill(
        iriis.url + (await iriis.post("/api/sign-in-links"))["path"]
    )
    await button(phone, "Sign in").click()
    await expect(phone.get_by_text("This device")).to_be_visible()
