import json
import re
from functools import partial

import pytest
from playwright.async_api import expect

from iriis.voice.sound import FRAME_SECONDS
from tests.harness import eventually
from tests.receipts.calls import send
from tests.standins.openai import Reply
from tests.web import microphone
from tests.web.acting import assert_usable, button, own_messages, question, replies, say
from tests.web.conftest import PHONE, PLAIN_HOST, intercepting
from tests.web.test_schedule import due, ringing

DENTIST = "Remind me to call the dentist."
NOTES = "Good morning.", "Thank you."
ANSWER = "The weather will be sunny tomorrow."
STORY = "Once there was a king. He lived in a castle by the sea. " + "The end is far away. " * 9

# Records what reaches the speaker. `dropAfter` sends cut the socket, and `hold` blocks the sound.
WATCHING = """
    window.tracks = [];
    window.dropAfter = Infinity;
    const { mediaDevices: devices } = navigator, ownOpen = devices.getUserMedia.bind(devices);
    devices.getUserMedia = async (wanted) => {
        if (window.denied) throw new DOMException("", "NotAllowedError");
        const stream = await ownOpen(wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };
    const { send } = WebSocket.prototype, { connect } = AudioNode.prototype;
    WebSocket.prototype.send = function (data) {
        window.socket = this;
        if (dropAfter-- > 0) return send.call(this, data);
        dropAfter = Infinity;
        this.close();
    };
    window.AudioContext = class extends AudioContext {
        constructor() {
            super({ sampleRate: window.rate });
            if (window.hold) this.suspend();
            this.tap = this.createMediaStreamDestination();
            window.speaker = new MediaRecorder(this.tap.stream);
            speaker.start();
        }
        async resume() { if (!window.hold) await super.resume(); }
    };
    AudioNode.prototype.connect = function (to) {
        if (to === this.context.destination) connect.call(this, this.context.tap);
        return connect.call(this, to);
    };
    window.played = () => new Promise((resolve) => {
        speaker.ondataavailable = async ({ data }) => resolve([...(await data.bytes())]);
        speaker.stop();
    });
"""


@pytest.fixture(scope="module")
def microphone_file(tmp_path_factory):
    return tmp_path_factory.mktemp("microphone") / "sound.wav"


@pytest.fixture(scope="module")
async def browser(launch, microphone_file):
    async with await launch(*microphone.flags(microphone_file)) as browser:
        yield browser


@pytest.fixture
def will_say(microphone_file):
    will_say = partial(microphone.write, microphone_file)
    will_say("")
    return will_say


@pytest.fixture
async def page(iriis, new_page, will_say):
    """`page.sent` has what it has sent over its sockets."""
    page = await new_page(**PHONE)
    page.sent = []

    def note(data):
        page.sent.append(json.loads(data) if isinstance(data, str) else {"type": "sound"})

    page.on("websocket", lambda socket: socket.on("framesent", note))
    await page.add_init_script(f"if (isSecureContext) {{ {WATCHING} }}")
    await page.goto(iriis.url + (await iriis.post("/api/sign-in-links"))["path"])
    await expect(button(page, "Talk")).to_be_visible()
    return page


def words(text):
    return re.findall(r"\w+", text.lower())


def sent(page, kind):
    return [each for each in page.sent if each["type"] == kind]


async def is_now(page, state):
    await expect(page.get_by_role("heading", name=state, exact=True)).to_be_visible()


async def microphones(page):
    return await page.evaluate("tracks.filter((each) => each.readyState === 'live').length")


async def words_in(iriis, recording):
    response = await iriis.http.post("/api/transcribe", files={"file": ("a.webm", recording)})
    return words(response.raise_for_status().json()["text"])


def asked(model):
    return " ".join(words(str(model.requests[-1]["messages"][-1]["content"])))


async def test_a_conversation_is_held_aloud_across_dropped_sockets(iriis, page, model, will_say):
    will_say(DENTIST)
    model.script(ANSWER, STORY, Reply(calls=[("go_to_sleep", {})]), "Goodbye.")
    await page.evaluate("rate = 44100, dropAfter = 40")  # In the middle of the question.
    await button(page, "Talk").click()
    await expect(replies(page)).to_have_text(ANSWER, timeout=60_000)
    await is_now(page, "Listening")
    assert " ".join(words(DENTIST)) in asked(model) and len(model.requests) == 1
    assert words(await own_messages(page).inner_text()) == words(DENTIST)
    assert await words_in(iriis, bytes(await page.evaluate("played()"))) == words(ANSWER)
    first, second = sent(page, "start")
    assert first["session"] == second["session"]
    heard = [each["frame"] for each in sent(page, "heard")]
    assert heard == list(range(1, len(heard) + 1)) and len(heard) > 10
    await assert_usable(page)

    await say(page, "Tell me a story")
    await expect(replies(page).last).to_contain_text("Once there was a king.")
    note = json.dumps({"type": "note", "text": "Loading."})
    await page.evaluate("(data) => socket.dispatchEvent(new MessageEvent('message', {data}))", note)
    await expect(page.get_by_text("Loading.")).to_be_visible()
    await page.evaluate("socket.close()")
    await expect(replies(page).last).to_contain_text("by the sea.")
    await expect(page.get_by_text("Loading.")).to_be_hidden()
    await button(page, "Stop").click()
    await is_now(page, "Listening")
    await expect(replies(page).last).to_have_text(STORY.partition(" The end")[0])
    assert {"type": "sound"} not in page.sent[-10:], "Silence is not sent."

    async def kept():
        _, text = (await iriis.messages())[-1]
        return "[interrupted]" in text and text

    assert (await eventually(kept)).startswith("Once there was a king. [interrupted]")

    await button(page, "Mute").click()
    await is_now(page, "Muted")
    assert await microphones(page) == 0
    await say(page, "That is all")
    await expect(button(page, "Wake")).to_be_visible()
    await page.reload()
    await is_now(page, "Asleep")
    assert await page.evaluate("tracks.length") == 0 and len(sent(page, "start")) == 3
    await page.goto(f"{iriis.url}/#/activity/wakes")
    await expect(page.get_by_text(re.compile("microphone .* 2 reconnections"))).to_be_visible()


async def test_an_answered_call_speaks_first_once_it_may(iriis, page):
    call = await due(iriis, "call", "Get up")
    await page.evaluate("hold = denied = true")
    await button(ringing(page), "Answer").click()
    await expect(page.get_by_role("alert").first).to_contain_text("The microphone is blocked")
    await expect(replies(page)).to_contain_text("I called about this", timeout=60_000)
    assert (await iriis.get(f"/api/calls/{call}"))["status"] == "answered"
    assert not sent(page, "heard")

    await page.evaluate("hold = denied = false")
    await button(page, "Tap to talk").click()
    await is_now(page, "Speaking")
    await is_now(page, "Listening")
    assert sent(page, "heard")[0]["frame"] == 1

    await button(page, "End").click()
    await expect(button(page, "Talk")).to_be_visible()
    assert await microphones(page) == 0


@pytest.mark.slow
async def test_a_question_is_answered_by_push_to_talk(page, model, will_say):
    model.script(Reply(calls=[send("a@b.org")]), "Sent.")
    await button(page, "Talk").click()
    await is_now(page, "Listening")
    await button(page, "Mute").click()
    await say(page, "Send the email")
    await expect(question(page)).to_be_visible()
    await expect(replies(page).last).to_contain_text("Is that what you want?")
    will_say("Yes.")
    await button(page, "Push to talk").click()
    await expect(button(page, "Hold to talk")).to_be_visible()
    await page.get_by_role("heading", name="Voice").focus()
    page.sent.clear()
    await page.keyboard.down("Space")
    chunks = (microphone.QUIET_SECONDS + 1.3) / FRAME_SECONDS
    await eventually(lambda: len(sent(page, "sound")) > chunks)
    await page.keyboard.up("Space")
    await expect(replies(page).last).to_contain_text("Succeeded")
    await expect(question(page)).to_have_count(0)
    assert len(sent(page, "press")) == len(sent(page, "release")) == 1
    await assert_usable(page)

    await page.reload()
    await button(page, "Wake").click()
    await expect(button(page, "Hold to talk")).to_be_visible()


@pytest.mark.slow
async def test_a_silent_socket_is_replaced_and_speech_interrupts(iriis, page, model, will_say):
    model.script(STORY, ANSWER)
    await button(page, "Talk").click()
    await is_now(page, "Listening")
    await button(page, "Mute").click()
    await page.evaluate("socket.onmessage = null")
    await say(page, "Tell me a story")
    await expect(replies(page).last).to_contain_text("by the sea.", timeout=40_000)
    assert len(sent(page, "start")) == 2

    will_say(DENTIST)
    await page.get_by_role("button", name=re.compile("mute", re.I)).click()
    await expect(replies(page).last).to_have_text(ANSWER, timeout=30_000)
    _, (_, kept), (_, said), _ = await iriis.messages()
    assert kept.startswith("Once there was a king.") and kept.endswith("[interrupted]")
    assert "dentist" in words(said)


@intercepting
async def test_each_voice_note_is_a_whole_file_and_none_is_lost(iriis, page, model, will_say):
    model.script("Noted.", "Very well.")
    messages = page.get_by_role("list", name="Voice notes")

    async def note(text, until, then="Send the voice note"):
        will_say(text)
        await button(page, "Record a voice note").click()
        await page.wait_for_function(
            "(time) => document.querySelector('[role=timer]')?.textContent >= time", arg=until
        )
        await button(page, then).click()

    await page.route("**/api/transcribe", lambda route: route.abort(), times=1)
    for text in NOTES:
        await note(text, f"0:{microphone.QUIET_SECONDS + 2:02}")
    await expect(own_messages(page)).to_have_count(1, timeout=60_000)
    await expect(messages).to_contain_text("is not sent. Iriis cannot be reached.")
    await assert_usable(page)
    await button(messages, "Send it").click()
    await expect(replies(page)).to_contain_text(["Noted.", "Very well."])

    await note(DENTIST, "0:00", "Cancel the voice note")
    await note("", "0:01")
    await expect(page.get_by_text("No words were heard")).to_be_visible()
    said = [words(text) for role, text in await iriis.messages() if role == "user"]
    assert said == [words(NOTES[1]), words(NOTES[0])] and await microphones(page) == 0

    link = (await iriis.post("/api/sign-in-links"))["path"]
    await page.goto(iriis.url.replace("127.0.0.1", PLAIN_HOST) + link)
    await button(page, "Talk").click()
    await expect(page.get_by_role("alert").first).to_contain_text("Open Iriis over HTTPS")


@pytest.mark.slow
async def test_a_revoked_key_closes_the_microphone(iriis, page):
    await button(page, "Talk").click()
    await is_now(page, "Listening")
    for key in await iriis.items("/api/keys"):
        await iriis.http.delete(f"/api/keys/{key['id']}")
    await page.wait_for_function("() => tracks.every((each) => each.readyState === 'ended')")
    assert len(sent(page, "start")) == 1
