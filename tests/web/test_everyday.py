"""What every screen owes its owner: their place, their words, and a way back from an outage."""

from playwright.async_api import expect

from tests.web.acting import button, replies


async def test_the_focus_and_a_half_written_form_are_kept(iriis, page):
    title, dialog = page.get_by_role("heading", level=1), page.get_by_role("dialog")
    await page.get_by_role("link", name="Activity").press("Enter")
    await expect(page.get_by_text("Nothing done yet")).to_be_visible()
    await expect(title).to_be_focused()

    await page.goto(f"{iriis.url}/#/settings/devices")
    await button(page, "New webhook").press("Enter")
    await dialog.get_by_label("Name").fill("Letterbox")
    await dialog.get_by_label("Goal").fill("Say what has come.")
    await page.mouse.click(5, 5)
    await dialog.get_by_label("Goal").press("Control+Enter")
    await expect(dialog).to_contain_text("shown only this once")
    await page.keyboard.press("Escape")

    await button(page, "Revoke Letterbox").press("Enter")
    await button(dialog, "Revoke").press("Enter")
    await expect(page.get_by_text("Letterbox")).to_have_count(0)
    await expect(title).to_be_focused()


async def test_messages_in_a_row_are_timed_and_a_list_loads_after_an_outage(iriis, page):
    said = [("user", "Hello"), ("assistant", "Hello to you."), ("assistant", "Reminder: Bins")]
    messages = [
        {"role": role, "text": text, "created": f"2024-07-29T0{hour}:00:00Z"}
        for hour, (role, text) in enumerate(said)
    ]
    await iriis.post("/api/conversations/bins/import", messages=messages)
    await page.goto(f"{iriis.url}/#/chat/bins")
    await expect(replies(page)).to_have_count(2)
    await expect(page.locator(".arrival")).to_have_text(["04:00"])

    await page.context.set_offline(True)
    await page.get_by_role("link", name="Memory").click()
    await expect(page.get_by_text("This loads when Iriis is back.")).to_be_visible()
    await expect(page.get_by_text("Iriis cannot be reached")).to_have_count(1)
    await page.context.set_offline(False)
    await expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
