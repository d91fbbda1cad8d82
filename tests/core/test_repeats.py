"""Repeats: how they are read, stored and kept across clock changes."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iriis.core.schedules import Repeat, WhenError, local_time, read_schedule
from tests.core.test_times import BERLIN, NOW, rows, seeded

AUCKLAND = ZoneInfo("Pacific/Auckland")


def berlin(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN)


def runs(when, repeat, now, number=3):
    schedule = read_schedule(when, repeat, now)
    found = [schedule.at]
    while len(found) < number:
        found.append(schedule.repeat.next_after(found[-1], found[-1], BERLIN))
    return [f"{at.astimezone(BERLIN):%m-%d %H:%M}" for at in found]


RULES = rows("""
    1 pm | daily | every 1 days at 13:00 | 03-11 13:00
    every day at 1 pm | | every 1 days at 13:00 | 03-11 13:00
    every day at 1 pm | daily | every 1 days at 13:00 | 03-11 13:00
    2020-01-01T08:00 | daily | every 1 days at 08:00 | 03-11 08:00
    now | every day at 9am | every 1 days at 09:00 | 03-10 14:20
    friday | daily at 9am | every 1 days at 09:00 | 03-12 09:00
    | every evening at 7 | every 1 days at 19:00 | 03-10 19:00
    | 9am and 5pm every day | every 1 days at 09:00,17:00 | 03-10 17:00
    | every weekday at 9am | every 1 weeks on mon,tue,wed,thu,fri at 09:00 | 03-11 09:00
    | Mon-Wed 08:15 | every 1 weeks on mon,tue,wed at 08:15 | 03-15 08:15
    9am | weekends | every 1 weeks on sat,sun at 09:00 | 03-13 09:00
    friday 4pm | weekly | every 1 weeks on fri at 16:00 | 03-12 16:00
    mondays and thursdays at 6pm | | every 1 weeks on mon,thu at 18:00 | 03-11 18:00
    | every other monday at noon | every 2 weeks on mon at 12:00 from 2027-03-15 | 03-15 12:00
    | every 3 days at 8am starting friday | every 3 days at 08:00 from 2027-03-12 | 03-12 08:00
    march 31 9am | monthly | every 1 months on 31 at 09:00 | 03-31 09:00
    9am | last day of the month | every 1 months on last at 09:00 | 03-31 09:00
    9am | first Monday of every month | every 1 months on mon#1 at 09:00 | 04-05 09:00
    | monthly on the 1st and 15th at 9am | every 1 months on 1,15 at 09:00 | 03-15 09:00
    june 3 9am | yearly | every 12 months on 3 at 09:00 from 2027-06-03 | 06-03 09:00
    | every year on june 3 at 9am | every 12 months on 3 at 09:00 from 2027-06-03 | 06-03 09:00
    | hourly | every 60 minutes | 03-10 15:20
    | every half hour | every 30 minutes | 03-10 14:50
    today 9am | every 2 hours | every 120 minutes | 03-10 15:00
    | 0 9 * * MON-FRI | cron 0 9 * * mon-fri | 03-11 09:00
    */15 * * * * | | cron */15 * * * * | 03-10 14:30
""")


@pytest.mark.parametrize(("when", "repeat", "rule", "first"), RULES)
def test_a_repeat_is_understood(when, repeat, rule, first):
    assert read_schedule(when, repeat, NOW).repeat == Repeat(rule)
    assert runs(when, repeat, NOW, 1) == [first]


@pytest.mark.parametrize(
    ("repeat", "words"),
    rows("""
        weekdays at 9am | every weekday at 09:00
        mon, wed and fri at 9am | every Monday, Wednesday and Friday at 09:00
        monthly on the 22nd at 9am | every month on the 22nd at 09:00
        every june 3 at 9am | every year on the 3rd of June at 09:00
        every 120 minutes | every 2 hours
    """),
)
def test_a_repeat_is_put_in_words(repeat, words):
    assert str(read_schedule(None, repeat, NOW).repeat) == words


@pytest.mark.parametrize(
    ("when", "repeat"),
    rows("""
        | daily
        | every day at 7
        | weekly at 9am
        | every 30 seconds
        | every 0 minutes
        9am | every 0 days
        9am | biweekly
        9am | every second monday
        9am | every day except sunday
        9am | every february 30
        | every day at 9am Tokyo time
        | 0 0 30 2 *
        | 0 0 */31 2 1#3
        | 61 * * * *
        every day at 1pm | weekly
    """),
)
def test_an_unclear_or_impossible_repeat_is_refused(when, repeat):
    with pytest.raises(WhenError):
        read_schedule(when, repeat, NOW)


@pytest.mark.parametrize("repeat", [None, "", "none", " Once "])
def test_no_repeat(repeat):
    assert read_schedule("5pm", repeat, NOW).repeat is None


def test_daily_is_in_the_owners_zone_and_follows_it():
    now = datetime(2027, 1, 5, 3, tzinfo=UTC).astimezone(AUCKLAND)
    schedule = read_schedule("every day at 1 pm", None, now)
    assert schedule.at == datetime(2027, 1, 6, 0, tzinfo=UTC)
    assert local_time(schedule.at, AUCKLAND) == "Wednesday 6 January 2027, 13:00 (Pacific/Auckland)"
    assert schedule.repeat.next_after(now, schedule.at, BERLIN) == berlin("2027-01-05 13:00")


@pytest.mark.parametrize("repeat", ["weekdays at 09:00", "0 9 * * 1-5"])
@pytest.mark.parametrize(
    ("friday", "monday"), [("2026-10-23", "10-26 09:00"), ("2027-03-26", "03-29 09:00")]
)
def test_weekdays_hold_over_the_weekend_of_a_clock_change(repeat, friday, monday):
    assert runs(None, repeat, berlin(f"{friday} 08:00"))[1] == monday


@pytest.mark.parametrize(("when", "repeat"), [("2:30am", "daily"), (None, "30 2 * * *")])
def test_a_skipped_time_shifts_no_later_run_and_a_doubled_one_comes_once(when, repeat):
    assert runs(when, repeat, berlin("2027-03-27 12:00"), 2) == ["03-28 03:00", "03-29 02:30"]
    assert runs(when, repeat, berlin("2026-10-24 12:00"), 2) == ["10-25 02:30", "10-26 02:30"]


@pytest.mark.parametrize("repeat", ["hourly", "0 * * * *"])
def test_every_hour_goes_on_through_a_doubled_one(repeat):
    expected = ["10-25 02:00", "10-25 02:00", "10-25 03:00"]
    assert runs(None, repeat, berlin("2026-10-25 01:00")) == expected


def test_the_31st_returns_after_a_short_month():
    expected = ["01-31 09:00", "02-28 09:00", "03-31 09:00"]
    assert runs("january 31 9am", "monthly", berlin("2027-01-01")) == expected


@seeded
@given(
    st.sampled_from([row[2] for row in RULES]),
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "UTC"]),
    st.integers(0, 50 * 365 * 86400),
    st.floats(0, 0.99),
)
def test_the_next_run_is_later_and_none_is_passed_over(rule, zone, seconds, share):
    repeat, zone = Repeat(rule), ZoneInfo(zone)
    after = NOW.astimezone(UTC) + timedelta(seconds=seconds)
    run = repeat.next_after(after, NOW, zone)
    assert after < run < after + timedelta(days=367)
    assert repeat.next_after(after + (run - after) * share, NOW, zone) == run
    assert repeat.by_wall_clock == ("minutes" not in rule)
