import io
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from stipt.tables import TableUnreadable
from tests.support.tables import days, read

ROWS = [["Datum", "Reden"], [date(2026, 1, 2), "Brugdag"], [datetime(2026, 12, 24), "Kerstavond"]]


def saved(sheets, edit=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_dates_may_be_cells_or_text_among_titles_and_notes(tmp_path):
    rows = [["Sluitingsdagen"], [], *ROWS, ["15-05-2026", "Na Hemelvaart"], [], ["* onder voorbehoud"]]
    table = read(tmp_path, saved({"Uitleg": [["Lees dit eerst"]], "Dagen": [[None, *row] for row in rows]}))
    assert days(table) == ["2026-01-02", "2026-05-15", "2026-12-24"]
    assert table.labels == ("Brugdag", "Na Hemelvaart", "Kerstavond")


def test_of_several_sheets_with_dates_one_must_be_picked(tmp_path):
    book = saved({"2026": ROWS, "2027": [[date(2027, 5, 7)]]})
    with pytest.raises(TableUnreadable, match=r"(?s)'2026', '2027'.*sheet=2026"):
        read(tmp_path, book)
    with pytest.raises(TableUnreadable, match="the sheets are '2026', '2027'"):
        read(tmp_path, book, "sheet=2028")
    assert days(read(tmp_path, book, "sheet=2027")) == ["2027-05-07"]


def test_a_hidden_sheet_is_passed_over(tmp_path):
    book = saved(
        {"Nu": ROWS, "Oud": [[date(2020, 1, 1)]]}, lambda book: setattr(book["Oud"], "sheet_state", "hidden")
    )
    assert days(read(tmp_path, book)) == ["2026-01-02", "2026-12-24"]


def test_a_bad_date_is_named_by_the_row_that_the_spreadsheet_shows(tmp_path):
    with pytest.raises(TableUnreadable, match="sheet 'Dagen': row 6: '31-02-2026'"):
        read(tmp_path, saved({"Dagen": [[], [], *ROWS, ["31-02-2026", "Fout"]]}))


def test_a_stray_cell_far_away_is_refused_before_it_is_loaded(tmp_path):
    with pytest.raises(TableUnreadable, match="XFD100000"):
        read(tmp_path, saved({"Dagen": ROWS}, lambda book: book["Dagen"].cell(100_000, 16_384, "x")))


def test_a_workbook_that_is_cut_short_is_refused(tmp_path):
    with pytest.raises(TableUnreadable, match="cannot be opened"):
        read(tmp_path, saved({"Dagen": ROWS})[:2000])
