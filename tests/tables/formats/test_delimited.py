import calendar

import pytest

from stipt.tables import TableUnreadable
from stipt.tables.catalog import Catalog
from stipt.tables.limits import MAX_BYTES, MAX_ROWS
from tests.support.tables import days, read

CLEAN = "date,name\n2026-01-02,Bridge\n2026-04-27,King\n2026-12-24,Eve\n"
NAME_FIRST = "name,date\nBridge,2026-01-02\nKing,2026-04-27\nEve,2026-12-24\n"
ROWS = CLEAN.partition("\n")[2]


def refusal(folder, content, options=""):
    with pytest.raises(TableUnreadable) as raised:
        read(folder, content, options)
    return str(raised.value)


def test_a_file_covers_the_whole_years_of_its_dates_and_brings_its_labels(tmp_path):
    table = read(tmp_path, CLEAN + "2027-03-01,Move\n")
    assert days(table) == ["2026-01-02", "2026-04-27", "2026-12-24", "2027-03-01"]
    assert (table.covering, table.labels) == ("2026..2027", ("Bridge", "King", "Eve", "Move"))


SAVED_OTHERWISE = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars and spaces": CLEAN.replace(",", " | "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf and bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "no header": ROWS,
    "titles": "Closures 2026-2027\nAs agreed on 2025-11-03 by the board\n\n" + CLEAN,
    "title without a header": "Closures 2026\n" + ROWS,
    "facts above": "Owner:,HR\nExported:,2025-11-03\n\n" + CLEAN,
    "a dated fact above": "Approved,2025-11-03\n\n" + CLEAN,
    "a dated fact above the dates": "Approved,2025-11-03\n\n" + NAME_FIRST,
    "a date above": "2025-11-03\n\n" + CLEAN,
    "footnotes": CLEAN + "* Subject to change, see HR\n\nSource: HR, 3 November 2025\nTotal,3\n",
    "a dated footer": NAME_FIRST + "Last updated,2025-11-03",
    "empty rows": CLEAN.replace("\n", "\n,\n  \n"),
    "comments": CLEAN.replace("2026-04", "# 2026-02-02,Dropped\n2026-04"),
    "year headings and a repeated header": CLEAN.replace("2026-04", "2026\ndate,name\n2026-04"),
    "unsorted and repeated": "2026-12-24,Eve\n" + ROWS,
    "other columns": "#,Day,When,What\n1,Fri,2026-01-02,Bridge\n2,Mon,2026-04-27,King\n3,Thu,2026-12-24,Eve",
}


@pytest.mark.parametrize("content", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_a_file_as_people_save_it_gives_the_table_of_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026/4/27", "2026.04.27", "20260427", "27-04-2026", "27.4.2026", "4/27/2026", "4/27/26"),
        *("27-Apr-26", "27APR2026", "April 27th, 2026", "Mon, 27 Apr 2026", "maandag 27 april 2026"),
        *("27. April 2026", "27 de abril de 2026", "27 avr. 2026", "2026年4月27日(月)", "２０２６／４／２７"),
        *("2026년 4월 27일", "2026-04-27 00:00:00", "2026-04-27T00:00:00.000Z", "4/27/2026 12:00:00 AM"),
        *("2026-04-27*", "'2026-04-27", "2026‑04‑27"),
    ],
)
def test_usual_spellings_of_a_date_are_read(tmp_path, spelling):
    assert days(read(tmp_path, f"{spelling};King\n")) == ["2026-04-27"]


def test_each_month_is_known_by_its_name(tmp_path):
    names = "januari février März April mei giugno julio août Sept okt novembro Dez"
    for months in (names.split(), calendar.month_name[1:], calendar.month_abbr[1:]):
        for number, month in enumerate(months, 1):
            assert days(read(tmp_path, f"3 {month} 2026")) == [f"2026-{number:02}-03"]


def test_one_telling_date_settles_the_order_of_all(tmp_path):
    assert days(read(tmp_path, "03/04/2026\n25/12/2026")) == ["2026-04-03", "2026-12-25"]
    assert days(read(tmp_path, "03/04/2026\n12/25/2026")) == ["2026-03-04", "2026-12-25"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("date\n01/01/2026\n03/04/2026", ["row 3", "day and month are ambiguous", "date_format", "%d/%m/%Y"]),
        ("27.04.26\n24.12.26", ["row 1", "ambiguous", "%d.%m.%y for 2026-04-27"]),
        ("25/12/2026\n12/26/2026", ["row 2", "another order", "row 1"]),
        ("from,to\n2026-01-02,\n2026-07-01,2026-07-03", ["row 3", "'from', 'to'", "column=", "end_column="]),
        ("date\n2026-01-02 09:00", ["row 2", "time of day", "date_format"]),
        ("date\n46024\n46139", ["no column holds dates", "date_format=serial"]),
        ('date,name\n2026-01-02,"Bridge\n2026-04-27,King\n', ["row 2", "quote"]),
        ("<!DOCTYPE html><p>2026-01-02</p>", ["web page"]),
        ("date,name\n", ["no dates", "covering"]),
        ("", ["empty"]),
    ],
)
def test_what_could_be_misread_is_refused_with_its_cause(tmp_path, content, words):
    message = refusal(tmp_path, content)
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize(
    "shape", ["date,name\n{},Day off", "name,date\nDay off,{}", "Wanneer,Wat\n{},Vrij", "date\n{}"]
)
@pytest.mark.parametrize(
    "bad",
    [
        "2026-02-30",
        "2026-13-01",
        "2569-01-01",
        "TBD",
        "46024",
        "5 Jnue 2026",
        "1/5",
        "2026-07-01 to 2026-07-03",
    ],
)
def test_a_bad_date_among_good_ones_is_named_wherever_it_stands(tmp_path, bad, shape, position):
    header, row = shape.split("\n")
    cells = ["2026-01-02", "2026-04-27", "2026-12-24"]
    cells.insert(position, bad)
    assert f"row {position + 2}: {bad!r}" in refusal(tmp_path, "\n".join([header, *map(row.format, cells)]))


@pytest.mark.parametrize("bad", ["2026-02-30,Leap", "5 Jnue 2026,Slip", "2026-01-05 (to be confirmed),Maybe"])
def test_a_bad_first_date_is_not_taken_for_a_header(tmp_path, bad):
    assert "row 1" in refusal(tmp_path, f"{bad}\n{ROWS}")


def test_a_row_without_its_date_is_refused(tmp_path):
    assert "row 5 has no date" in refusal(tmp_path, CLEAN + ",Company outing to the seaside\n")


@pytest.mark.parametrize(
    ("cell", "date_format"),
    [
        ("03/04/2026", "%d/%m/%Y"),
        ("04/03/2026", "%25m%2F%25d%2F%25Y"),
        ("03/04/2026", "DD/MM/YYYY"),
        ("03042026", "%d%m%Y"),
        ("2026-04-03 09:30", "%Y-%m-%d %H:%M"),
        ("46115", "serial"),
    ],
)
def test_date_format_settles_how_dates_are_written(tmp_path, cell, date_format):
    assert days(read(tmp_path, f"date\n{cell}\n", f"date_format={date_format}")) == ["2026-04-03"]


def test_a_date_format_without_a_year_is_refused(tmp_path):
    assert "needs a year" in refusal(tmp_path, "03/04", "date_format=%d/%m")


@pytest.mark.parametrize(
    "options", ["column=From&end_column=to", "column=2&end_column=3", "column=B&end_column=C"]
)
def test_ranges_include_both_ends_and_may_lack_the_last(tmp_path, options):
    table = read(tmp_path, "Plan\nwhy;from;to\nMove;30.04.2026;01.05.2026\nFair;04.05.2026;\n", options)
    assert days(table) == ["2026-04-30", "2026-05-01", "2026-05-04"]
    assert table.labels == ("Move", "Move", "Fair")


def test_a_range_that_runs_backwards_is_refused(tmp_path):
    assert "row 2: the range ends" in refusal(tmp_path, "a,b\n2026-02-02,2026-01-01", "column=a&end_column=b")


def test_an_unknown_column_is_answered_with_the_known_ones(tmp_path):
    assert "did you mean `date`" in refusal(tmp_path, CLEAN, "column=dates")


def test_label_column_picks_the_labels_and_those_of_one_day_are_joined(tmp_path):
    table = read(
        tmp_path, "date,name,site\n2026-01-02,Bridge,Utrecht\n2026-01-02,Bridge,Delft", "label_column=site"
    )
    assert table.labels == ("Delft; Utrecht",)


def test_encoding_settles_what_a_short_file_cannot_show(tmp_path):
    assert read(tmp_path, "2026-12-25,Noël".encode("cp1252"), "encoding=cp1252").labels == ("Noël",)


@pytest.mark.parametrize("label", ["Hack day 👨\u200d💻", "€5 • ok™"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, label):
    assert read(tmp_path, f"2026-12-25,{label}".encode()).labels == (label,)


def test_times_with_offsets_make_a_table_of_instants(tmp_path):
    table = read(tmp_path, "at\n2026-01-02T09:00:00+09:00\n2026-01-03T00:00Z\n")
    assert (table.kind, table.rows) == ("instants", (1_767_312_000_000, 1_767_398_400_000))


def test_covering_cuts_the_rows_and_lets_a_table_be_empty(tmp_path):
    assert days(read(tmp_path, CLEAN, "covering=2026-04-01..2026-06-30")) == ["2026-04-27"]
    assert read(tmp_path, "date,name\n", "covering=2026").rows == ()
    assert "no date within" in read(tmp_path, CLEAN, "covering=2027..").warnings[0]


def test_asof_changes_with_the_content_and_with_nothing_else(tmp_path):
    asof = read(tmp_path, CLEAN).asof
    assert read(tmp_path, CLEAN.replace(",", ";"), name="other.txt").asof == asof
    assert read(tmp_path, CLEAN.replace("24", "23")).asof != asof


def test_input_past_the_limits_is_refused(tmp_path):
    assert "larger than" in refusal(tmp_path, b"x" * (MAX_BYTES + 1))
    assert "rows or days" in refusal(tmp_path, "2026-01-02\n" * (MAX_ROWS + 1))
    assert "rows or days" in refusal(tmp_path, "1900-01-01,2199-01-01", "column=1&end_column=2")


def test_a_folder_is_not_a_table(tmp_path):
    with pytest.raises(TableUnreadable, match="not a regular file"):
        Catalog(tmp_path).table("file:.")
