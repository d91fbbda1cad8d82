"""What an owner does on a page, and sees there."""

from datetime import UTC, datetime, timedelta

from scripts.web_app import WEB


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def replies(page):
    return page.get_by_role("article", name="Iriis")


def own_messages(page):
    return page.get_by_role("article", name="You")


def question(page):
    return page.get_by_role("region", name="Allow ")


async def say(page, text):
    await page.get_by_role("textbox", name="Message").fill(text)
    await button(page, "Send").click()


async def next_poll(page):
    """Spares a page that has `own_clock` the three seconds until it looks again."""
    await page.clock.fast_forward(3000)


async def fill(iriis, conversation, count, apart=timedelta(minutes=40)):
    """Numbered messages that end now. Each two share a time, which a cursor must cope with."""
    now = datetime.now(UTC)
    messages = [
        {
            "role": ("user", "assistant")[number % 2],
            "text": f"Line {number}",
            "created": (now - apart * ((count - 1 - number) // 2)).isoformat(),
        }
        for number in range(count)
    ]
    for start in range(0, count, 1000):
        path = f"/api/conversations/{conversation}/import"
        await iriis.post(path, messages=messages[start : start + 1000])


async def barriers(page):
    """What axe finds serious or critical on the page as it stands."""
    if not await page.evaluate("'axe' in window"):
        await page.evaluate((WEB / "node_modules/axe-core/axe.min.js").read_text())
    found = await page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
    return [
        (each["id"], node["html"][:150], node["failureSummary"])
        for each in found["violations"]
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]


async def assert_usable(page):
    """It has no barrier, and nothing scrolls sideways."""
    assert await barriers(page) == []
    too_wide = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
    assert not await page.locator("html, .scrolls, dialog").evaluate_all(too_wide)
