from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.memory.periods import named_time
from tests.recall.support import NOW


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("on Monday", "2024-10-14", "2024-10-15"),
        ("Monday", "2024-10-14", "2024-10-15"),
        ("on Thursday", "2024-10-10", "2024-10-11"),
        ("last Friday", "2024-10-11", "2024-10-12"),
        ("on Monday last week", "2024-10-07", "2024-10-08"),
        ("on Tuesday evening", "2024-10-15 17:00", "2024-10-16"),
        ("yesterday", "2024-10-16", "2024-10-17"),
        ("the day before yesterday", "2024-10-15", "2024-10-16"),
        ("last night", "2024-10-16 18:00", "2024-10-17 06:00"),
        ("this morning", "2024-10-17", "2024-10-17 12:00"),
        ("earlier today", "2024-10-17", "2024-10-18"),
        ("an hour ago", "2024-10-17 14:00", "2024-10-17 15:00"),
        ("three days ago", "2024-10-14", "2024-10-15"),
        ("a couple of days ago", "2024-10-14", "2024-10-16"),
        ("2 weeks ago", "2024-09-30", "2024-10-07"),
        ("last week", "2024-10-07", "2024-10-14"),
        ("the week before last", "2024-09-30", "2024-10-07"),
        ("in the last 3 days", "2024-10-14", "2024-10-17 15:30"),
        ("over the weekend", "2024-10-12", "2024-10-14"),
        ("last month", "2024-09-01", "2024-10-01"),
        ("back in July", "2024-07-01", "2024-08-01"),
        ("in December", "2023-12-01", "2024-01-01"),
        ("in October", "2024-10-01", "2024-11-01"),
        ("last October", "2023-10-01", "2023-11-01"),
        ("in May 2023", "2023-05-01", "2023-06-01"),
        ("in June last year", "2023-06-01", "2023-07-01"),
        ("on 3 June", "2024-06-03", "2024-06-04"),
        ("on the 3rd of November", "2023-11-03", "2023-11-04"),
        ("on Oct. 13, 2023", "2023-10-13", "2023-10-14"),
        ("on 2023-02-01", "2023-02-01", "2023-02-02"),
        ("on the 20th", "2024-09-20", "2024-09-21"),
        ("last summer", "2024-06-01", "2024-09-01"),
        ("last winter", "2023-12-01", "2024-03-01"),
        ("in 2022", "2022-01-01", "2023-01-01"),
        ("since Monday", "2024-10-14", "2024-10-17 15:30"),
        ("between March and May", "2024-03-01", "2024-06-01"),
    ],
)
def test_a_time_is_read_as_the_past(words, start, end):
    named = named_time(f"What did we decide {words}?", NOW)
    bounds = [datetime.fromisoformat(each).replace(tzinfo=NOW.tzinfo) for each in (start, end)]
    assert [named.period.start, named.period.end] == bounds
    assert named.firm
    assert named.rest == "What did we decide?"


@pytest.mark.parametrize(
    "query",
    [
        *("May I see the list?", "this may be wrong", "all 3 may be wrong", "April's recipe"),
        *("the march for science", "did prices fall", "a 2000 piece puzzle", "the spring broke"),
        *("next Monday", "every Friday", "on Mondays", "on 31 June", "in May 2031", ""),
    ],
)
def test_these_name_no_time(query):
    assert named_time(query, NOW) is None


@pytest.mark.parametrize("query", ["the Monday meeting", "Friday's menu", "in the weekend bag"])
def test_a_thing_named_after_a_day_is_only_a_hint(query):
    assert not named_time(query, NOW).firm


def test_days_and_seasons_are_the_owners():
    day = named_time("yesterday", datetime(2024, 11, 4, 9, tzinfo=NOW.tzinfo)).period
    assert day.end.astimezone(UTC) - day.start.astimezone(UTC) == timedelta(hours=25)
    summer = named_time("last summer", NOW.astimezone(ZoneInfo("Australia/Sydney"))).period
    assert (summer.start.month, summer.end.month) == (12, 3)


WORDS = """on in the last this since between and of 0 3 29 999 2023 feb may monday ſummer frıday
week years ago a few night before yesterday weekend 2023-13-45 past , ?"""


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=6))
def test_any_words_give_a_period_that_has_begun_or_none(words):
    if named := named_time(" ".join(words), NOW):
        assert named.period.start <= min(NOW, named.period.end)
