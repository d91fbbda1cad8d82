from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from iriis.servers import clock
from tests.servers.calling import call


@pytest.fixture
def server():
    async def owners_zone():
        return ZoneInfo("Asia/Kathmandu")

    return clock.build(owners_zone)


async def test_the_time_is_the_owners_by_default(server):
    before = datetime.now(ZoneInfo("Asia/Kathmandu"))
    answer = await call(server, "get_time")
    assert answer in map(clock.describe_time, (before, datetime.now(before.tzinfo)))


def test_a_time_is_spelt_out():
    moment = datetime(2031, 7, 4, 2, 5, tzinfo=UTC).astimezone(ZoneInfo("America/St_Johns"))
    assert clock.describe_time(moment) == (
        "Thursday, 3 July 2031, 23:35 (America/St_Johns, UTC-02:30)"
    )


@pytest.mark.parametrize(
    ("place", "zone"),
    [
        ("europe/oslo", "Europe/Oslo"),
        (" new york ", "America/New_York"),
        ("São Paulo", "America/Sao_Paulo"),
        ("Mumbai", "Asia/Kolkata"),
        ("Asia/Beijing", "Asia/Shanghai"),
        ("EST", "America/New_York"),
        ("Tokyo time", "Asia/Tokyo"),
        ("utc", "UTC, UTC+00:00"),
        ("GMT+5:30", "UTC+05:30"),
        ("UTC-8", "UTC-08:00"),
    ],
)
async def test_places_are_found_by_their_usual_names(server, place, zone):
    assert f"({zone}" in await call(server, "get_time", timezone=place)


@pytest.mark.parametrize(
    ("place", "example"),
    [("Lisbonn", "Europe/Lisbon"), ("Paris, Texas", "Europe/Paris"), ("../x", "Europe/Berlin")],
)
async def test_an_unknown_place_is_not_guessed(server, place, example):
    answer = await call(server, "get_time", timezone=place)
    assert answer.startswith("error: ") and answer.endswith(f"Use a name like {example}.")


async def test_calculate_gives_the_result_or_the_cause(server):
    assert await call(server, "calculate", expression="1234 * 77") == "1234 * 77 = 95018"
    answer = await call(server, "calculate", expression="1/0")
    assert answer.startswith("error: ") and "divides by zero" in answer
