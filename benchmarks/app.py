"""The app's first load, and how long a conversation takes to open, short against long.

    python -m benchmarks.app

It needs `chromium` on PATH. Run this on an idle machine.
"""

import asyncio
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.async_api import async_playwright

from scripts import web_app
from tests.harness import Processes, environment_for
from tests.standins.openai import OpenAIServer
from tests.web.acting import fill

LENGTHS = (40, 10_000)
ROUNDS = 20

# From the change of address to the frame after the one that has the last message.
OPEN = """([name, last]) => new Promise((resolve) => {
    const started = performance.now();
    new MutationObserver((_, observer) => {
        const lines = [...document.querySelectorAll("article p")];
        if (!lines.some((line) => line.textContent === last)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
    }).observe(document.body, { childList: true, subtree: true });
    location.hash = "#/chat/" + name;
})"""


async def measure(page, iriis):
    requests = []
    page.on("requestfinished", requests.append)
    await page.goto(iriis.url + (await iriis.post("/api/sign-in-links"))["path"])
    await page.get_by_text("What can I do for you?").wait_for()
    size = sum([(await each.sizes())["responseBodySize"] for each in list(requests)])
    print(f"First load: {size / 1000:.0f} kB")

    times = {length: [] for length in LENGTHS}
    for _ in range(2 + ROUNDS):
        for length in LENGTHS:  # By turns, so that drift touches both alike.
            times[length].append(await page.evaluate(OPEN, [length, f"Line {length - 1}"]))
            await asyncio.sleep(0.2)
    short, long = (statistics.median(times[length][2:]) for length in LENGTHS)
    print(f"Opening {LENGTHS[0]} messages: {short:.0f} ms")
    print(f"Opening {LENGTHS[1]:,} messages: {long:.0f} ms (ratio {long / short:.2f})")


async def main():
    web_app.build()
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        async with (
            Processes(environment_for(Path(folder) / "iriis", model)) as processes,
            async_playwright() as playwright,
        ):
            await processes.up(seconds=600)
            for length in LENGTHS:
                await fill(processes.client, length, length)
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            await measure(await browser.new_page(locale="en-GB"), processes.client)


if __name__ == "__main__":
    asyncio.run(main())
