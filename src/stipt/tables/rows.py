"""Making a table of rows, so that equal content gives an equal table."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, NamedTuple

from stipt.plans.table import Table, canonical, digest
from stipt.tables.covering import Covering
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
    timed = False
    for row in rows:
        timed = isinstance(row.when, datetime)
        if row.day in covering:
            point = from_datetime(row.when) if isinstance(row.when, datetime) else from_date(row.when)
            labels.setdefault(point, set()).add(row.label)
    points = tuple(sorted(labels))
    names = tuple("; ".join(sorted(filter(None, labels[point]))) for point in points)
    asof = digest(canonical([points, names, str(covering)]))[:12]
    kind: Literal["dates", "instants"] = "instants" if timed else "dates"
    return Table(source, kind, points, str(covering), asof, names if any(names) else None, tuple(warnings))
