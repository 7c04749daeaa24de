"""Spreadsheets: xlsx, and also xls and ods."""

import io
import re
import zlib
from collections.abc import Iterator
from datetime import date, datetime
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from stipt.errors import nearest
from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.formats.dates import Cell
from stipt.tables.formats.grid import Line, date_counts, no_dates, tidy
from stipt.tables.formats.layout import find_grid
from stipt.tables.limits import MAX_CELLS, MAX_UNPACKED_BYTES, limited
from stipt.tables.source import Source

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')


def workbook_table(data: bytes, source: Source) -> Table:
    try:
        _check_extent(data)
        name, lines = _sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), source)
    except (
        CalamineError,
        BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise TableUnreadable(
            f"it cannot be opened as a workbook: {error}", "save it again as xlsx, without a password"
        ) from None
    try:
        return find_grid(lines, source).table()
    except TableUnreadable as error:
        raise TableUnreadable(f"sheet {name!r}: {error.message}", error.hint) from None


def _check_extent(data: bytes) -> None:
    """A sheet is loaded as a whole rectangle, so one stray cell far away could take all memory."""
    if not is_zipfile(io.BytesIO(data)):
        return
    archive = ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TableUnreadable(f"it unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB")
    for part in (name for name in archive.namelist() if "worksheets/" in name):
        if cells := _FILLED_CELL.findall(archive.read(part)):
            letters = max((letters for letters, _ in cells), key=lambda each: (len(each), each))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
            height = max(int(row) for _, row in cells)
            if width * height > MAX_CELLS:
                raise TableUnreadable(
                    f"a sheet spans more than {MAX_CELLS:,} cells, to {letters.decode()}{height}",
                    "delete what lies far outside the table",
                )


def _sheet(workbook: CalamineWorkbook, source: Source) -> tuple[str, list[Line]]:
    """The sheet that is named, or else the only visible one with dates."""
    if source.sheet is not None:
        names = {tidy(name).casefold(): name for name in workbook.sheet_names}
        if (name := names.get(tidy(source.sheet).casefold())) is None:
            known = ", ".join(map(repr, workbook.sheet_names))
            raise TableUnreadable(
                f"the option sheet names {source.sheet!r}, but the sheets are {known}",
                nearest(source.sheet, workbook.sheet_names),
            )
        return name, limited(_lines(workbook, name))
    visible = (sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
    sheets = {name: lines for name in visible if (lines := limited(_lines(workbook, name)))}
    if len(sheets) > 1:
        sheets = {name: lines for name, lines in sheets.items() if date_counts(lines, source.date_format)}
    if len(sheets) > 1:
        raise TableUnreadable(
            f"several sheets hold dates: {', '.join(map(repr, sheets))}",
            f"pick one with the option sheet={next(iter(sheets))}",
        )
    if not sheets:
        raise no_dates()
    return sheets.popitem()


def _lines(workbook: CalamineWorkbook, name: str) -> Iterator[Line]:
    rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
    return (Line(number, [_cell(value) for value in row]) for number, row in enumerate(rows, 1) if any(row))


def _cell(value: object) -> Cell:
    if isinstance(value, datetime) and value.time() == datetime.min.time():
        return value.date()
    if isinstance(value, date):
        return value
    return tidy(str(int(value) if isinstance(value, float) and value.is_integer() else value))
