import httpx2
from playwright.async_api import expect


async def test_a_webhook_is_made_and_revoked_in_the_app(iriis, page):
    await page.goto(f"{iriis.url}/#/settings/devices")
    await page.get_by_role("button", name="New webhook").click()
    await page.get_by_label("Name", exact=True).fill("Letterbox")
    await page.get_by_label("Goal").fill("Say what has come.")
    await page.get_by_role("button", name="Create").click()
    address = await page.get_by_text("?key=iriis_hook_").inner_text()
    await page.keyboard.press("Escape")
    async with httpx2.AsyncClient() as sender:
        # Past the secret, it is the body that is refused.
        assert (await sender.post(address, content=b"\xff")).status_code == 415
        await page.get_by_role("button", name="Revoke Letterbox").click()
        await page.get_by_role("button", name="Revoke", exact=True).click()
        await expect(page.get_by_text("Say what has come.")).to_have_count(0)
        assert (await sender.post(address, content=b"\xff")).status_code == 401
