from playwright.async_api import expect

from tests.standins.openai import Reply
from tests.web.acting import assert_usable, button, say
from tests.web.conftest import PHONE
from tests.workspace.repositories import LINES, running, settings_for, snapshot

EDIT = """
    sed -i 's/^line 5$/<img src=x onerror=alert(1)>/; s/^line 30$/thirty/' a.txt
    mv old.sh run.sh; chmod +x run.sh; printf '%0200d\\r\\nend' 7 > 'new file.txt'
"""


async def test_changes_are_approved_hunk_by_hunk(start, sign_in, model, tmp_path_factory):
    root, variables = settings_for(tmp_path_factory, {"a.txt": LINES, "old.sh": b"true\n"})
    page = await sign_in(await start(**variables))
    in_menu = page.get_by_role("navigation", name="Main").get_by_role("link", name="Changes")
    model.script(*running(EDIT), Reply("It is ready for your review."))
    await expect(page.get_by_role("link", name="Settings")).to_be_visible()
    await expect(in_menu).to_have_count(0)
    await say(page, "Tidy up my repo")
    await page.get_by_role("link", name="review it in the app", exact=True).click()
    await expect(in_menu).to_contain_text("1")
    await expect(page.get_by_text("<img src=x onerror=alert(1)>")).to_be_visible()
    await expect(button(page, "Apply 0 of 5")).to_be_disabled()

    await page.set_viewport_size(PHONE["viewport"])
    await page.get_by_label("Approve a.txt: At line 30").check()
    await page.get_by_label("Approve run.sh: Renamed from old.sh").check()
    await assert_usable(page)
    await button(page, "Apply 2 of 5").dblclick()
    await expect(page.get_by_text("Applied 2 of 5 changes")).to_be_visible()
    assert snapshot(root) == {
        "a.txt": (LINES.replace(b"line 30", b"thirty"), False),
        "run.sh": (b"true\n", False),
    }
    await page.get_by_role("main").get_by_role("link", name="Conversation").click()
    await expect(page.get_by_role("main").get_by_text("I applied 2 of 5").first).to_be_visible()
