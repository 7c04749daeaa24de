"""Rows of cells under their headings, and the dates and labels in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import NamedTuple
from unicodedata import normalize

from stipt.errors import nearest
from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.formats.dates import ORDERS, SERIAL, Cell, format_in_order, meanings
from stipt.tables.formats.words import FILLERS, plain
from stipt.tables.limits import limited
from stipt.tables.rows import Row, days_from, table_of_file
from stipt.tables.source import TableSource

_LABEL_HEADINGS = ("label", "name", "title", "summary", "holiday", "description", "reason", "event")
_COLUMNS_SHOWN = 50


class Line(NamedTuple):
    number: int
    """As an editor or a spreadsheet counts."""
    cells: Sequence[Cell]

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell]

    @property
    def indent(self) -> int:
        return self.cells.index(self.filled[0])


def tidy(text: str) -> str:
    """A cell without the spaces, visible or not, that nobody means."""
    return " ".join(normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def date_counts(lines: Sequence[Line], date_format: str | None) -> Counter[int]:
    """How many dates each column has."""
    return Counter(
        column
        for line in lines
        for column, cell in enumerate(line.cells)
        if cell and (meanings(cell) or (date_format and meanings(cell, date_format)))
    )


@dataclass(frozen=True)
class Grid:
    """Every line is a row of data, so one without a date is a fault."""

    headings: Sequence[str]
    lines: Sequence[Line]
    source: TableSource
    unit: str = "row"
    """What a message calls a line."""

    def table(self) -> Table:
        if not self.lines:
            return table_of_file(self.source, [])
        column = self._date_column()
        end_column = self._named("end_column", self.source.end_column)
        label_column = self._label_column({column, end_column})
        cells = [(line, column) for line in self.lines]
        if end_column is not None:
            cells += [(line, end_column if line.cell(end_column) else column) for line in self.lines]
        dates = self._dates(cells)
        labels = ["" if label_column is None else str(line.cell(label_column)) for line in self.lines]
        if end_column is None:
            return table_of_file(self.source, list(map(Row, dates, labels)))
        return table_of_file(self.source, limited(self._ranges(dates, labels)))

    def _named(self, option: str, name: str | None) -> int | None:
        """The column with that heading, else with that number or letter."""
        if name is None:
            return None
        wanted = plain(tidy(name))
        matches = [at for at, heading in enumerate(self.headings) if plain(heading) == wanted]
        if len(matches) > 1:
            raise TableUnreadable(f"several columns are called {name!r}", f"give {option} a number, from 1")
        if matches:
            return matches[0]
        width = max(len(self.headings), *(len(line.cells) for line in self.lines))
        for column in range(width):
            if name == str(column + 1) or (len(name) == 1 and ord(name) - ord("A") == column):
                return column
        known = ", ".join(map(self._title, range(min(width, _COLUMNS_SHOWN)))) + ", …" * (
            width > _COLUMNS_SHOWN
        )
        raise TableUnreadable(
            f"the option {option} names {name!r}, but the columns are {known}", nearest(name, self.headings)
        )

    def _title(self, column: int) -> str:
        heading = Line(0, self.headings).cell(column)
        return repr(heading) if heading else str(column + 1)

    def _date_column(self) -> int:
        if (column := self._named("column", self.source.column)) is not None:
            return column
        others = {self._named(key, getattr(self.source, key)) for key in ("end_column", "label_column")}
        columns = sorted(date_counts(self.lines, self.source.date_format).keys() - others)
        if not columns:
            raise no_dates()
        if len(columns) > 1:
            line = next(
                line for line in self.lines if columns[1] in date_counts([line], self.source.date_format)
            )
            first, second = (self._title(column).strip("'") for column in columns[:2])
            titles = ", ".join(map(self._title, columns[:10]))
            raise TableUnreadable(
                f"{self.unit} {line.number}: several columns hold dates: {titles}",
                f"pick one with the option column={first}; for ranges, add end_column={second}",
            )
        return columns[0]

    def _label_column(self, taken: set[int | None]) -> int | None:
        """The one that is named or is headed like a name, else the one with the most varied text."""
        if self.source.label_column is not None:
            return self._named("label_column", self.source.label_column)
        texts = {
            (column, cell)
            for line in self.lines
            for column, cell in enumerate(line.cells)
            if column not in taken and _is_words(cell)
        }
        variety = Counter(column for column, _ in texts)
        headed = {plain(heading): at for at, heading in enumerate(self.headings) if at in variety}
        usual = (headed[heading] for heading in _LABEL_HEADINGS if heading in headed)
        return next(usual, max(sorted(variety), key=variety.__getitem__, default=None))

    def _dates(self, cells: list[tuple[Line, int]]) -> list[date]:
        """Read the cells in the one order of day, month and year that suits them all."""
        orders, read = set(ORDERS), []
        witness = cells[0]
        for line, column in cells:
            found = meanings(line.cell(column), self.source.date_format)
            if not found:
                raise self._bad_date(line, column)
            if not orders & found.keys():
                raise TableUnreadable(
                    f"{self._quote(line, column)} has day and month in another order "
                    f"than {self._quote(*witness)}",
                    "write all dates the same way; the option date_format says which",
                )
            if not orders <= found.keys():
                orders, witness = orders & found.keys(), (line, column)
            read.append(found)
        possible = [order for order in ORDERS if order in orders]
        for (line, column), found in zip(cells, read, strict=True):
            if len({found[order] for order in possible}) > 1:
                raise self._ambiguous(line, column, {order: found[order] for order in possible})
        return self._of_one_kind(cells, [found[possible[0]] for found in read])

    def _of_one_kind(self, cells: list[tuple[Line, int]], dates: list[date]) -> list[date]:
        """Days, or instants if each has an offset. Programs often write a day as its midnight."""
        timed = [at for at, when in enumerate(dates) if isinstance(when, datetime) and when.time() != time()]
        if not timed:
            return [Row(when).day for when in dates]
        if self.source.end_column is None and all(getattr(when, "tzinfo", None) for when in dates):
            return dates
        raise TableUnreadable(
            f"{self._quote(*cells[timed[0]])} has a time of day",
            "for instants, give every row an offset, as in 2026-07-23T07:00+09:00; to take just the days, "
            "set the option date_format, as in %Y-%m-%d %H:%M",
        )

    def _ranges(self, dates: list[date], labels: list[str]) -> Iterator[Row]:
        for line, first, last, label in zip(self.lines, dates, dates[len(labels) :], labels, strict=False):
            if last < first:
                raise TableUnreadable(
                    f"{self.unit} {line.number}: the range ends on {last}, before it starts on {first}",
                    "correct it, or check the options column and end_column",
                )
            yield from (Row(day, label) for day in days_from(first, last))

    def _quote(self, line: Line, column: int) -> str:
        return f"{self.unit} {line.number}: {str(line.cell(column))[:80]!r}"

    def _bad_date(self, line: Line, column: int) -> TableUnreadable:
        if not line.cell(column):
            problem = f"{self.unit} {line.number} has no date in column {self._title(column)}"
        elif self.source.date_format:
            problem = f"{self._quote(line, column)} is not a date in the format {self.source.date_format}"
        else:
            problem = f"{self._quote(line, column)} is not a date that exists, or not in a known spelling"
        comment = "; a row that starts with # is skipped" if self.unit == "row" else ""
        return TableUnreadable(problem, f"correct it, or set the option date_format, as in %d/%m/%Y{comment}")

    def _ambiguous(self, line: Line, column: int, readings: dict[str, date]) -> TableUnreadable:
        what = "day, month and year" if "ymd" in readings else "day and month"
        choices = (
            f"{format_in_order(line.cell(column), order)} for {day}" for order, day in readings.items()
        )
        return TableUnreadable(
            f"{self._quote(line, column)}: {what} are ambiguous",
            f"set the option date_format: {', or '.join(choices)}",
        )


def no_dates() -> TableUnreadable:
    return TableUnreadable(
        "no column holds dates",
        "write them like 2026-12-25, or say how they are written with the option date_format; "
        f"for serial numbers such as 46381, that is date_format={SERIAL}",
    )


def _is_words(cell: Cell) -> bool:
    if not isinstance(cell, str) or not any(map(str.isalpha, cell)):
        return False
    return plain(cell) not in FILLERS and not meanings(cell)
