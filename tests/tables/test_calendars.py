from datetime import date

import pytest

from stipt.tables import BadSource
from stipt.tables.calendars import NamedCalendar
from stipt.tables.catalog import Catalog
from tests.support.tables import is_business_day

MAKE_UP_SATURDAY = date(2026, 2, 14)


def office(*names, **settings):
    return Catalog(calendars={"office": NamedCalendar(**settings)}).calendar(["office", *names])


def test_own_closures_come_on_top_of_the_public_holidays():
    calendar = office(closed=["holidays:NL", "2026-04-28..2026-04-29"])
    assert [day for day in range(24, 31) if is_business_day(calendar, date(2026, 4, day))] == [24, 30]


def test_an_open_day_wins_over_a_holiday_and_a_weekend():
    calendar = office(closed=["holidays:NL"], open=["2026-04-26..2026-04-27"])
    assert [day for day in range(25, 28) if is_business_day(calendar, date(2026, 4, day))] == [26, 27]


def test_the_weekend_is_the_stated_one_else_the_countrys_else_saturday_and_sunday():
    assert office(closed=["holidays:EG"], weekend=(6,)).weekend == (6,)
    assert office(closed=["holidays:EG", "2026-01-05"]).weekend == (4, 5)
    assert office(closed=["2026-01-05"]).weekend == (5, 6)
    assert office(weekend=()).weekend == ()


def test_an_own_closure_wins_over_a_make_up_working_day():
    assert is_business_day(office(closed=["holidays:CN"]), MAKE_UP_SATURDAY)
    assert not is_business_day(office(closed=["holidays:CN", "2026-02-14"]), MAKE_UP_SATURDAY)


def test_of_several_calendars_a_business_day_is_one_in_all():
    assert Catalog().calendar(["holidays:EG", "holidays:NL"]).weekend == (4, 5, 6)
    assert not is_business_day(Catalog().calendar(["holidays:CN", "holidays:JP"]), MAKE_UP_SATURDAY)
    assert not is_business_day(office("holidays:NL", open=["2026-04-27"]), date(2026, 4, 27))


def test_dates_listed_in_place_never_run_out():
    assert [table.covering for table in office(closed=["2026-01-05", "2026-01-06"]).closed] == [".."]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ofice", "did you mean `office`"),
        ("astro:solar-terms", "whole days"),
        ("2026-01-01..", "longer than"),
    ],
)
def test_what_is_no_calendar_is_refused(name, cause):
    with pytest.raises(BadSource, match=cause):
        office(name)
