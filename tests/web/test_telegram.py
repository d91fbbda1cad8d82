from playwright.async_api import expect

from tests.channels.telegram import say
from tests.web.acting import assert_usable, button
from tests.web.conftest import PHONE


async def test_telegram_is_paired_and_unpaired_in_the_app(start, sign_in, telegram):
    iriis = await start(**telegram.variables)
    page = await sign_in(iriis, **PHONE)
    await page.goto(f"{iriis.url}/#/settings/notifications")
    await expect(page.get_by_text("@iriis_bot")).to_be_visible()
    await button(page, "Pair").click()
    link = page.get_by_role("link", name="Open in Telegram")
    await expect(link).to_be_visible()

    code = (await link.get_attribute("href")).removeprefix("https://t.me/iriis_bot?start=")
    dialog = page.get_by_role("dialog")
    await expect(dialog).to_contain_text(code)
    assert (await say(telegram, f"/start {code}")).text.startswith("Paired.")
    await expect(dialog).to_be_hidden()
    await expect(page.get_by_text("With Ada")).to_be_visible()
    await assert_usable(page)

    await button(page, "Unpair").click()
    await button(dialog, "Unpair").click()
    await expect(page.get_by_text("It answers nobody until it is paired.")).to_be_visible()
    assert not (await iriis.get("/api/telegram"))["paired"]
