import os
import subprocess
import sys
from datetime import date

import holidays
import pytest
from holidays.registry import EntityLoader

from stipt.tables import BadSource
from stipt.tables.catalog import Catalog
from stipt.tables.rows import days_from
from tests.support.tables import days, is_business_day

table = Catalog().table


def test_a_table_runs_from_the_first_known_year_through_a_stated_one():
    assert table("holidays:JP").covering == "1949..2029"
    assert table("holidays:JP?through=2035").covering == "1949..2035"
    assert table("holidays:JP?covering=1900..2026").covering == "1949..2026"


def test_the_covering_never_passes_the_years_that_are_known():
    india = table("holidays:IN?through=2060")
    assert india.covering == "2001..2035"
    assert "known only through 2035" in india.warnings[-1]


def test_a_holiday_observed_in_the_year_before_its_own_is_there():
    assert days(table("holidays:US?through=2021"))[-1] == "2021-12-31"


def test_regions_markets_and_categories_have_their_own_days():
    assert "2026-04-06" in days(table("holidays:GB-ENG"))
    assert "GB-ENG" in table("holidays:GB").warnings[0]
    assert "2025-01-09" in days(table("market:XNYS"))
    assert "2026-12-31" in days(table("holidays:JP?categories=public,bank"))


def test_estimated_dates_are_warned_of_in_any_language():
    for source in ("holidays:EG", "holidays:EG?language=en_US"):
        assert "estimated" in table(source).warnings[0]
    assert table("holidays:NL").warnings == ()


def test_make_up_days_that_are_not_yet_announced_are_warned_of():
    assert "make-up working days" in table("holidays:CN").warnings[-1]


@pytest.mark.parametrize("code", ["EG", "CN", "AE", "SA", "IR", "TW", "RU"])
def test_business_days_follow_the_countrys_weekend_of_the_time_and_its_make_up_days(code):
    calendar = Catalog().calendar([f"holidays:{code}?covering=2012..2026"])
    theirs = holidays.country_holidays(code, years=range(2011, 2028))
    for year in (2013, 2021, 2026):
        for day in days_from(date(year, 1, 1), date(year, 12, 31)):
            assert is_business_day(calendar, day) == theirs.is_working_day(day), day


@pytest.mark.filterwarnings("error")
def test_every_country_and_market_can_be_read():
    countries = [f"holidays:{code}" for code in EntityLoader.get_country_codes(include_aliases=False)]
    markets = [f"market:{code}" for code in EntityLoader.get_financial_codes(include_aliases=False)]
    for source in countries + markets:
        assert Catalog().calendar([f"{source}?covering=2026"]).closed[0].covering == "2026..2026"


def test_a_table_is_the_same_under_any_locale():
    sources = ["holidays:JP", "holidays:AX", "holidays:PR", "market:XNYS"]
    script = f"from stipt.tables.catalog import Catalog\nfor s in {sources}: print(Catalog().table(s).digest)"
    thai = os.environ | {"LANGUAGE": "th", "LANG": "th_TH.UTF-8"}
    printed = subprocess.run(
        [sys.executable, "-c", script], env=thai, capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == [table(source).digest for source in sources]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("holidays:nl", "holidays:NL"),
        ("holidays:XNYS", "market:XNYS"),
        ("holidays:Narnia", "ISO code"),
        ("holidays:GB-XYZ", "it has ENG"),
        ("holidays:JP?language=en", "en_US"),
        ("holidays:JP?categories=school", "bank"),
        ("holidays:JP?thru=2030", "did you mean `through`"),
        ("holidays:JP?through=soon", "a year such as"),
        ("holidays:JP?through=1900", "known from 1949"),
    ],
)
def test_a_faulty_source_is_answered_with_advice(source, advice):
    with pytest.raises(BadSource, match=advice):
        table(source)
