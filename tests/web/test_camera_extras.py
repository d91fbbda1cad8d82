"""The camera with real perception and speech, and its manuals, reviews and reports."""

import json

import pytest
from playwright.async_api import expect

from tests.camera.filming import verdict
from tests.files.test_media import recording
from tests.web import microphone
from tests.web.acting import assert_usable, button, say
from tests.web.test_camera import answers, eyes, film, live, page, turn_on  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
async def browser(launch, film):  # noqa: F811
    microphone.write(sound := film.with_name("sound.wav"), "What is the red thing?")
    async with await launch(
        *microphone.flags(sound), f"--use-file-for-fake-video-capture={film}"
    ) as browser:
        yield browser


@pytest.fixture
def sight():
    """Perception is not staged."""


async def test_a_spoken_question_is_answered_aloud(page, eyes):  # noqa: F811
    eyes.verdicts += [verdict("It is a valve."), verdict("Turn it to the left.")]
    await turn_on(page)
    await expect(page.locator(".writing")).to_contain_text(["Boiler"], timeout=90_000)
    await button(page, "Talk").click()
    await expect(answers(page)).to_contain_text("It is a valve.", timeout=90_000)
    await expect(page.get_by_placeholder("Speaking")).to_be_visible(timeout=60_000)
    assert "red thing" in eyes.looks[0][0] and await live(page) == ["video", "audio"]
    await assert_usable(page)

    await button(page, "Mute").click()
    assert await live(page) == ["video"]
    await say(page, "How do I open it?")
    await expect(answers(page)).to_contain_text("How do I open it? Turn it to the left.")
    await button(page, "Unmute").click()
    await page.evaluate("hide(true)")
    await expect(page.get_by_text("The camera is off")).to_be_visible()
    assert await live(page) == []


async def test_a_manual_is_added_and_a_wrong_clip_leaves_no_file(iriis, page):  # noqa: F811
    notes = {"name": "boiler.txt", "mimeType": "text/plain", "buffer": b"Keep it under 2 bar."}
    await turn_on(page)
    await button(page, "Options").click()
    await page.locator("input[type=file]").set_input_files(notes)
    await expect(page.get_by_text("boiler.txt is not a video.")).to_be_visible()
    assert (await iriis.get("/api/files"))["items"] == []

    await page.get_by_role("link", name="Close the camera and add one.").click()
    await page.get_by_role("link", name="Manuals").click()
    assert await live(page) == []
    await page.locator("input[type=file]").set_input_files(notes)
    await expect(page.get_by_text("Ready", exact=True)).to_be_visible()
    await assert_usable(page)
    await button(page, "Delete boiler.txt").click()
    await button(page, "Delete").click()
    await expect(page.get_by_text("No manuals yet")).to_be_visible()


async def test_reviews_and_a_report_arrive_in_the_view(iriis, page, model):  # noqa: F811
    timeline = [{"time": "0:00", "event": f"Turn {number}"} for number in range(12)]
    summaries = "A valve stays shut.", "A valve is opened."
    model.script(
        *(json.dumps({"summary": each, "problems": [], "timeline": timeline}) for each in summaries)
    )
    await iriis.post("/api/procedures", title="Drain", steps=[{"instruction": "Open the valve"}])
    await turn_on(page)
    await expect(page.locator(".writing")).to_contain_text(["Boiler"], timeout=90_000)
    await button(page, "Options").click()
    await page.get_by_label("What to look for").fill("Any drips?")
    await button(page, "The last 90 seconds").click()
    await expect(page.get_by_text(summaries[0])).to_be_in_viewport()
    assert "Any drips?" in str(model.requests[0])

    await button(page, "Options").click()
    await page.evaluate("hide(true); hide(false)")  # As a phone does, to pick a file.
    clip = {"name": "valve.mp4", "mimeType": "video/mp4", "buffer": recording("mp4", frames=40)}
    await page.locator("input[type=file]").set_input_files(clip)
    await turn_on(page, "Resume")
    await expect(page.get_by_text(summaries[1])).to_be_in_viewport(timeout=90_000)

    await button(page, "Options").click()
    await button(page, "Start Drain").click()
    await button(page, "Done").click()
    async with page.expect_download() as download:
        await answers(page).get_by_role("link").click(timeout=60_000)
    assert (await (await download.value).path()).read_bytes().startswith(b"%PDF")
