import pytest

from stipt.rules.jobs.limits import clock_time, limit_at
from stipt.timeline.zones import load_zone
from tests.support.rules import at

LONDON, UTC = load_zone("Europe/London"), load_zone("UTC")


@pytest.mark.parametrize(
    ("limit", "point", "instant"),
    [
        ("45m", "2027-05-04T05:00+01:00", "2027-05-04T05:45+01:00"),
        ("06:10:30", "2027-05-04T05:00+01:00", "2027-05-04T06:10:30+01:00"),
        ("05:00", "2027-05-04T05:00+01:00", "2027-05-04T05:00+01:00"),
        ("04:59", "2027-05-04T05:00+01:00", "2027-05-05T04:59+01:00"),
        ("2h", "2027-03-28T00:30+00:00", "2027-03-28T03:30+01:00"),
        ("06:00", "2027-03-27T23:00+00:00", "2027-03-28T06:00+01:00"),
        ("01:30", "2027-03-28T00:30+00:00", "2027-03-28T02:00+01:00"),
        ("01:30", "2027-10-31T00:30+01:00", "2027-10-31T01:30+01:00"),
        ("01:30", "2027-10-31T01:45+01:00", "2027-10-31T01:30+00:00"),
        ("01:00", "2027-10-31T01:45+01:00", "2027-10-31T01:00+00:00"),
        ("02:00", "2027-10-31T01:45+01:00", "2027-10-31T02:00+00:00"),
        ("01:30", "2027-10-31T01:15+00:00", "2027-10-31T01:30+00:00"),
        ("00:30", "2027-10-31T01:45+01:00", "2027-11-01T00:30+00:00"),
    ],
)
def test_a_limit_is_elapsed_time_or_the_first_such_time_at_or_after_the_point(limit, point, instant):
    assert limit_at(limit, at(point), LONDON) == at(instant)


@pytest.mark.parametrize(
    ("instant", "said"),
    [
        ("05:47:12", "05:47"),
        ("05:04:12", "05:04:12"),
        ("05:04", "05:04"),
        ("04:50:12", "04:50"),
        ("05:05:01", "05:05"),
        ("2026-07-02T01:00", "01:00 on 2026-07-02"),
    ],
)
def test_a_time_has_seconds_only_close_to_the_point_and_a_date_only_on_another_day(instant, said):
    assert clock_time(at(instant), at("05:00"), UTC) == said


def test_a_time_and_its_day_are_those_of_the_job_s_zone():
    assert clock_time(at("23:30"), at("22:30"), LONDON) == "00:30 on 2026-07-02"


@pytest.mark.parametrize(("limit", "instant"), [("01:30", "01:30-05:00"), ("03:00", "03:00-05:00")])
def test_a_time_of_day_follows_a_clock_that_goes_back_west_of_greenwich_too(limit, instant):
    point = at("2027-11-07T01:45-04:00")
    assert limit_at(limit, point, load_zone("America/New_York")) == at(f"2027-11-07T{instant}")


def test_a_time_loses_its_seconds_at_five_minutes_from_the_point():
    said = [clock_time(at(each), at("05:00:30"), UTC) for each in ("05:05:29", "05:05:30")]
    assert said == ["05:05:29", "05:05"]
