from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from iriis.api.fields import activity_of
from iriis.core.background import Task
from iriis.core.jobs import Job
from iriis.store import jobs, tasks, voice_sessions


async def ids_of(listed):
    found, cursor = [], ""
    while cursor is not None:
        page = await listed(activity_of(cursor), 2)
        found, cursor = found + [each.id for each in page.items], page.next
    return found


async def test_filtered_lists_give_each_row_once_and_the_newest_first(db):
    ids, now = [uuid4() for _ in range(5)], datetime.now(UTC)
    for id in ids:
        status = "cancelled" if id == ids[2] else "running"
        await tasks.add(
            db, Task(id, "T", "G", "owner", "main", None, "UTC", False, now, now, status)
        )
        await jobs.add(db, Job(id, "desk/news", None, "main", status=status))
        await voice_sessions.open(db, id, by_call=False)
    running = [id for id in ids[::-1] if id != ids[2]]

    assert await ids_of(partial(tasks.listed, db, ["running"])) == running
    assert await ids_of(partial(jobs.listed, db, "news", ["running"])) == running
    assert await ids_of(partial(jobs.listed, db, "other", None)) == []
    assert await ids_of(partial(voice_sessions.newest, db)) == ids[::-1]
