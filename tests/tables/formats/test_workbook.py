import io
from datetime import date, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from stipt.tables import TableUnreadable
from tests.support.tables import days, notes, read

pytestmark = pytest.mark.slow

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


def packed(parts):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx(cells, others=None):
    """A workbook whose sheet has these cells in one row, written with the namespace prefix `x`."""
    archive = ZipFile(io.BytesIO(saved({"Dagen": ROWS})))
    sheet = (
        '<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f"<x:sheetData><x:row>{cells}</x:row></x:sheetData></x:worksheet>"
    )
    parts = {name: archive.read(name) for name in archive.namelist()}
    return packed(parts | {"xl/worksheets/sheet1.xml": sheet} | (others or {}))


def cell(place, text):
    return f'<x:c r="{place}" t="str"><x:v>{text}</x:v></x:c>'


def ods(rows, columns, text):
    """A sheet of one cell that is repeated down and across."""
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="Dagen">'
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return packed({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_dates_may_be_cells_or_text_among_titles_and_notes(tmp_path):
    rows = [["Sluitingsdagen"], [], *ROWS, ["15-05-2026", "Na Hemelvaart"], [], ["* onder voorbehoud"]]
    table = read(tmp_path, saved({"Uitleg": [["Lees dit eerst"]], "Dagen": [[None, *row] for row in rows]}))
    assert days(table) == ["2026-01-02", "2026-05-15", "2026-12-24"]
    assert table.labels == ("Brugdag", "Na Hemelvaart", "Kerstavond")
    assert notes(table) == [
        "left out row 1, 'Sluitingsdagen'",
        "left out row 8, '* onder voorbehoud'",
        "left out the sheet 'Uitleg'",
    ]


def test_a_note_right_under_the_dates_is_named_as_left_out(tmp_path):
    table = read(tmp_path, saved({"Dias": [["Data"], [date(2027, 5, 14)], ["Fonte: RH"]]}))
    assert (days(table), notes(table)) == (["2027-05-14"], ["left out row 3, 'Fonte: RH'"])


def test_of_several_sheets_with_dates_one_must_be_picked(tmp_path):
    book = saved({"2026": ROWS, "2027": [[date(2027, 5, 7)]]})
    with pytest.raises(TableUnreadable, match=r"(?s)'2026', '2027'.*sheet=2026"):
        read(tmp_path, book)
    with pytest.raises(TableUnreadable, match="the sheets are '2026', '2027'"):
        read(tmp_path, book, "sheet=2028")
    assert days(read(tmp_path, book, "sheet=2027")) == ["2027-05-07"]


def test_a_hidden_sheet_is_named_as_left_out(tmp_path):
    book = saved(
        {"Nu": ROWS, "Oud": [[date(2020, 1, 1)]]}, lambda book: setattr(book["Oud"], "sheet_state", "hidden")
    )
    table = read(tmp_path, book)
    assert (days(table), notes(table)) == (["2026-01-02", "2026-12-24"], ["left out the hidden sheet 'Oud'"])
    assert read(tmp_path, book, "sheet=Nu").warnings == ()


def test_a_bad_date_is_named_by_the_row_that_the_spreadsheet_shows(tmp_path):
    with pytest.raises(TableUnreadable, match="sheet 'Dagen': row 6: '31-02-2026'"):
        read(tmp_path, saved({"Dagen": [[], [], *ROWS, ["31-02-2026", "Fout"]]}))


def test_cells_with_a_prefix_and_repeated_rows_are_read(tmp_path):
    assert days(read(tmp_path, xlsx(cell("A1", "2026-01-02")))) == ["2026-01-02"]
    assert days(read(tmp_path, ods(3, 1, "2026-01-02"))) == ["2026-01-02"]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("CV50001", "spans more than 5,000,000 cells, to row 50001 and column 100"),
        ("XFD6000", "more than 1,000 MB of memory"),
        ("XFD100000", "spans more than 5,000,000 cells|MB of memory"),
    ],
)
def test_a_stray_cell_far_away_is_refused(tmp_path, place, cause):
    with pytest.raises(TableUnreadable, match=cause) as refusal:
        read(tmp_path, xlsx(cell("A1", "2026-01-02") + cell(place, "x")))
    assert "delete what lies far outside the table" in refusal.value.hint


def test_a_long_text_that_many_cells_share_is_refused(tmp_path):
    strings = {"xl/sharedStrings.xml": f"<sst><si><t>{'x' * 1_000_000}</t></si></sst>"}
    with pytest.raises(TableUnreadable, match="MB of memory"):
        read(tmp_path, xlsx('<x:c t="s"><x:v>0</x:v></x:c>' * 2000, strings))


def test_a_cell_that_is_repeated_over_a_whole_sheet_is_refused(tmp_path):
    with pytest.raises(TableUnreadable, match="MB of memory"):
        read(tmp_path, ods(90_000, 1000, "2026-01-02"))


def test_a_workbook_that_unpacks_to_too_much_is_refused(tmp_path):
    with pytest.raises(TableUnreadable, match="unpacks to more than 100 MB"):
        read(tmp_path, xlsx(cell("A1", "2026-01-02"), {"padding": bytes(100_000_000)}))


def test_a_workbook_that_is_cut_short_is_refused(tmp_path):
    with pytest.raises(TableUnreadable, match="cannot be opened"):
        read(tmp_path, saved({"Dagen": ROWS})[:2000])


def test_an_error_or_a_formula_without_a_result_among_the_dates_stops_the_read(tmp_path):
    for value, fault in [("#REF!", "the error #REF!"), ("=A2+1", "a formula without a result")]:
        with pytest.raises(TableUnreadable, match=f"row 3 has {fault} in column 'Datum'"):
            read(tmp_path, saved({"Leeg": [], "Dagen": [*ROWS[:2], [value], ROWS[2]]}))


def test_an_error_in_place_of_the_end_of_a_range_stops_the_read(tmp_path):
    content = saved({"Dagen": [["Van", "Tot"], [date(2026, 12, 24), "#N/A"]]})
    with pytest.raises(TableUnreadable, match="row 2 has the error #N/A in column 'Tot'"):
        read(tmp_path, content, "column=Van&end_column=Tot")


def test_errors_elsewhere_change_no_day_or_label_and_rows_of_them_are_named(tmp_path):
    rows = [ROWS[0], [*ROWS[1], "=A2"], [None, "#N/A"], [], ROWS[2], ["#REF!"]]
    table = read(tmp_path, saved({"Dagen": rows}))
    assert table.asof == read(tmp_path, saved({"Dagen": ROWS})).asof
    assert notes(table) == ["left out row 3, 'the error #N/A'", "left out row 6, 'the error #REF!'"]


def test_where_errors_cannot_be_told_from_empty_rows_both_are_named(tmp_path):
    archive = ZipFile(io.BytesIO(ods(1, 1, "2026-01-02")))
    parts = {name: archive.read(name).decode() for name in archive.namelist()}
    start, end = parts["content.xml"].index("<table:table-row"), parts["content.xml"].index("</table:table>")
    row, empty = parts["content.xml"][start:end], "<table:table-row><table:table-cell/></table:table-row>"
    parts["content.xml"] = parts["content.xml"].replace(row, row + empty + row)
    assert notes(read(tmp_path, packed(parts))) == ["left out row 2, where there is nothing or only errors"]
