import calendar
import re
from dataclasses import replace

import pytest

from stipt.tables import TableUnreadable
from stipt.tables.catalog import Catalog
from stipt.tables.formats.dates import meanings
from stipt.tables.limits import MAX_BYTES, MAX_ROWS
from tests.support.tables import days, notes, read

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
    "a period above": "Valid,2026-01-01 to 2026-12-31\nname,When\n" + NAME_FIRST.partition("\n")[2],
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
    assert replace(read(tmp_path, content), warnings=()) == read(tmp_path, CLEAN)


def test_the_line_that_tells_excel_the_separator_is_no_row(tmp_path):
    assert read(tmp_path, SAVED_OTHERWISE["sep line"]) == read(tmp_path, CLEAN)


@pytest.mark.parametrize("content", [text for text in SAVED_OTHERWISE.values() if isinstance(text, str)])
def test_every_line_is_read_or_is_the_headings_or_is_named_as_left_out(tmp_path, content):
    named = {int(re.match(r"left out row (\d+)", note)[1]) for note in notes(read(tmp_path, content))}
    lines = {number: line for number, line in enumerate(content.splitlines(), 1) if line.strip(", ")}
    rows = {number for number, line in lines.items() if re.search("Bridge|King|Eve", line)}
    assert not named & rows
    silent = [lines[number] for number in lines.keys() - named - rows if lines[number] != "sep=;"]
    assert [line for line in silent if not re.search("name|When", line)] == []
    assert len(silent) <= 1


@pytest.mark.parametrize(
    "line",
    [
        *("Fonte: RH", "Källa,HR", "出典 総務部", "TBD,Day off", ",Company outing", "Page 1 of 1"),
        *(
            "from 27.12.2026 on,Closure",
            "1) 24 December",
            "24 December is a half day",
            "* 2026-12-31 until noon",
        ),
    ],
)
@pytest.mark.parametrize("shape", [CLEAN + "{}", "date,name\n{}\n" + ROWS, "date\n2026-01-02\n{}"])
def test_a_line_around_the_dates_is_named_as_left_out_in_any_language(tmp_path, shape, line):
    table = read(tmp_path, shape.format(line))
    number = shape.splitlines().index("{}") + 1
    assert days(table) == re.findall(r"2026-\d\d-\d\d", shape)
    assert notes(table) == [f"left out row {number}, {', '.join(filter(None, line.split(',')))!r}"]


def test_a_first_row_that_mentions_a_day_is_not_taken_for_headings_in_silence(tmp_path):
    table = read(tmp_path, "Ruhe;ab 27.12.2027\nAusflug;14.05.2027")
    assert notes(table) == ["left out row 1, 'Ruhe, ab 27.12.2027'"]


def test_very_many_lines_that_are_left_out_are_counted(tmp_path):
    table = read(tmp_path, CLEAN + "# note\n" * 1000)
    assert notes(table)[50:] == ["left out 950 more, of which the last is row 1004, '# note'"]


@pytest.mark.parametrize(
    "cell",
    [
        *("vom 27.12.2027 bis 29.12.2027", "27.12.2027-29.12.2027", "27.12.2027 – 29.12.2027"),
        *("2027-12-27..2027-12-29", "2027-12-27/2027-12-29", "2027-12-27 to 2027-12-29", "20271227-20271229"),
        *("od 27.12.2027 do 29.12.2027", "2027年12月27日至2027年12月29日", "27.12.2027 → 29.12.2027"),
        *("du 27/12/2027 au 29/12/2027", "27-12-2027 t/m 29-12-2027", "27 Dec 2027 - 29 Dec 2027"),
        *(
            "From Dec 27, 2027 through Dec 29, 2027",
            "2027年12月27日～2027年12月29日",
            "12/27/2027 - 12/29/2027",
        ),
    ],
)
@pytest.mark.parametrize("others", ["", "Ausflug;2027-05-14\n"])
def test_two_whole_dates_in_a_cell_are_a_range(tmp_path, cell, others):
    table = read(tmp_path, f"Anlass;Datum\n{others}Ruhe;{cell}\n")
    assert days(table) == ["2027-05-14"] * bool(others) + ["2027-12-27", "2027-12-28", "2027-12-29"]
    assert (table.labels[-3:], table.warnings) == (("Ruhe",) * 3, ())


@pytest.mark.parametrize("shape", ["{}\n" + ROWS, CLEAN + "\n{}", NAME_FIRST + "Valid,{}"])
def test_the_period_of_a_list_is_not_taken_for_a_closure(tmp_path, shape):
    assert "may be the period" in refusal(tmp_path, shape.format("2026-01-01 to 2026-12-31"))


@pytest.mark.parametrize(
    ("rows", "count"),
    [("2026-12-24..2026-12-31 2026-12-25", 8), ("2026-06-01..2026-08-31 2026-07-04 2026-12-25", 93)],
)
def test_a_break_may_have_holidays_within_it(tmp_path, rows, count):
    assert len(read(tmp_path, rows.replace(" ", "\n")).rows) == count


def test_the_format_that_an_ambiguous_range_is_offered_reads_it(tmp_path):
    content = "vom 03.04.2027 bis 04.04.2027"
    assert "date_format: %d.%m.%Y for 2027-04-03" in refusal(tmp_path, content)
    assert days(read(tmp_path, content, "date_format=%d.%m.%Y")) == ["2027-04-03", "2027-04-04"]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        *((cell, "has no year") for cell in ("19-30 July", "July 19-30", "19.-30. Juli", "24 & 25 Dec")),
        *((cell, "has no year") for cell in ("Dec 24, 25", "Mar 30 - Apr 12", "7/19-30", "12.-23.04.")),
        *(
            (cell, "has no year")
            for cell in ("7月19日-30日", "8月13日14日", "24 Dec - 26", "25 December", "24 25 Dec")
        ),
        ("25-29 October 2027", "is neither one whole date nor a range of two"),
        ("27.12.-31.12.2027", "is neither one whole date nor a range of two"),
        ("24.12.2027, 31.12.2027", "is neither one whole date nor a range of two"),
        ("2027-12-24 and 2027-12-31", "is neither one whole date nor a range of two"),
        ("24.12.2027 / 31.12.2027", "is neither one whole date nor a range of two"),
        ("July 2027-28", "is not a date"),
    ],
)
@pytest.mark.parametrize("others", ["", "Spring;2027-04-13\n"])
def test_a_part_of_a_date_is_never_completed_by_a_guess(tmp_path, cell, cause, others):
    assert f"row 2: {cell!r} {cause}" in refusal(tmp_path, f"Break;When\nSummer;{cell}\n{others}")


@pytest.mark.parametrize("cell", ["zwischen 27.12.2027 und 31.12.2027", "ab dem 27.12.2027", "R9.12.13"])
def test_a_file_without_a_good_date_is_refused_with_the_cell_that_comes_nearest(tmp_path, cell):
    assert f"row 2: {cell!r} " in refusal(tmp_path, f"Anlass;Datum\nRuhe;{cell}")


@pytest.mark.parametrize("cell", ["Jul-19-30", "July 19 30", "19 July, 30", "Jul 19, '30", "7/19/30"])
def test_a_year_of_two_digits_is_said_to_be_a_guess(tmp_path, cell):
    table = read(tmp_path, f"2030-01-02;Bridge\n{cell};Summer")
    assert days(table) == ["2030-01-02", "2030-07-19"]
    assert [note.partition(": write")[0] for note in notes(table)] == [
        f"row 2: {cell!r} was guessed to be in 2030"
    ]


def test_a_date_format_settles_a_year_of_two_digits(tmp_path):
    assert read(tmp_path, "19-Jul-30", "date_format=%d-%b-%y").warnings == ()


def test_years_without_a_date_are_not_covered_in_silence(tmp_path):
    (note,) = notes(read(tmp_path, CLEAN + "2062-12-25,Slip"))
    assert note.startswith("it has no date in 2027 or 34 more of its years, but is taken to cover 2026..2062")
    assert read(tmp_path, CLEAN + "2062-12-25,Slip", "covering=2026..2062").warnings == ()


def test_instants_cover_whole_years(tmp_path):
    assert read(tmp_path, "2026-07-01T09:00Z\n2027-01-02T23:00Z").covering == "2026..2027"


@pytest.mark.parametrize(
    ("rows", "covering"),
    [
        ("2026-07-01 2026-12-24..2027-01-01", "2026-01-01..2027-01-01"),
        ("2026-07-01 2026-12-20..2027-02-05", "2026-01-01..2027-02-05"),
        ("2026-07-01 2026-12-25 2027-01-01 2027-01-04", "2026-01-01..2027-01-04"),
        ("2026-07-01 2026-12-25 2027-01-18", "2026-01-01..2027-01-18"),
        ("2026-01-02 2027-01-04", "2026..2027"),
        ("2026-12-24..2027-01-01 2027-07-01", "2026-12-24..2027-12-31"),
        ("2026-12-24..2027-01-01", "2026-12-24..2027-01-01"),
        ("2026-07-01 2026-12-24..2027-01-01 2027-02-15", "2026..2027"),
        ("2026-12-25 2027-07-01", "2026..2027"),
        ("2026-07-01 2027-01-01..2027-12-26", "2026..2027"),
        ("2027-01-01", "2027..2027"),
    ],
)
def test_holidays_that_run_over_a_new_year_cover_no_further_year(tmp_path, rows, covering):
    table = read(tmp_path, rows.replace(" ", "\n"))
    assert (table.covering, days(table)[0], days(table)[-1]) == (covering, rows[:10], rows[-10:])
    said = [note for note in notes(table) if "turn of a year" in note]
    assert [f"taken to cover {covering}" in note for note in said] == [True] * ("-" in covering)


@pytest.mark.parametrize(
    ("rows", "bare"),
    [
        ("2026-04-03 2026-12-25 2027-01-01 2027-03-26", "before 2026-04-03 or after 2027-03-26"),
        ("2025-01-01 2025-12-25 2026-01-01 2026-12-25 2027-02-01", "after 2027-02-01"),
        ("2026-09-01 2027-01-01 2027-12-25", "before 2026-09-01"),
        ("2026-01-26 2026-12-25 2027-03-03 2027-10-10", None),
        ("2027-05-14 2027-06-14", None),
    ],
)
def test_a_year_that_is_covered_on_the_strength_of_a_part_of_it_is_said_aloud(tmp_path, rows, bare):
    content = rows.replace(" ", "\n")
    said = [note.partition(",")[0] for note in notes(read(tmp_path, content))]
    assert said == [f"it has no date {bare}"] * bool(bare)
    assert read(tmp_path, content, "covering=2025..2027").warnings == ()


@pytest.mark.parametrize(
    ("cell", "cause"), [("1 stycznia 2027", "month as a number"), ("01/01/2570", "Gregorian calendar")]
)
def test_a_date_that_no_format_would_mend_is_not_sent_to_date_format(tmp_path, cell, cause):
    said = refusal(tmp_path, f"date,name\n{cell},New Year")
    assert cause in said
    assert "date_format" not in said


def test_a_year_of_another_era_that_a_format_lets_in_is_said_aloud(tmp_path):
    (note,) = notes(read(tmp_path, "13/04/2570", "date_format=%d/%m/%Y"))
    assert "year 2570" in note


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
        "46024",
        "5 Jnue 2026",
        "1/5",
        "2026-07-01 to 03",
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


@pytest.mark.parametrize(("row", "cause"), [(",Outing", "row 3 has no date"), ("TBD,Outing", "row 3: 'TBD'")])
def test_a_row_without_a_date_among_the_others_is_refused(tmp_path, row, cause):
    assert cause in refusal(tmp_path, CLEAN.replace("2026-04", f"{row}\n2026-04"))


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


def test_a_date_format_that_repeats_a_field_in_a_shorthand_is_refused(tmp_path):
    assert "is not a date in the format" in refusal(tmp_path, "2026-04-03", "date_format=%d/%m/%Y %c")


def test_a_time_alone_is_no_date(tmp_path):
    assert "no year" in refusal(tmp_path, "T09:00:00+09:00")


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
    content = "25/12/2027;Noël".encode("cp1252")
    (guess,) = notes(read(tmp_path, content))
    assert re.match("its encoding was guessed to be .* set the option encoding", guess)
    table = read(tmp_path, content, "encoding=cp1252")
    assert (table.labels, table.warnings) == (("Noël",), ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_guess(tmp_path, encoding):
    assert read(tmp_path, "25/12/2027;Noël".encode(encoding)).warnings == ()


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


@pytest.mark.parametrize(
    "cell", ["2027-12-27 -", "27.12.2027–", "~2027/12/27", "2027-12-27..", "2027年1-3月"]
)
def test_an_open_range_or_one_of_months_is_not_one_day(cell):
    assert meanings(cell) == {}


def test_one_date_that_cannot_be_two_days_settles_that_for_its_column(tmp_path):
    table = read(tmp_path, "Jan. 02, 26;Bridge\nDec. 25, 26;Christmas")
    assert days(table) == ["2026-01-02", "2026-12-25"] and "guessed to be in 2026" in notes(table)[0]
