import shutil

import pytest
from playwright.async_api import async_playwright, expect

from scripts import web_app
from tests.receipts.conftest import iriis, mail, start_with_mail  # noqa: F401

expect.set_options(timeout=20_000)

# A page under this name is not a secure context, as one on a home network is not.
PLAIN_HOST = "iriis.test"
_DISABLED = [
    # Each window would start further renderers for these, which doubles its cost.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton",
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
    # The flag replaces Playwright's own list, of which these matter here.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,DestroyProfileOnBrowserClose",
    "AvoidUnnecessaryBeforeUnloadCheckSync,MediaRouter,OptimizationHints,PreconnectToSearch",
    "NetworkTimeServiceQuerying,LensOverlay,AimEnabled",
]
_FLAGS = [
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    f"--disable-features={','.join(_DISABLED)}",
]

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}

# For a test that calls `page.route`, which can miss the requests of a page with a service worker.
intercepting = pytest.mark.parametrize("service_workers", ["block"])


@pytest.fixture(scope="session")
async def launch():
    web_app.build(tools=True)
    async with async_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*_FLAGS, "--no-proxy-server", *flags]
        )


@pytest.fixture(scope="session")
async def browser(launch):
    return await launch()


@pytest.fixture
def service_workers():
    return "allow"


@pytest.fixture
async def new_page(browser, service_workers):
    """A page on a device of its own. A script error or a breach of the policy fails the test."""
    contexts, faults = [], []

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    async def new_page(*, own_clock=False, **options):
        defaults = DESKTOP | {"locale": "en-GB", "timezone_id": "Europe/Berlin"}
        defaults |= {"reduced_motion": "reduce", "service_workers": service_workers}
        contexts.append(await browser.new_context(**defaults | options))
        if own_clock:
            await contexts[-1].clock.install()
        page = await contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", on_console)
        return page

    yield new_page
    for context in contexts:
        await context.close()
    assert not faults


@pytest.fixture
def sign_in(new_page):
    async def sign_in(iriis, **options):  # noqa: F811
        page = await new_page(**options)
        await page.goto(iriis.url + (await iriis.post("/api/sign-in-links"))["path"])
        return page

    return sign_in


@pytest.fixture
async def page(iriis, sign_in):  # noqa: F811
    return await sign_in(iriis)
