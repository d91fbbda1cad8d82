import json

import pytest
from playwright.async_api import expect

from iriis.store import wakes
from tests.api.test_setup import keyless, ollama  # noqa: F401
from tests.harness import eventually
from tests.turns.test_chat import texts
from tests.web.acting import assert_usable, button, next_poll
from tests.web.conftest import PHONE

PLAN = {"thought": "A quiet day.", "plan": ["Read up on ferries."], "hobbies": ["Haiku"]}
DECISION = {"thought": "It may rain later.", "action": "message", "text": "Umbrella weather."}


def switch(page):
    return page.get_by_role("switch", name="Let Iriis act on its own")


@pytest.mark.parametrize("wanted", [False, True])
async def test_the_first_run_leaves_it_off_unless_it_is_turned_on(keyless, sign_in, wanted):  # noqa: F811
    iriis = await keyless()
    page = await sign_in(iriis, **PHONE)
    await expect(switch(page)).not_to_be_checked()
    if wanted:
        await switch(page).click()
        await assert_usable(page)
    await button(page, "Go on with the local model").click()
    await expect(page.get_by_role("textbox", name="Message")).to_be_visible()
    assert (await iriis.get("/api/autonomy"))["on"] is wanted


async def test_it_is_bounded_switched_on_and_read(start, sign_in, model):
    iriis = await start()
    model.respond = lambda request: json.dumps(
        PLAN if "planning your own day" in texts(request, "system")[0] else DECISION
    )
    page = await sign_in(iriis, own_clock=True, color_scheme="dark", **PHONE)
    dialog = page.get_by_role("dialog")
    await page.goto(f"{iriis.url}/#/autonomy")
    await expect(page.get_by_text("22:00 to 08:00")).to_be_visible()
    await button(page, "Change").click()
    await dialog.get_by_label("Rest until").fill("22:00")
    await dialog.get_by_label("Tokens a day").fill("50000")
    await dialog.get_by_label("Messages and calls a day").fill("0")
    await assert_usable(page)
    await button(dialog, "Save").click()
    await expect(page.get_by_text("0 of 50,000")).to_be_visible()
    await switch(page).click()

    async def has_decided():
        return len(await iriis.items("/api/wakes")) == 2

    await eventually(has_decided)
    await next_poll(page)
    await expect(page.get_by_text("Read up on ferries.")).to_be_visible()
    await expect(page.get_by_text("Next wake")).to_be_visible()
    await assert_usable(page)

    await page.get_by_role("link", name="Thoughts").click()
    thought = page.get_by_role("article", name="Wanted to write to you")
    for words in ("It may rain later.", "Umbrella weather.", "Held back.", "used up"):
        await expect(thought).to_contain_text(words)
    await assert_usable(page)

    await page.get_by_role("link", name="Projects").click()
    await button(page, "Add").click()
    await dialog.get_by_label("Title").fill("Ferry routes")
    await button(dialog, "Save").click()
    await expect(page.get_by_text("Project · from you")).to_be_visible()
    await page.get_by_text("Haiku").click()
    await button(page, "Set aside").click()
    await expect(button(page, "Take up again")).to_be_visible()
    await assert_usable(page)
    await button(page, "Delete").click()
    await button(dialog, "Delete").click()
    await expect(page.get_by_text("Haiku")).to_have_count(0)

    await wakes.set_halted(iriis.backend.db, "The key was refused.")
    await page.get_by_role("link", name="Overview").click()
    await expect(page.get_by_text("The key was refused.")).to_be_visible()
    await assert_usable(page)
    await switch(page).click()
    await expect(switch(page)).not_to_be_checked()
    assert not (await iriis.get("/api/autonomy"))["on"]
