"""The sockets and Telegram, while Postgres refuses to write."""

from contextlib import asynccontextmanager

import pytest

from iriis.core import disk
from iriis.store import cameras, events
from iriis.telegram import poller
from tests.camera.filming import Eyes, Staged, filming, verdict
from tests.channels.telegram import arrival, pair, say
from tests.harness import eventually
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401
from tests.standins.openai import Reply
from tests.voice.conftest import hearing, speaking, start_talking, voiced  # noqa: F401
from tests.voice.talking import talking

# ruff: noqa: F811


@asynccontextmanager
async def refusing(db, *tables):
    """Postgres raises the error that it gives on a full disk."""
    await db.execute(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'"
    )
    for table in tables:
        await db.execute(
            f"CREATE TRIGGER no_room BEFORE INSERT OR UPDATE ON {table} EXECUTE FUNCTION refuse()"
        )
    yield
    for table in tables:
        await db.execute(f"DROP TRIGGER no_room ON {table}")


@pytest.fixture
def fill_home(monkeypatch):
    monkeypatch.setattr(events, "_QUIET_SECONDS", 0.1)
    monkeypatch.setattr(poller, "_TYPING_SECONDS", 0.1)
    return lambda full=True: monkeypatch.setattr(disk, "LEAST_FREE_MB", 10**12 * full)


@pytest.mark.slow
async def test_voice_names_the_disk(voiced, model, fill_home):
    model.script(held := Reply("Here I am.", pause_after=0))
    async with talking(voiced) as owner:
        async with refusing(voiced.backend.db, "turns", "voice_sessions"):
            await owner.send("text", text="Lost")
            assert "disk is full" in (await owner.wait_for("problem"))["detail"]
            await eventually(lambda: owner.frames)
            async with talking(voiced) as late:
                assert "disk is full" in late.ready["detail"] and not late.ready["fatal"]
        await owner.send("text", text="Hello", id="kept")
        await eventually(held.paused)
        fill_home()
        assert "is kept" in (await owner.wait_for("error"))["data"]["detail"]
    fill_home(False)
    held.resume.set()
    await voiced.follow("kept")
    assert await voiced.messages() == [("user", "Hello"), ("assistant", "Here I am.")]


async def test_a_camera_names_the_disk(iriis, model, fill_home, monkeypatch):
    vars(iriis.backend)["perception"] = Staged()
    monkeypatch.setattr(cameras, "OPEN_SECONDS", 2)
    Eyes(model).verdicts.append(held := verdict("A valve.", pause_after=0))
    async with filming(iriis) as camera:
        async with refusing(iriis.backend.db, "turns", "cameras"):
            await camera.send("ask", text="Lost")
            await camera.wait_for("problem", 2)
        told = [each["detail"] for each in camera.named("problem")]
        assert all("disk is full" in each for each in told) and "no alert" in "".join(told)
        await camera.send("ask", text="What is this?")
        await eventually(held.paused)
        fill_home()
        assert "is kept" in (await camera.wait_for("error"))["data"]["detail"]
        held.resume.set()
        assert (await camera.wait_for("answer"))["say"] == "A valve."


async def test_telegram_names_the_disk_once_and_answers_later(
    start, telegram, model, fill_home, monkeypatch
):
    monkeypatch.setattr(poller, "_PAUSE_IF_FULL", 0)
    iriis = await pair(await start(**telegram.variables), telegram)
    model.script(held := Reply("Hello.", pause_after=0))
    async with refusing(iriis.backend.db, "turns"):
        assert "disk is full" in (await say(telegram, "Hi.")).text
        await eventually(lambda: len(telegram.bodies("getMe")) == 2)
        assert len(telegram.updates) == 1
    await eventually(held.paused)
    fill_home()
    assert "is kept" in (await arrival(telegram, 2)).text
    held.resume.set()
    assert (await arrival(telegram, 3)).text == "Hello."
