"""Chromium's camera shows a picture made here. What is perceived in it is staged."""

import base64
import io
import re

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageStat
from playwright.async_api import expect

from iriis.core.sight import Detection, Dial, Percept, Scale, Writing
from tests.camera.filming import Eyes, Staged, verdict
from tests.harness import eventually
from tests.receipts.calls import send
from tests.standins.openai import Reply
from tests.web.acting import assert_usable, button, question, replies, say
from tests.web.conftest import PHONE, PLAIN_HOST

SIZE = (720, 1280)
VALVE = (0.2, 0.3, 0.5, 0.45)
PERCEPT = Percept(
    detections=(Detection("valve", 0.9, VALVE),),
    lines=(Writing("Boiler 2", 0.9, (0.55, 0.32, 0.85, 0.36)),),
    dial=Dial(2.4637, 0.9, Scale(0, 4), (0.5, 0.58), (0.6, 0.52), "bar"),
)

# It seems to have a front and a back camera. `denied` refuses them, and `hide` hides the page.
WATCHING = """
    window.tracks = [];
    const { mediaDevices: devices } = navigator, ownOpen = devices.getUserMedia.bind(devices);
    devices.getUserMedia = async (wanted) => {
        if (window.denied) throw new DOMException("", "NotAllowedError");
        const stream = await ownOpen({ ...wanted, video: !!wanted.video });
        const { facingMode } = wanted.video ?? {};
        stream.getTracks()[0].getSettings = () => ({ facingMode, deviceId: facingMode });
        tracks.push(...stream.getTracks());
        return stream;
    };
    devices.enumerateDevices = async () =>
        ["user", "environment"].map((deviceId) => ({ kind: "videoinput", deviceId }));
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (data) {
        if (this.url.endsWith("camera")) window.socket = this;
        send.call(this, data);
    };
    window.hide = (value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    };
"""


def scene():
    picture = Image.new("RGB", SIZE, "lightsteelblue")
    draw = ImageDraw.Draw(picture)
    draw.rectangle([share * side for share, side in zip(VALVE, SIZE * 2, strict=True)], "red")
    draw.text((400, 402), "Boiler 2", "black", ImageFont.load_default(56))
    draw.circle((360, 742), 130, "white", "black", 8)
    draw.line((360, 742, 432, 666), "black", 8)
    return picture


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "film.y4m"
    luma, *colours = scene().convert("YCbCr").split()
    planes = [luma, *(each.reduce(2) for each in colours)]
    header = "YUV4MPEG2 W{} H{} F3:1 Ip A1:1 C420jpeg\nFRAME\n".format(*SIZE)
    film.write_bytes(header.encode() + b"".join(each.tobytes() for each in planes))
    return film


@pytest.fixture(scope="module")
async def browser(launch, film):
    async with await launch(
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ) as browser:
        yield browser


@pytest.fixture
def eyes(model):
    return Eyes(model)


@pytest.fixture
def sight(iriis):
    vars(iriis.backend)["perception"] = staged = Staged()
    return staged


@pytest.fixture
async def page(iriis, sign_in, sight):
    page = await sign_in(iriis, **PHONE)
    await page.evaluate(f"() => {{ {WATCHING} }}")
    await page.add_init_script(f"if (isSecureContext) {{ {WATCHING} }}")
    await button(page, "Menu").click()
    await page.get_by_role("link", name="Camera").click()
    return page


async def live(page):
    return await page.evaluate("tracks.filter((t) => t.readyState === 'live').map((t) => t.kind)")


async def turn_on(page, name="Start the camera"):
    await button(page, name).click()
    await expect(button(page, "Talk")).to_be_enabled()


def answers(page):
    return page.get_by_role("region", name="Answers")


def assert_is_the_scene(address):
    """It is not mirrored, cropped or drawn on."""
    picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    assert picture.width / picture.height == pytest.approx(SIZE[0] / SIZE[1], abs=0.01)
    difference = ImageChops.difference(picture, scene().resize(picture.size))
    assert max(ImageStat.Stat(difference).rms) < 20


async def assert_the_box_is_on_the_valve(page):
    box = await page.locator(".thing i").bounding_box()
    red, green, _ = Image.open(io.BytesIO(await page.screenshot())).convert("RGB").split()
    shown = ImageChops.subtract(red, green).point(lambda excess: excess > 200).getbbox()
    drawn = (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
    assert shown == pytest.approx(drawn, abs=5)


async def test_a_question_is_answered_from_the_picture_and_handed_on(page, eyes, sight, mail):
    sight.percept = PERCEPT
    await turn_on(page)
    await button(page, "Switch camera").click()
    await page.wait_for_function("() => document.querySelector('.mirrored')?.currentTime")
    assert await live(page) == ["video"]
    await expect(page.get_by_text("2.46 bar")).to_be_visible()
    await assert_the_box_is_on_the_valve(page)

    eyes.verdicts += [verdict("That valve is <b>leaking</b>.", "warning")]
    eyes.replies += [Reply(calls=[send()]), "Dana has the news."]
    await say(page, "What is wrong here? Tell Dana.")
    await expect(answers(page)).to_contain_text("Warning That valve is <b>leaking</b>.")
    [(words, [picture])] = eyes.looks
    assert "What is wrong here?" in words
    assert_is_the_scene(picture)
    await expect(question(page)).to_be_visible()
    await assert_usable(page)

    await page.evaluate("socket.close()")
    await page.wait_for_function("() => socket.readyState === WebSocket.OPEN")
    assert not mail.effects
    await button(page, "Approve").click()
    await expect(replies(page)).to_contain_text(re.compile("^Dana has the news.Send.*Succeeded$"))
    assert mail.effects == [("send_email", "dana@example.com")] and len(eyes.looks) == 1

    await page.locator("video").evaluate("(video) => video.pause()")  # So no frame is sent.
    await expect(page.get_by_text("2.46 bar")).to_be_hidden()


async def test_only_a_tap_turns_the_camera_on(iriis, page, new_page):
    await expect(button(page, "Start the camera")).to_be_visible()
    await assert_usable(page)
    assert await page.evaluate("window.denied = true; tracks.length") == 0
    await button(page, "Start the camera").click()
    await expect(page.get_by_role("alert").first).to_contain_text("Allow it in this site's")
    await page.evaluate("window.denied = false")
    await turn_on(page, "Try again")
    await button(page, "Options").click()
    await page.get_by_label("Goal").fill("Bleed the radiator")
    await button(page, "Close").click()
    await expect(page.get_by_text("Bleed the radiator")).to_be_visible()

    await page.evaluate("hide(true); hide(false); dispatchEvent(new Event('online'))")
    await expect(page.get_by_text("The camera is off")).to_be_visible()

    async def is_closed():
        return not (await iriis.get("/api/cameras"))["items"]

    await eventually(is_closed)
    assert await live(page) == []
    await turn_on(page, "Resume")
    await expect(page.get_by_text("Bleed the radiator")).to_be_visible()
    assert await live(page) == ["video"]

    await page.go_back()
    await expect(page.get_by_text("What can I do for you?")).to_be_visible()
    await page.go_forward()
    await expect(button(page, "Start the camera")).to_be_visible()
    assert await live(page) == []
    await turn_on(page)
    await page.reload()
    await expect(button(page, "Start the camera")).to_be_visible()
    assert await page.evaluate("tracks.length") == 0

    plain, address = await new_page(), iriis.url.replace("127.0.0.1", PLAIN_HOST)
    await plain.goto(address + (await iriis.post("/api/sign-in-links"))["path"])
    await plain.get_by_role("link", name="Camera").first.click()
    await expect(plain.get_by_text("the camera only to a secure page")).to_be_visible()
    await button(plain, "Watch another device").click()
    await expect(plain.get_by_text("No camera is open.")).to_be_visible()


async def test_a_procedure_is_set_up_and_run_while_another_device_watches(iriis, page, sign_in):
    await page.get_by_role("link", name="Instruments").click()
    await button(page, "Add").click()
    await page.get_by_label("Name").fill("Boiler gauge")
    await page.get_by_label("Unit").fill("bar")
    await page.get_by_label("High limit").fill("2.5")
    await page.get_by_label("Scale minimum").fill("0")
    await button(page, "Save").click()
    await expect(page.get_by_text("A scale has two ends.")).to_be_visible()
    await page.get_by_label("Scale maximum").fill("4")
    await button(page, "Save").click()
    await expect(page.get_by_text("from 0 bar to 4 bar · Safe up to 2.5 bar")).to_be_visible()

    await page.get_by_role("link", name="Procedures").click()
    await button(page, "Add").click()
    await page.get_by_label("Title").fill("Top up")
    await page.get_by_label("What to do").fill("Read the gauge")
    await page.get_by_label("Instrument").select_option("Boiler gauge")
    await button(page, "Add a step").click()
    await page.get_by_label("What to do").last.fill("Open the valve")
    await page.get_by_label("Done when").last.fill("The lever is in line")
    await button(page, "Move up").click()
    await assert_usable(page)
    await button(page, "Save").click()
    await expect(page.get_by_text("2 steps")).to_be_visible()
    [procedure] = (await iriis.get("/api/procedures"))["items"]
    assert [bool(each["instrument"]) for each in procedure["steps"]] == [False, True]

    await page.get_by_role("link", name="Live").click()
    await turn_on(page)
    await button(page, "Options").click()
    await expect(page.get_by_text("There is none.")).to_be_visible()  # Of the detector.
    await button(page, "Start Top up").click()
    step = page.get_by_role("region", name="Current step")
    await expect(step).to_contain_text("Open the valveDone when: The lever is in line")

    viewer = await sign_in(iriis)
    await viewer.goto(f"{iriis.url}/#/camera")
    await button(viewer, "Watch another device").click()
    await viewer.wait_for_function("() => document.querySelector('video').currentTime > 0.1")
    assert_is_the_scene(
        await viewer.locator("video").evaluate("""(video) => {
            const canvas = document.createElement("canvas");
            [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
            canvas.getContext("2d").drawImage(video, 0, 0);
            return canvas.toDataURL("image/jpeg");
        }""")
    )
    await expect(page.get_by_text("1 watching")).to_be_visible()
    await button(step, "Done").click()
    await expect(viewer.get_by_role("heading", name="Read the gauge")).to_be_visible()
    await expect(viewer.get_by_role("button")).to_have_accessible_name("Close the camera")
    await button(viewer, "Close the camera").click()
    await expect(page.get_by_text("1 watching")).to_be_hidden()

    await button(step, "End").click()
    await button(page.get_by_role("dialog"), "End").click()
    await expect(step).to_be_hidden()
    await button(page, "Close the camera").click()
    assert await live(page) == []
    await page.get_by_role("link", name="Records").click()
    await page.get_by_text("Top up").first.click()
    await expect(page.get_by_text("Marked as done")).to_be_visible()
    await expect(page.get_by_role("img", name="Step 1")).to_have_js_property("naturalHeight", 960)
