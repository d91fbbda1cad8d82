"""The real service worker and app. Chromium cannot subscribe offline, so that call is replaced."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from playwright.async_api import expect

from tests.channels.conftest import service  # noqa: F401
from tests.channels.support import subscribe, unwatched
from tests.harness import eventually
from tests.standins.openai import Reply
from tests.web.acting import barriers, button, replies, say
from tests.web.conftest import PHONE, PLAIN_HOST

ALLOWED = {"permissions": ["notifications"]}
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"

SUBSCRIBING = """() => {
    let held = null;
    PushManager.prototype.getSubscription = async () => held;
    PushManager.prototype.subscribe = async (options) => {
        const json = await newDevice(options.applicationServerKey);
        return (held = { toJSON: () => json, unsubscribe: async () => (held = null) });
    };
}"""
SHOWN = """async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(
    ({ title, body, tag, silent, requireInteraction, actions }) =>
        ({ title, body, tag, silent, requireInteraction, actions: actions.map((a) => a.title) }))"""
# A click that the browser did not make may neither focus a window nor open one.
CLICK = """async ([tag, action]) => {
    WindowClient.prototype.focus = async function () { return this; };
    const [notification] = await registration.getNotifications({ tag });
    const event = new NotificationEvent("notificationclick", { notification, action });
    let work;
    event.waitUntil = (promise) => (work = promise);
    dispatchEvent(event);
    await work;
    while ((await registration.getNotifications({ tag })).length);
}"""
# Asked for its notifications while it is showing one, Chromium may forget that one as stale.
COUNT_SHOWN = """() => {
    const show = registration.showNotification.bind(registration);
    self.finished = 0;
    registration.showNotification = (...given) => show(...given).then(() => void finished++);
}"""
HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
async def iriis(start, service, ntfy):  # noqa: F811
    return await start(IRIIS_WEB_ALLOW=service.host, NTFY_URL=ntfy.url)


async def pusher(page, origin):
    """A function that fires a push event at the page's service worker."""
    await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    session, found = await page.context.new_cdp_session(page), []
    session.on(
        "ServiceWorker.workerRegistrationUpdated", lambda e: found.extend(e["registrations"])
    )
    await session.send("ServiceWorker.enable")
    await eventually(lambda: found)
    [worker] = page.context.service_workers
    await worker.evaluate(COUNT_SHOWN)

    async def push(data, title):
        """The notification that it leads to."""
        message = {"origin": origin, "registrationId": found[0]["registrationId"], "data": data}
        before = await worker.evaluate("finished")
        await session.send("ServiceWorker.deliverPushMessage", message)
        await eventually(lambda: worker.evaluate(f"finished > {before}"))
        return await eventually(lambda: shown(page, title))

    return push


async def shown(page, title):
    return next((each for each in await page.evaluate(SHOWN) if each["title"] == title), None)


async def test_every_push_is_shown_over_a_visible_page_and_a_ring_can_be_acted_on(
    iriis,
    sign_in,
    service,  # noqa: F811
):
    device = await subscribe(iriis, service)
    soon = datetime.now(UTC) + timedelta(seconds=1)
    call = (await iriis.post("/api/calls", when=soon.isoformat(), reason="Time to get up"))["id"]
    ringing = json.dumps((await device.wait_for(1)).data)

    page = await sign_in(iriis, **ALLOWED)
    push = await pusher(page, iriis.url)
    [worker] = page.context.service_workers
    assert await page.evaluate("document.visibilityState") == "visible"
    await page.evaluate(
        "window.told = []; navigator.serviceWorker.onmessage = (e) => told.push(e.data); 0"
    )

    async def was_told(**message):
        await eventually(lambda: page.evaluate("told.length"))
        assert (await page.evaluate("told.splice(0)"))[-1] == message

    # Kept from going there, the app does not answer the call that is yet to be declined.
    await page.evaluate("history.pushState = () => {}; 0")
    for action, path in {"": f"/#/call/{call}", "answer": f"/#/call/{call}/answer"}.items():
        notification = await push(ringing, "Iriis is calling")
        assert notification["requireInteraction"] and notification["body"] == "Time to get up"
        assert notification["actions"] == ["Answer", "Decline"]
        await was_told(kind="call", call=call)
        await worker.evaluate(CLICK, [call, action])
        await was_told(kind="open", path=path)
    await page.evaluate("delete history.pushState")

    await push(ringing, "Iriis is calling")
    await worker.evaluate(CLICK, [call, "decline"])
    assert (await iriis.get(f"/api/calls/{call}"))["status"] == "declined"
    ended = json.dumps((await device.wait_for(2)).data)

    await push(ringing, "Iriis is calling")
    quiet = await push(ended, "Iriis has stopped ringing")
    assert quiet["silent"] and not quiet["requireInteraction"]
    assert not await shown(page, "Iriis is calling")

    await push("not JSON", "Iriis")
    tag = str(uuid4())
    await push(json.dumps({"title": "Ferns", "tag": tag, "path": "/#/chat/garden"}), "Ferns")
    await worker.evaluate(CLICK, [tag, ""])
    await expect(page).to_have_url(f"{iriis.url}/#/chat/garden")


async def test_push_is_turned_on_tested_and_turned_off(iriis, sign_in, service):  # noqa: F811
    devices = []

    def new_device(key):
        devices.append(service.device(key))
        return devices[-1].subscription

    page = await sign_in(iriis, **ALLOWED, **PHONE)
    await page.expose_function("newDevice", new_device)
    await page.evaluate(SUBSCRIBING)
    await page.goto(f"{iriis.url}/#/settings/notifications")
    await button(page, "Turn on").click()
    await expect(button(page, "Turn off")).to_be_visible()
    await button(page, "Send a test").click()
    outcome = page.get_by_role("region", name="Test")
    await expect(outcome.get_by_text("Sent", exact=True)).to_have_count(2)
    assert devices[0].kinds == ["test"]

    devices[0].failures.append(403)
    await button(page, "Send a test").click()
    await expect(outcome).to_contain_text("answered 403")
    await expect(page.get_by_role("region", name="Recent failures")).to_contain_text("403")
    await expect(page.get_by_role("region", name="ntfy")).to_contain_text("Working")
    assert await barriers(page) == []
    await button(page, "Turn off").click()
    await expect(button(page, "Turn on")).to_be_visible()
    assert await iriis.items("/api/push/subscriptions") == []


async def test_a_device_that_cannot_have_push_is_told_why(iriis, new_page):
    denied = "Object.defineProperty(Notification, 'permission', { value: 'denied' })"
    for address, options, script, words in [
        (iriis.url.replace("127.0.0.1", PLAIN_HOST), {}, "", "only on a secure page"),
        (iriis.url, {}, denied, "are blocked on this device"),
        (iriis.url, PHONE | {"user_agent": IPHONE}, "delete window.PushManager", "Home Screen"),
    ]:
        page = await new_page(**options)
        await page.add_init_script(script)
        link = (await iriis.post("/api/sign-in-links"))["path"]
        await page.goto(f"{address}{link}#/settings/notifications")
        await expect(page.get_by_role("region", name="Push")).to_contain_text(words)
        await expect(button(page, "Turn on")).to_be_disabled()


async def test_a_hidden_page_lets_go_of_its_turn_and_picks_it_up_again(iriis, page, model, ntfy):
    first, second = (Reply("Ferns like shade. Cacti do not.", pause_after=24) for _ in range(2))
    model.script(first, second)

    async def is_watched():
        return not await unwatched(iriis)

    for held in (first, second):
        await say(page, "Tell me")
        await eventually(held.paused)
        await page.evaluate(HIDE, True)
        await eventually(lambda: unwatched(iriis))
        if held is first:
            await page.evaluate(HIDE, False)
            await eventually(is_watched)
            held.resume.set()
            await expect(replies(page)).to_contain_text("Ferns like shade. Cacti do not.")
            assert await iriis.items("/api/deliveries") == []

    second.resume.set()
    assert [each["message"] for each in await ntfy.wait_for(1)] == [
        "Ferns like shade. Cacti do not."
    ]
    await page.evaluate(HIDE, False)
    await expect(replies(page).nth(1)).to_contain_text("Ferns like shade. Cacti do not.")
