"""The local model: last in line, never hurried, and the owner's first."""

import asyncio

import pytest

from iriis.core.errors import UnavailableError
from iriis.core.messages import Budget, Image, Prompt, UserMessage
from iriis.core.progress import Progress
from iriis.embedded.ollama import LocalModel
from iriis.models import attempt
from iriis.models.events import Started, Waiting
from tests.models.asking import HI, Heard, ask, complaint, error, stream, until
from tests.standins.openai import Reply


class Served:
    """Offers the stand-in the way that Ollama offers its model."""

    def __init__(self, url):
        self.outcome = LocalModel(url, "small", 4096, vision=False)
        self.ready = True
        self.progress = None

    async def model(self):
        await until(lambda: not self.progress)
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


@pytest.fixture
def ollama(backup):
    return Served(backup.url)


async def test_it_comes_last_and_spares_the_owner_a_long_rest(start, server, ollama, backup):
    server.script("Hosted.", error(401), "Mended.")
    router = await start("local,openai:a", ollama)
    assert (await ask(router)).models == ["openai:a"]
    assert (await ask(router)).models == ["openai:a", "local:small"]
    assert (await ask(router)).models == ["local:small"]
    backup.script(error(400))
    assert (await ask(router)).text == "Mended."


async def test_it_is_not_sent_a_key_or_more_than_it_can_take(start, ollama, backup, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    backup.key = "none"
    router, budgets = await start("local", ollama), []
    await ask(router, build=lambda budget: budgets.append(budget) or Prompt("", (HI,)))
    assert budgets == [Budget(3072, local=True)]
    assert "too large" in await complaint(router, UserMessage("word " * 4000))
    assert "vision" in await complaint(router, UserMessage("", (Image("image/png", b"png"),)))
    assert len(backup.requests) == 1


async def test_a_request_waits_for_the_download_and_shows_it_once(start, ollama):
    ollama.ready, ollama.progress = False, Progress("Downloading the model", 1, 4)
    router = await start("local", ollama)
    events = stream(router)
    assert await anext(events) == Waiting("Downloading the model (25%)")
    assert router.not_ready_reason == "Downloading the model (25%)"
    following = asyncio.ensure_future(anext(events))
    await asyncio.sleep(0.1)
    ollama.ready, ollama.progress = True, None
    assert await following == Started("local:small") and router.ready
    await events.aclose()


async def test_its_failure_to_start_is_reported(start, ollama):
    ollama.ready, ollama.outcome = False, UnavailableError("The disk is full. Free 2 GB.")
    router = await start("local", ollama)
    assert "local: The disk is full. Free 2 GB." in await complaint(router)
    assert [check.detail for check in await router.check()] == [router.not_ready_reason]


async def test_it_may_think_for_as_long_as_it_needs(start, ollama, backup, monkeypatch):
    monkeypatch.setattr(attempt, "_THINKING_NOTE_SECONDS", 0.2)
    backup.script(slow := Reply("At last.", pause_after=0))
    heard = Heard()
    async for event in stream(await start("local", ollama, first_token_seconds=0.01)):
        heard.append(event)
        if event == Waiting("The local model is thinking"):
            slow.resume.set()
    assert heard.models == ["local:small"] and heard.text == "At last."


async def test_background_work_yields_to_an_owner_on_another_worker(start, ollama, backup):
    summary, answer = Reply("Half done", pause_after=4), Reply("For you.", pause_after=0)
    backup.script(summary, answer, "All done.")
    one, other = await start("local", ollama), await start("local", ollama)
    working = asyncio.create_task(one.complete(lambda _: Prompt("", (HI,)), purpose="summary"))
    await until(summary.paused.is_set)
    asking = asyncio.create_task(ask(other))
    await until(summary.left.is_set)
    answer.resume.set()
    assert (await asking).text == "For you."
    assert await working == "All done."
