import json
import os
import signal
from functools import partial

import pytest

from stipt.errors import StiptError
from stipt.tables import BadSource, TableUnreadable, formats, supply
from stipt.tables.calendars import Draft, listed_days, open_in_all
from stipt.tables.catalog import Catalog
from stipt.tables.confined import confined
from stipt.tables.limits import Allowance
from tests.support.tables import days, read


def event(*lines):
    start = ("BEGIN:VCALENDAR", "BEGIN:VEVENT", "DTSTART;VALUE=DATE:20260102")
    return "\n".join((*start, *lines, "END:VEVENT", "END:VCALENDAR"))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        pytest.param(
            event(*["RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"] * 20), "", id="rules that no day fits"
        ),
        pytest.param('["2026-01-02"]', "select=" + "[@,@]|" * 40 + "to_string(@)", id="select"),
        pytest.param("2026-01-02" + ",1" * 4_000_000, "encoding=ascii", id="a large CSV file"),
    ],
)
def test_a_file_that_takes_too_long_is_stopped(tmp_path, monkeypatch, content, options):
    monkeypatch.setattr(formats, "allowance_for", lambda size, packed: Allowance(1, 2000))
    with pytest.raises(TableUnreadable, match="more than 1 s of processor time"):
        read(tmp_path, content, options)


def test_a_reader_that_wants_too_much_memory_is_stopped():
    with pytest.raises(TableUnreadable, match="more than 500 MB of memory") as refusal:
        confined(partial(bytes, 600_000_000), Allowance(30, 500), "make it smaller")
    assert refusal.value.hint == "make it smaller"


@pytest.mark.parametrize(
    ("reader", "cause"),
    [
        (partial(signal.raise_signal, signal.SIGSEGV), "Segmentation fault"),
        (partial(int, "x"), "ValueError: invalid literal"),
        (partial(os._exit, 0), "exit code 0"),
    ],
)
def test_a_reader_that_crashes_is_reported(reader, cause):
    with pytest.raises(TableUnreadable, match=f"the process that read it failed: {cause}"):
        confined(reader, Allowance(30, 500), "")


def test_a_large_file_gives_the_same_table_as_a_small_one(tmp_path):
    row = "2026-01-02,Brücke\n"
    assert read(tmp_path, row * 10_000) == read(tmp_path, row * 10)


def test_a_long_label_on_a_long_range_is_refused(tmp_path):
    with pytest.raises(TableUnreadable, match="labels of its days come to more than 20,000,000"):
        read(tmp_path, f"2026-01-01,2026-12-31,{'x' * 60_000}", "column=1&end_column=2")


def test_a_calendar_lists_a_limited_number_of_days():
    with pytest.raises(BadSource, match="more than 100,000 days"):
        listed_days("office", ["2020-01-01..2029-12-31"] * 30)


def test_a_missing_column_of_a_very_wide_file_is_told_briefly(tmp_path):
    with pytest.raises(TableUnreadable, match=r"the columns are 1, 2, .* 50, …$"):
        read(tmp_path, json.dumps([["2026-01-02", *[None] * 1_200_000]]), "column=Day&encoding=ascii")


def test_a_huge_number_in_a_date_is_a_bad_date(tmp_path):
    with pytest.raises(TableUnreadable, match=r"row 2: .* is not a date"):
        read(tmp_path, f"2026-01-02\n2026-{10**30}-02\n2026-01-05")
    assert days(read(tmp_path, f"2026-01-02,2026-{10**30}-02")) == ["2026-01-02"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[" * 50_000, "nested too deeply"), (f'{{"a": {"9" * 5000}}}', "a number of more than 4,300 digits")],
    ids=["nesting", "number"],
)
def test_json_past_a_limit_is_refused_as_a_table_and_as_a_supply(tmp_path, text, cause):
    with pytest.raises(TableUnreadable, match=cause):
        read(tmp_path, text)
    with pytest.raises(StiptError, match=cause):
        supply.read_supply(tmp_path / "days")


def test_a_supply_bundle_has_a_largest_size(tmp_path, monkeypatch):
    monkeypatch.setattr(supply, "MAX_BUNDLE_BYTES", 1_000_000)
    (path := tmp_path / "supply.json").write_text(json.dumps({}) + " " * 1_000_000)
    with pytest.raises(StiptError, match="larger than 1 MB"):
        supply.read_supply(path)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("file:~no-such-user/days.csv", "no home folder for ~no-such-user"),
        ("file:\ud83d", "not valid Unicode"),
    ],
    ids=["home", "surrogate"],
)
def test_a_path_that_cannot_exist_is_refused(source, cause):
    with pytest.raises(StiptError, match=cause):
        Catalog().table(source)


def test_calendars_are_combined_in_one_pass_over_each(monkeypatch):
    asked, days_off_among = [], Draft.days_off_among
    monkeypatch.setattr(Draft, "days_off_among", lambda *args: asked.append(1) or days_off_among(*args))
    saturdays = listed_days("open", ["2026-01-03", "2026-01-10"])
    calendars = [Draft(open=(saturdays,), weekend=(5, 6))] * 50 + [Draft((listed_days("x", ["2026-01-10"]),))]
    assert days(open_in_all(calendars).open[0]) == ["2026-01-03"]
    assert len(asked) == len(calendars)
