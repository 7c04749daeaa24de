"""Finding the headings and the data in a sheet that was made for people, among its titles and notes.

A line is left out only if it is plainly not data. In doubt it is kept, and so reported if it has no date.
"""

import re
from collections.abc import Sequence

from stipt.tables.formats.dates import Cell, meanings, resembles_date
from stipt.tables.formats.grid import Grid, Line, date_counts, no_dates, tidy
from stipt.tables.formats.words import plain
from stipt.tables.source import TableSource

# Not a comment: a numbered row (#12), the heading of such numbers, and a spreadsheet's error (#REF!, ####).
_COMMENT = re.compile(r"#(?!\d{1,3}(?![\d./-])|#*$|[A-Z/0]+[!?]|N/A)")
_DATE_HEADING = re.compile(
    r"(?<![a-z])(?:dates?|datum|fecha|data|day|start|beginn?|from|von|van)(?![a-z])|日付|月日|日期|날짜"
)
_STAMP = (
    r"(?:last )?(?:updated|modified|exported|generated|printed|created|as of|stand|bijgewerkt)(?: on| at)?"
)
_NOTE_WORDS = "notes?|nb|source|total|totaal|count|page|bron|quelle|hinweis"
_NOTE = re.compile(rf"[*†‡※注]|[(\[]?\d[)\]]|\W+$|.*:$|(?:{_STAMP}|{_NOTE_WORDS})\b")
_SENTENCE_WORDS = 3
_SENTENCE_LENGTH = 20
_DATED_TITLES = 3


def find_grid(lines: Sequence[Line], source: TableSource) -> Grid:
    lines = [line for line in lines if line.filled and not _is_aside(line)]
    header, column = _named_header(lines, source) or _evident_header(lines, source)
    if header:
        headings = header.filled
        lines = [line for line in lines if line.number > header.number and line.filled != headings]
    dated = [line for line in lines if _has_date(line, column, source)]
    if dated:
        first, last = dated[0].number, dated[-1].number
        margin = min(line.indent for line in dated)
        edges = {last + 1, header.number + 1} if header else {last + 1}
        lines = [
            line
            for line in lines
            if first <= line.number <= last or _is_faulty_row(line, column, margin, line.number in edges)
        ]
    return Grid([str(cell) for cell in header.cells] if header else [], lines, source)


def _is_aside(line: Line) -> bool:
    """A comment, a stamp such as `Last updated | 2026-01-05`, or a year alone that heads its rows."""
    start = str(line.filled[0])
    is_year = len(line.filled) == 1 and re.fullmatch(r"\d{4}", start)
    return bool(_COMMENT.match(start) or is_year or re.fullmatch(f"{_STAMP} ?:?", plain(start)))


def _has_date(line: Line, column: int, source: TableSource) -> bool:
    return bool(meanings(line.cell(column)) or meanings(line.cell(column), source.date_format))


def _is_note(cell: Cell) -> bool:
    return bool(_NOTE.match(plain(str(cell))))


def _named_header(lines: Sequence[Line], source: TableSource) -> tuple[Line, int] | None:
    """The line that has the heading which `column` names, and where."""
    if source.column is None or source.column.isdecimal():
        return None
    wanted = plain(tidy(source.column))
    found = [(line, at) for line in lines for at, cell in enumerate(line.cells) if plain(str(cell)) == wanted]
    return max(found, key=lambda each: len(each[0].filled), default=None)


def _evident_header(lines: Sequence[Line], source: TableSource) -> tuple[Line | None, int]:
    """The line that heads the column with the most dates, if one does, and that column."""
    counts = date_counts(lines, source.date_format)
    if not counts:
        if len(lines) == 1 and any(_DATE_HEADING.fullmatch(plain(str(cell))) for cell in lines[0].cells):
            return lines[0], 0
        raise no_dates()
    column = max(sorted(counts), key=counts.__getitem__)
    dated = [at for at, line in enumerate(lines) if _has_date(line, column, source)]
    above = [
        line for line in lines[: dated[0]] if line.cell(column) and not resembles_date(line.cell(column))
    ]
    header = max(above, key=lambda line: _merit_as_header(line, column), default=None)
    if header and _merit_as_header(header, column)[:2] == (True, True):
        return header, column
    # What seemed the first rows may be titles with a date, if a plain heading follows them.
    early = lines[: dated[min(_DATED_TITLES, len(dated) // 2)]]
    return next(
        (line for line in early if _DATE_HEADING.fullmatch(plain(str(line.cell(column))))), header
    ), column


def _merit_as_header(line: Line, column: int) -> tuple[bool, bool, int, int]:
    heading = plain(str(line.cell(column)))
    says_date = bool(_DATE_HEADING.search(heading))
    if len(line.filled) == 1:
        # Of several lone cells it is the shortest that says "date", else the nearest.
        return False, says_date, -len(heading) * says_date, line.number
    return not _is_note(line.filled[0]), says_date, len(line.filled), -line.number


def _is_faulty_row(line: Line, column: int, margin: int, adjoining: bool) -> bool:
    """Whether a line before the first date or after the last is a row without a good date, not a note."""
    start, cell = str(line.filled[0]), line.cell(column)
    if resembles_date(cell) and not _is_note(cell):
        return True
    if _is_note(start):
        return False
    if len(line.filled) > 1:
        return len(str(cell).split()) <= _SENTENCE_WORDS
    is_sentence = len(start.split()) >= _SENTENCE_WORDS or len(start) >= _SENTENCE_LENGTH
    return adjoining and (line.indent > margin or not is_sentence)
