import asyncio

from playwright.async_api import expect

from tests.harness import eventually
from tests.standins.drawer import TAKE, picture
from tests.standins.openai import Reply
from tests.web.acting import assert_usable, button, own_messages, replies, say
from tests.web.conftest import PHONE, intercepting

GIVE = """([kind, name, size]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(size).fill(97)], name));
    const options = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
    const Event = kind === "paste" ? ClipboardEvent : DragEvent;
    document.querySelector("textarea").dispatchEvent(new Event(kind, options));
}"""


async def choose(page, name, content=b"Some words.", type="text/plain"):
    async with page.expect_file_chooser() as chooser:
        await button(page, "Attach files").click()
    await (await chooser.value).set_files({"name": name, "mimeType": type, "buffer": content})


def chips(page):
    return page.get_by_role("list", name="Attachments").get_by_role("listitem")


async def stored(iriis, *names):
    async def agree():
        return [each["name"] for each in reversed(await iriis.items("/api/files"))] == [*names]

    await eventually(agree)


async def test_files_are_attached_shown_downloaded_and_deleted(drawer, start, sign_in, model):
    iriis = await start(drawer.config)
    page = await sign_in(iriis, **PHONE)
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await choose(page, "cat.png", picture(), "image/png")
    await page.evaluate(GIVE, ["paste", "pasted.txt", 5])
    await page.evaluate(GIVE, ["drop", "dropped.txt", 5])
    await page.evaluate(GIVE, ["drop", "empty.txt", 0])
    await expect(page.get_by_role("alert")).to_have_text("“empty.txt” is empty.")
    await expect(chips(page).last).to_have_text("dropped.txtText · 5 B")
    await button(page, "Remove dropped.txt").click()
    await stored(iriis, "cat.png", "pasted.txt")

    drawer.files = [("chart.png", "image/png", picture()), ("a.csv", "text/csv", b"a,b")]
    model.script(Reply(calls=[TAKE]), "Here they are [file:5]. [file:4]")
    await button(page, "Send").click()
    await button(replies(page), "Copy").click()
    assert await page.evaluate("navigator.clipboard.readText()") == "Here they are."
    await expect(own_messages(page).get_by_alt_text("cat.png")).to_have_js_property(
        "naturalWidth", 64
    )
    await expect(page.locator("body")).not_to_contain_text("file:")
    await assert_usable(page)

    await button(page, "chart.png").click()
    await expect(page.get_by_role("dialog").get_by_alt_text("chart.png")).to_be_visible()
    await page.keyboard.press("Escape")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download a.csv").click()
    assert (await (await download.value).path()).read_bytes() == b"a,b"

    await page.goto(f"{iriis.url}/#/settings/files")
    for name in ("pasted.txt", "a.csv"):
        await button(page, f"Delete {name}").click()
        await button(page, "Delete").click()
        await expect(page.get_by_text(name)).to_have_count(0)
    await page.go_back()
    await expect(own_messages(page)).to_contain_text("pasted.txt was deleted.")
    await expect(replies(page)).to_contain_text("A file was deleted.")


@intercepting
async def test_a_message_waits_for_its_files_through_failures_and_a_reload(iriis, page):
    held = asyncio.Queue()
    await page.route("**/api/files", held.put)
    await choose(page, "a.txt")
    await (await held.get()).fulfill(status=422, json={"detail": "It is damaged."})
    await expect(chips(page)).to_contain_text("It is damaged.")
    await say(page, "Read it.")
    await expect(page.get_by_text("“a.txt” was not uploaded.")).to_be_visible()

    await button(page, "Retry a.txt").click()
    await held.get()
    await button(page, "Send").click()
    await say(page, "And then this.")
    await choose(page, "cancelled.txt")
    await button(page, "Remove cancelled.txt").click()
    await expect(page.get_by_text("Waiting to be sent")).to_have_count(2)
    await page.reload()
    route = await held.get()
    assert await iriis.messages() == []
    await page.context.set_offline(True)
    await route.abort()
    await page.unroute("**/api/files")
    await choose(page, "b.txt")
    await expect(chips(page)).to_contain_text(["Waiting for Iriis"] * 2)

    await page.context.set_offline(False)
    await expect(replies(page)).to_have_count(2)
    await stored(iriis, "a.txt", "b.txt")
    own = [text for role, text in await iriis.messages() if role == "user"]
    assert own == ["[attachment file:1 a.txt]\nRead it.", "And then this."]
    assert (await iriis.http.get("/api/files/1")).text == "Some words."
    await expect(chips(page)).to_have_text(["b.txtText · 11 B"])


@intercepting
async def test_too_large_and_too_many_are_refused_before_they_are_sent(page, tmp_path):
    await page.route("**/api/files", lambda route: None)
    with (tmp_path / "film.mov").open("wb") as file:
        file.truncate(200_000_001)
    await page.locator("input[type=file]").set_input_files(tmp_path / "film.mov")
    await expect(page.get_by_role("alert")).to_contain_text("too large. A file can have 200 MB.")
    await expect(chips(page)).to_have_count(0)
    for number in range(11):
        await page.evaluate(GIVE, ["drop", f"{number}.txt", 1])
    await expect(page.get_by_role("alert")).to_contain_text("can have 10 files")
    await expect(chips(page)).to_have_count(10)
