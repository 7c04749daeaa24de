"""Calendars as governments, exchanges and observatories publish them."""

import csv
import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from stipt.tables import TableUnreadable
from stipt.tables.catalog import Catalog
from stipt.timeline.instants import from_datetime, to_datetime
from tests.support.tables import days

FILES = Path(__file__).parents[3] / "shared" / "files"
pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason="the published files are not beside this checkout")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("syukujitsu.csv", ""),
        ("govuk-bank-holidays-2012-on.json", 'select="england-and-wales".events[].date'),
        ("govuk-england-and-wales.ics", ""),
        ("us-holidays-rrule.ics", ""),
        ("nse_holidays.csv", ""),
        ("dutch-day-first.csv", ""),
        ("german-ranges.csv", "column=Beginn&end_column=Ende"),
    ],
)
def test_a_published_file_gives_its_dates(name, options):
    expected = json.loads((FILES / "expected.json").read_bytes())[name]
    assert days(Catalog(FILES).table(f"file:{name}?{options}"), expected["year"]) == expected["dates_in_year"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("german-ranges.csv", "'Beginn', 'Ende'"), ("ambiguous-dates.csv", r"(?s)ambiguous.*date_format")],
)
def test_an_unclear_file_is_refused(name, cause):
    with pytest.raises(TableUnreadable, match=cause):
        Catalog(FILES).table(f"file:{name}")


def test_japans_holidays_are_those_of_the_cabinet_office():
    official = Catalog(FILES).table("file:syukujitsu.csv")
    assert Catalog().table(f"holidays:JP?covering={official.covering}").rows == official.rows
    assert official.labels[0] == "元日"


@pytest.mark.parametrize("name", ["solar-terms", "new-moons"])
def test_astronomy_agrees_with_the_observatory_within_a_minute_and_on_every_day(name):
    table, tokyo = Catalog().table(f"astro:{name}"), ZoneInfo("Asia/Tokyo")
    almanac = list(csv.DictReader((FILES / f"naoj-{name}.csv").read_text(encoding="utf-8").splitlines()))
    ours = [at for at, row in enumerate(table.rows) if 2025 <= to_datetime(row, tokyo).year <= 2027]
    for at, entry in zip(ours, almanac, strict=True):
        published = datetime.fromisoformat(entry["instant"])
        assert abs(table.rows[at] - from_datetime(published)) <= 60_000
        assert to_datetime(table.rows[at], tokyo).date() == published.date()
        assert table.labels is None or table.labels[at] == entry["name"]
