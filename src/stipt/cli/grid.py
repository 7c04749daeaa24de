"""The days that have points, drawn as one row for each month."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from stipt.plans.cron.fields import MONTH_NAMES
from stipt.plans.plan import Result
from stipt.timeline.instants import Day, Instant, to_date
from stipt.timeline.zones import Zone

_RULER = "          1       5         10        15        20        25        30"
_LEGEND = "● has points   · weekday   - Saturday or Sunday"
_UNCOVERED_LEGEND = "   ○ ? the same, out of coverage"


def grid(result: Result, lo: Instant, hi: Instant, zone: Zone) -> Iterator[str]:
    def days(start: Instant, end: Instant) -> range:
        return range(zone.day_of(start), zone.day_of(end - 1) + 1) if start < end else range(0)

    counts = Counter(zone.days_of(result.points).tolist())
    uncovered = [days(each.start, each.end) for each in result.annotations]

    def mark(day: Day) -> str:
        if any(day in stretch for stretch in uncovered):
            return "○" if counts[day] else "?"
        return "●" if counts[day] else "-" if to_date(day).weekday() >= 5 else "·"

    yield _RULER
    for first, group in groupby(days(lo, hi), lambda day: to_date(day).replace(day=1)):
        month = list(group)
        marks = "  " * (to_date(month[0]).day - 1) + " ".join(map(mark, month))
        total = sum(counts[day] for day in month)
        yield f"{MONTH_NAMES[first.month - 1][:3]} {first.year:04}  {marks:61} {total:>6}"
    yield _LEGEND + _UNCOVERED_LEGEND * bool(uncovered)
