import shutil
from datetime import UTC, datetime, timedelta

from tests.harness import eventually


def within(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


async def reaches(iriis, path, status, **fields):
    async def check():
        row = await iriis.get(path)
        return row["status"] == status and fields.items() <= row.items() and row

    return await eventually(check, 60)


async def heard(ntfy, count=1, **fields):
    """The topic's messages that have these fields, once there are enough."""

    async def check():
        wanted = ({"event": "message"} | fields).items()
        found = [each for each in await ntfy.events() if wanted <= each.items()]
        return len(found) >= count and found

    return await eventually(check)


async def delivered(iriis):
    await eventually(
        lambda: iriis.backend.db.fetchval(
            """
            SELECT NOT EXISTS (SELECT FROM deliveries WHERE NOT planned)
            AND NOT EXISTS (SELECT FROM sends WHERE status IN ('pending', 'withdrawing'))
            """
        )
    )


async def told(iriis, conversation="main"):
    return [text for role, text in await iriis.messages(conversation) if role == "assistant"]


async def fall_due(iriis, kind, id, ago=timedelta(0)):
    """As if its time had come that long ago, with Iriis down since."""
    change = "tasks SET at = now() - $2::interval, due" if kind == "task" else "calls SET at"
    query = f"UPDATE {change} = now() - $2::interval WHERE id = $1"
    await iriis.backend.db.execute(query, id, ago)
    await iriis.backend.workflows.wake(kind, id)


async def crash(processes, lose_temporal=False):
    processes.kill_all()
    if lose_temporal:
        shutil.rmtree(processes.home / "temporal")
    await processes.up()
