import pytest
from playwright.async_api import expect

from tests.receipts.calls import save, send
from tests.standins.openai import Reply
from tests.web.acting import barriers, button, question, say
from tests.web.conftest import DESKTOP, PHONE
from tests.web.test_chat import MARKDOWN

SCREENS = {
    "activity/ledger": "Turn in Temporal",
    "activity/errors": "no-such-program",
    "activity/models": "openai:stand-in",
    "settings/general": "Europe/Berlin",
    "settings/models": "OpenRouter",
    "settings/tools": "Down",
    "settings/notifications": "NTFY_URL",
    "settings/files": "No files yet",
    "settings/devices": "This device",
}


@pytest.mark.parametrize(
    ("device", "theme"), [(PHONE, "dark"), (DESKTOP, "light")], ids=["phone", "desktop"]
)
async def test_every_screen_fits_and_has_no_serious_barrier(
    start, sign_in, new_page, model, mail, device, theme
):
    servers = {"mail": {"url": mail.url, "tools": {"save_file": "auto"}}}
    servers["broken"] = {"command": "no-such-program"}
    iriis = await start(servers, TEMPORAL_UI_URL="http://temporal.test")

    async def check(page):
        assert await barriers(page) == []
        too_wide = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
        assert not await page.locator("html, .scrolls, .tabs").evaluate_all(too_wide)

    outside = await new_page(color_scheme=theme, **device)
    await outside.goto(iriis.url)
    await expect(button(outside, "Sign in")).to_be_visible()
    await check(outside)

    page = await sign_in(iriis, color_scheme=theme, **device)
    await expect(page.get_by_text("What can I do for you?")).to_be_visible()
    await check(page)
    model.script(Reply(calls=[save("broken" * 30)]), MARKDOWN, Reply(calls=[send(body="x" * 200)]))
    await say(page, "Save it " + "y" * 200)
    await page.get_by_text("Failed", exact=True).click()
    await say(page, "Email Dana")
    await expect(question(page)).to_be_visible()
    await check(page)
    if device is PHONE:
        await button(page, "Menu").click()
    await expect(page.get_by_text("Needs you")).to_be_visible()
    await check(page)

    for screen, sign in SCREENS.items():
        await page.goto(f"{iriis.url}/#/{screen}")
        await expect(page.get_by_text(sign).first).to_be_visible()
        await check(page)
    await button(page, "Pair a device").click()
    await expect(page.get_by_role("img", name="QR code")).to_be_visible()
    await check(page)

    await page.get_by_role("dialog").evaluate("(box) => box.append(new Image(9, 9))")
    assert [barrier for barrier, *_ in await barriers(page)] == ["image-alt"]


async def test_the_first_load_is_small_and_the_app_can_be_installed(iriis, new_page):
    page = await new_page()
    requests = []
    page.on("requestfinished", requests.append)
    link = (await iriis.post("/api/sign-in-links"))["path"]
    response = await page.goto(iriis.url + link)
    await expect(page.get_by_text("What can I do for you?")).to_be_visible()

    sizes = [(await each.sizes())["responseBodySize"] for each in list(requests)]
    assert 20_000 < sum(sizes) < 150_000
    policy = response.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    browser = await page.context.new_cdp_session(page)
    errors = (await browser.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {each["errorId"] for each in errors} <= {"in-incognito"}
    assert (await browser.send("Page.getAppManifest"))["errors"] == []
