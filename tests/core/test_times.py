"""Times in words: the right instant, or a refusal."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.core.schedules import Schedule, WhenError, local_time, read_schedule
from iriis.core.times.moments import read_moment

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 10, 14, 20, tzinfo=BERLIN)  # A Wednesday.
seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


UNDERSTOOD = """
    2027-04-23T14:55:00Z                         | 2027-04-23 16:55
    2027-04-23t14:55:00.000-04:00                | 2027-04-23 20:55
    2027-04-23 09:30                             | 2027-04-23 09:30
    2027-04-23 09:30 UTC                         | 2027-04-23 11:30
    2027-04-23T09:30:00 Asia/Tokyo               | 2027-04-23 02:30
    2027-04-23 9:30                              | 2027-04-23 09:30
    PT1H5M                                       | 2027-03-10 15:25
    same time tomorrow                           | 2027-03-11 14:20
    in a hundred and twenty minutes              | 2027-03-10 16:20
    may 4 two thousand thirty at 3pm             | 2030-05-04 15:00
    may 4th '30 right at 3pm                     | 2030-05-04 15:00
    early tomorrow morning at 6                  | 2027-03-11 06:00
    6am the next morning                         | 2027-03-11 06:00
    three quarters past 6pm                      | 2027-03-10 18:45
    2 minutes to 6:30pm                          | 2027-03-10 18:28
    3pm Pacific Standard Time                    | 2027-03-11 00:00
    right now                                    | 2027-03-10 14:20
    in a quarter of an hour                      | 2027-03-10 14:35
    in an hour and a half                        | 2027-03-10 15:50
    two and a half hours from now                | 2027-03-10 16:50
    in 1h30m                                     | 2027-03-10 15:50
    in forty-five seconds                        | 2027-03-10 14:20:45
    in a couple of minutes                       | 2027-03-10 14:22
    20 minutes                                   | 2027-03-10 14:40
    3 hours ago                                  | 2027-03-10 11:20
    in 2 days and 3 hours                        | 2027-03-12 17:20
    in 3 weeks                                   | 2027-03-31 14:20
    in 3 days at 5pm                             | 2027-03-13 17:00
    a week from friday at noon                   | 2027-03-19 12:00
    2 hours before noon tomorrow                 | 2027-03-11 10:00
    1 pm                                         | 2027-03-11 13:00
    at 17:45                                     | 2027-03-10 17:45
    17h45                                        | 2027-03-10 17:45
    at 1800 hours                                | 2027-03-10 18:00
    midnight                                     | 2027-03-11 00:00
    midnight tonight                             | 2027-03-11 00:00
    tonight at 1                                 | 2027-03-11 01:00
    today at 6                                   | 2027-03-10 18:00
    Tomorrow, 7 A.M.                             | 2027-03-11 07:00
    tomorrow at 12am                             | 2027-03-11 00:00
    tomorrow 730pm                               | 2027-03-11 19:30
    tomorrow 07:15                               | 2027-03-11 07:15
    seven thirty tomorrow evening                | 2027-03-11 19:30
    six oh five pm                               | 2027-03-10 18:05
    quarter past nine tomorrow morning           | 2027-03-11 09:15
    at ten to eight this evening                 | 2027-03-10 19:50
    the day after tomorrow at 8 o'clock at night | 2027-03-12 20:00
    end of the day                               | 2027-03-10 23:59:59
    end of friday                                | 2027-03-12 23:59:59
    wednesday 9am                                | 2027-03-17 09:00
    wednesday 9pm                                | 2027-03-10 21:00
    this fri @ 5p                                | 2027-03-12 17:00
    friday 5 10 pm                               | 2027-03-12 17:10
    next monday at 9am                           | 2027-03-15 09:00
    friday next week at 9am                      | 2027-03-19 09:00
    monday the twenty second six pm              | 2027-03-22 18:00
    9pm on the 3rd                               | 2027-04-03 21:00
    on 18, 9pm                                   | 2027-03-18 21:00
    Feb. 2nd, 6:10am                             | 2028-02-02 06:10
    29 february at noon                          | 2028-02-29 12:00
    Friday, April 23, 2027 at 2:55 PM            | 2027-04-23 14:55
    23-Apr-2027 10:15                            | 2027-04-23 10:15
    23.04.2027 14:55                             | 2027-04-23 14:55
    4/23/27 2pm                                  | 2027-04-23 14:00
    the first monday of next month at 9am        | 2027-04-05 09:00
    christmas eve at 6pm                         | 2027-12-24 18:00
    5pm Tokyo time                               | 2027-03-11 09:00
    friday 9am in New York                       | 2027-03-12 15:00
    3pm EST tomorrow                             | 2027-03-11 21:00
    at this very moment                          | 2027-03-10 14:20
    straight away                                | 2027-03-10 14:20
    tomorrow at 4 p . m .                        | 2027-03-11 16:00
    in 1½ hours                                  | 2027-03-10 15:50
    in ½ an hour                                 | 2027-03-10 14:50
    in an hour and a quarter                     | 2027-03-10 15:35
    in two and a quarter hours                   | 2027-03-10 16:35
    tomorrow early in the morning at 6           | 2027-03-11 06:00
    9 june in 2029 at 5pm                        | 2029-06-09 17:00
    tomorrow, march 11, at 7 pm                  | 2027-03-11 19:00
    mar/12(fri)-9:15 am                          | 2027-03-12 09:15
"""
REFUSED = """
    at 7                      | morning or evening
    tomorrow 10:30            | morning or evening
    3/4 at 5pm                | could be
    03.04.2027 14:00          | could be
    next friday at 4pm        | 12 March 2027 or 19 March 2027
    this monday at 4pm        | could be
    monday march 12 at 4pm    | is a Friday
    tomorrow                  | no time
    tomorrow morning          | no time
    2027-04-23                | no time
    friday 12                 | Add one
    friday at midnight        | start or end
    friday night at 2         | two days
    7am in the evening        | not in the evening
    february 30 at 9am        | no such date
    2027-02-30T10:00          | no such time
    9999-12-31T23:59:59Z      | no such time
    in 9999999 years          | no such time
    july 4 at 3pm EST         | EDT
    tomorrow 9am Fiji time    | another day
    5 to 6 pm                 | Put it like
    23.04                     | Put it like
    9h30                      | Put it like
    5-6pm                     | Put it like
    before 5pm                | Put it like
    not tomorrow 5pm          | Put it like
    in a few minutes          | Put it like
    in less than an hour      | Put it like
    in 1,5 hours              | Put it like
    -5 minutes                | Put it like
    5pm Atlantis time         | Put it like
    tomorrow 5pm or 6pm       | Put it like
    the 5 evening             | no time
    tomorrow march 12 at 7pm  | 11 March 2027 or 12 March 2027
"""


@pytest.mark.parametrize(("text", "local"), rows(UNDERSTOOD))
def test_a_time_is_understood(text, local):
    assert read_moment(text, NOW).at == datetime.fromisoformat(local).replace(tzinfo=BERLIN)


@pytest.mark.parametrize(("text", "reason"), rows(REFUSED))
def test_an_unclear_time_is_refused(text, reason):
    with pytest.raises(WhenError, match=reason):
        read_moment(text, NOW)


@pytest.mark.parametrize(
    ("now", "text", "at"),
    rows("""
        2027-03-27T12:00 | tomorrow 2:30am | 2027-03-28T03:00+02:00
        2027-03-27T12:00 | in 24 hours     | 2027-03-28T13:00+02:00
        2027-03-27T12:00 | in 1 day        | 2027-03-28T12:00+02:00
        2026-10-24T12:00 | tomorrow 2:30am | 2026-10-25T02:30+02:00
        2026-10-25T02:45 | in 30 minutes   | 2026-10-25T02:15+01:00
    """),
)
def test_across_a_clock_change(now, text, at):
    now = datetime.fromisoformat(now).replace(tzinfo=BERLIN)
    assert read_schedule(text, None, now).at == datetime.fromisoformat(at)


def test_after_midnight_tonight_is_the_night_under_way():
    now = NOW.replace(hour=0, minute=40)
    assert read_moment("tonight at 2:15", now).at == now.replace(hour=2, minute=15)
    with pytest.raises(WhenError, match="two days"):
        read_moment("tonight at 2:15", now.replace(hour=3))


def test_only_the_last_minute_of_the_past_can_be_scheduled():
    assert read_schedule(None, None, NOW) == Schedule(NOW, None)
    assert read_schedule("50 seconds ago", None, NOW).at < NOW
    with pytest.raises(WhenError, match="has passed"):
        read_schedule("today at 9am", None, NOW)


def test_a_long_text_is_refused_unread():
    for arguments in (("1 " * 500_000, None), (None, "every " * 500_000)):
        with pytest.raises(WhenError, match="too long"):
            read_schedule(*arguments, NOW)


@seeded
@given(
    st.integers(0, 5_000_000),
    st.sampled_from(["%d %B %Y at %I:%M %p", "%I.%M%p on %a %b %d, %Y", "%Y/%m/%d %H:%M"]),
)
def test_a_written_time_reads_back(minutes, layout):
    at = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)
    assert read_moment(at.strftime(layout), NOW.astimezone(UTC)).at == at


def test_the_time_that_is_read_back_is_understood():
    assert read_moment(local_time(NOW, BERLIN), NOW.astimezone(UTC)).at == NOW


WORDS = (
    "at in on the of every other last next 0 1 5 12 31 0th 0000 9999 9999999 2:30 1/2 am pm ago to"
    " half day week month hour monday february tonight noon starting utc time * ² ٣ \x00 and"
)
phrases = st.lists(st.sampled_from(WORDS.split()), max_size=6).map(" ".join) | st.text(max_size=30)


@seeded
@given(phrases, st.just("") | phrases)
def test_anything_is_scheduled_or_refused(when, repeat):
    try:
        schedule = read_schedule(when, repeat, NOW)
    except WhenError:
        return
    assert schedule.at >= NOW - timedelta(minutes=1)
