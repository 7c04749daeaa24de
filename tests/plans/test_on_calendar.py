"""A cron expression or an RRULE with a calendar."""

import pickle
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from stipt import Schedule, StiptError

ZONE, CALENDAR = "Asia/Tokyo", "holidays:JP?through=2028"
RULE = f"DTSTART;TZID={ZONE}:20200101T003000 RRULE:FREQ=DAILY"


@pytest.fixture(params=["cron", "rrule"])
def schedule(request):
    if request.param == "cron":
        return Schedule.cron("30 0 * * *", tz=ZONE, calendar=CALENDAR)
    return Schedule.rrule(RULE, calendar=CALENDAR)


def test_it_has_the_points_of_the_same_in_kairos_in_any_window(schedule):
    kairos, random = Schedule.kairos("bizDay |> at(T00:30)", tz=ZONE, calendar=CALENDAR), Random(1)
    for _ in range(100):
        start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=random.randrange(21_000))
        end = start + timedelta(hours=random.choice([1, 100, 5000]))
        ours, theirs = schedule.between(start, end), kairos.between(start, end)
        assert [*ours] == [*theirs] and not ours.annotations
        if end.year < 2028:
            assert (schedule.next(start), schedule.previous(end)) == (
                kairos.next(start),
                kairos.previous(end),
            )


def test_past_the_calendars_data_it_keeps_the_weekdays_and_says_so(schedule):
    week = schedule.between("2029-01-01", "2029-01-08")
    assert [point.day for point in week] == [1, 2, 3, 4, 5] and week.annotations


def test_its_calendar_is_part_of_what_it_is(schedule):
    copy = pickle.loads(pickle.dumps(schedule))
    assert copy == schedule and copy.next("2027-05-01") == schedule.next("2027-05-01")
    assert schedule not in (Schedule.cron("30 0 * * *", tz=ZONE), Schedule.rrule(RULE))


def test_one_that_falls_only_on_closed_days_says_so():
    with pytest.raises(StiptError, match="closed days in a row"):
        Schedule.cron("0 9 * * sun", tz=ZONE, calendar=CALENDAR).previous("9000-01-01")
