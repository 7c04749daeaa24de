"""CSV and TSV, with whichever separator sets the dates apart."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.formats.grid import Line, date_counts, tidy
from stipt.tables.formats.layout import find_grid
from stipt.tables.formats.ranges import ends
from stipt.tables.limits import limited
from stipt.tables.source import TableSource

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 100
_EXCELS_HINT = re.compile(r'\A"?sep=."?(?=[\r\n])')


def delimited_table(text: str, source: TableSource) -> Table:
    text = _EXCELS_HINT.sub("", text)

    def merit(separator: str) -> tuple[int, int]:
        records = list(islice(_records(text, separator), _SAMPLE_LINES))
        cells = [cell for _, record in records for cell in record]
        dates = date_counts([_line(*record) for record in records], source.date_format).total()
        return dates - 2 * sum(map(_hides_date, cells)), len(cells)

    separator = max(_SEPARATORS, key=merit)
    records = limited(record for record in _records(text, separator) if any(record[1]))
    for number, cells in records:
        _refuse_swallowed_rows(number, cells, separator)
    return find_grid([_line(*record) for record in records], source).table()


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the number of the line that it starts on."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise TableUnreadable(f"row {number}: {error}", "look for a quote that is not closed") from None


def _line(number: int, cells: list[str]) -> Line:
    return Line(number, [tidy(cell) for cell in cells])


def _hides_date(cell: str) -> bool:
    """Whether a separator that text seldom has sets a date apart in it, as after a cut at the wrong one."""
    parts = re.split(r"[;\t|]", cell)
    return len(parts) > 1 and any(ends(part.strip()) for part in parts)


def _refuse_swallowed_rows(number: int, cells: list[str], separator: str) -> None:
    inner_lines = (line for cell in cells for line in cell.split("\n")[1:])
    if any(ends(part.strip()) for line in inner_lines for part in line.split(separator)):
        raise TableUnreadable(
            f"row {number}: a quoted cell runs on over a later line with a date", "close its quote"
        )
