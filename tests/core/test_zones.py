from datetime import UTC, datetime, timedelta
from importlib.resources import files
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest

from iriis.away.timing import moved_to
from iriis.core.settings import Settings
from iriis.store import studies, turns


def copy_as_localtime(monkeypatch, name, key="local"):
    """What tzlocal gives where /etc/localtime is a file, and no link."""
    with files("tzdata.zoneinfo").joinpath(name).open("rb") as file:
        nameless = ZoneInfo.from_file(file, key=key)
    monkeypatch.setattr("tzlocal.get_localzone", lambda: nameless)


@pytest.mark.parametrize(
    ("name", "key"),
    [("Europe/Berlin", "local"), ("Asia/Jerusalem", "localtime"), ("UTC", "local")],
)
def test_a_machines_zone_that_has_no_name_is_given_one(tmp_path, monkeypatch, name, key):
    copy_as_localtime(monkeypatch, name, key)
    assert str(Settings(home=tmp_path).timezone) == name


def test_a_repeat_stored_under_no_name_follows_the_owner_to_another_zone(monkeypatch):
    copy_as_localtime(monkeypatch, "Asia/Kolkata")
    at, tokyo = datetime(2030, 5, 2, 9, tzinfo=ZoneInfo("Asia/Kolkata")), ZoneInfo("Asia/Tokyo")

    moved = moved_to(tokyo, at, "local", "every 1 days at 09:00", at - timedelta(days=1))

    assert moved == datetime(2030, 5, 2, 9, tzinfo=tokyo)


async def test_the_owners_hours_are_those_of_their_clock(db):
    summer = datetime(datetime.now(UTC).year - 1, 7, 1, 10, 20, tzinfo=UTC)
    for minutes in (0, 5, 20):
        await turns.enqueue(db, turn := uuid4(), "main", "Hello")
        created = summer + timedelta(minutes=minutes)
        await db.execute("UPDATE turns SET created = $2 WHERE id = $1", turn, created)

    assert await studies.hours_active(db, "CET", 800) == {12: 3}
    assert await studies.hours_active(db, "Asia/Kolkata", 800) == {15: 2, 16: 1}
