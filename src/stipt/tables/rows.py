"""Making a table of rows, so that equal content gives an equal table."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import Literal, NamedTuple

from stipt.plans.table import Table, canonical, digest
from stipt.tables import TableUnreadable
from stipt.tables.covering import Covering
from stipt.tables.limits import MAX_LABEL_CHARACTERS
from stipt.tables.source import TableSource
from stipt.timeline.instants import from_date, from_datetime


class Row(NamedTuple):
    """A day, or an aware datetime. One table has only one of the two."""

    when: date
    label: str = ""

    @property
    def day(self) -> date:
        return self.when.date() if isinstance(self.when, datetime) else self.when


def make_table(source: str, rows: Iterable[Row], covering: Covering, warnings: Iterable[str] = ()) -> Table:
    """The rows that lie in the covering, sorted and without repeats. `asof` is a hash of them."""
    labels: dict[int, set[str]] = {}
    timed, characters = False, 0
    for row in rows:
        timed = isinstance(row.when, datetime)
        if row.day in covering:
            if (characters := characters + len(row.label)) > MAX_LABEL_CHARACTERS:
                raise TableUnreadable(
                    f"the labels of its days come to more than {MAX_LABEL_CHARACTERS:,} characters",
                    "shorten the labels",
                )
            point = from_datetime(row.when) if isinstance(row.when, datetime) else from_date(row.when)
            labels.setdefault(point, set()).add(row.label.encode(errors="replace").decode())
    points = tuple(sorted(labels))
    names = tuple("; ".join(sorted(filter(None, labels[point]))) for point in points)
    asof = digest(canonical([points, names, str(covering)]))[:12]
    kind: Literal["dates", "instants"] = "instants" if timed else "dates"
    return Table(source, kind, points, str(covering), asof, names if any(names) else None, tuple(warnings))


def table_of_file(source: TableSource, rows: Sequence[Row], warnings: Sequence[str] = ()) -> Table:
    """The table of a file's rows. Unless it is told more, it covers the whole years that they span."""
    if not rows and source.covering is None:
        raise TableUnreadable(
            "it holds no dates", "if that is right, say for which years: covering=2026..2027"
        )
    years = [row.when.year for row in rows]
    covering = source.covering or Covering.of_years(min(years), max(years))
    if rows and not any(row.day in covering for row in rows):
        warnings = [*warnings, f"{source} has no date within its covering, {covering}"]
    return make_table(str(source), rows, covering, warnings)


def days_from(first: date, last: date) -> Iterator[date]:
    """Both ends included."""
    return map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
