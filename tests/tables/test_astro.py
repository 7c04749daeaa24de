from datetime import UTC, timedelta, timezone

import ephem
import pytest

from stipt.tables import BadSource
from stipt.tables.astro import TERMS
from stipt.tables.catalog import Catalog
from stipt.tables.covering import Covering
from stipt.timeline.instants import format_instant, from_datetime, to_datetime


def table(source):
    return Catalog().table(f"astro:{source}")


def test_each_year_has_its_24_terms_in_order():
    terms = table("solar-terms")
    assert (terms.kind, terms.covering, terms.labels) == ("instants", "1970..2050", TERMS * 81)


def test_a_term_just_before_midnight_stays_on_its_day():
    terms = table("solar-terms?covering=2030")
    rain_water = terms.rows[terms.labels.index("雨水")]
    assert format_instant(rain_water, timezone(timedelta(hours=9))).startswith("2030-02-18T23:59:")


def test_the_quick_search_finds_what_ephems_own_does():
    for row in table("new-moons").rows[::50]:
        found = ephem.next_new_moon(to_datetime(row) - timedelta(days=5))
        assert abs(from_datetime(found.datetime().replace(tzinfo=UTC)) - row) < 2000


@pytest.mark.parametrize("years", ["2014..2014", "2013..2013", "2024..2024", "2026..2026"])
def test_the_same_moons_lie_in_the_covering_in_every_zone(years):
    moons = table(f"new-moons?covering={years}")
    covering = Covering.parse(moons.covering)
    for hours in (-12, 0, 14):
        zone = timezone(timedelta(hours=hours))
        assert moons.rows == tuple(
            row for row in table("new-moons").rows if to_datetime(row, zone).date() in covering
        )


def test_the_covering_stops_where_the_earths_rotation_is_too_uncertain():
    assert table("solar-terms?covering=2099..2300").covering == "2099..2100"
    with pytest.raises(BadSource, match="known from 1900 through 2100"):
        table("solar-terms?covering=1700")


def test_a_misspelt_table_is_answered_with_the_right_one():
    with pytest.raises(BadSource, match="did you mean `solar-terms`"):
        table("solarterms")
