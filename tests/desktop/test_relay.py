"""The rows between a worker and a socket's holder, when either of them dies."""

import asyncio
from uuid import uuid4

import pytest

from iriis.core.desktop import DesktopAnnouncement, DesktopAnswer, DesktopStart
from iriis.store import desktop_relay, desktops, keys
from iriis.store.listener import Listener
from tests.harness import eventually


@pytest.fixture
async def holder(db):
    desktop = await keys.add(db, "Study", "desktop", keys.new_key())
    session, _ = await desktops.arrive(db, desktop, DesktopStart(system="Linux"))

    async def ask(seconds=30):
        request = DesktopAnnouncement(id=uuid4(), notice=uuid4(), title="Call", text="Words")
        asking = asyncio.create_task(desktop_relay.ask(db, Listener(""), desktop, request, seconds))
        await eventually(lambda: rows(db))
        return asking

    return session, ask


def rows(db):
    return db.fetchval("SELECT count(*) FROM desktop_requests")


@pytest.mark.parametrize(("taken", "fate"), [(False, "unsent"), (True, "cut")])
async def test_a_holder_that_stops_beating_is_offline(db, holder, taken, fate):
    session, ask = holder
    asking = await ask()
    if taken:
        takes = await asyncio.gather(*(desktop_relay.take(db, session) for _ in range(3)))
        assert sorted(map(len, takes)) == [0, 0, 1]
    await db.execute("UPDATE desktops SET seen = now() - interval '5 seconds'")
    assert (await asking).failure.fate == fate
    assert not (await desktops.listed(db))[0].online
    assert await desktop_relay.take(db, session) == [] and not await rows(db)


async def test_only_the_session_that_was_asked_can_answer(db, holder):
    session, ask = holder
    asking = await ask(seconds=1)
    [request] = await desktop_relay.take(db, session)
    await desktop_relay.answer(db, uuid4(), DesktopAnswer(id=request.id))
    failure = (await asking).failure
    assert (failure.fate, failure.timed_out) == ("cut", True)


async def test_what_a_dead_worker_left_is_not_sent_and_is_erased(db, holder):
    session, _ = holder
    await db.execute(
        "INSERT INTO desktop_requests VALUES ($1, $1, 'words', NULL, now() - interval '16 s')",
        session,
    )
    assert await desktop_relay.take(db, session) == []
    await desktop_relay.prune(db)
    assert not await rows(db)
