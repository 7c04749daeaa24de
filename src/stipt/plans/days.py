"""A calendar in a zone: which days are open, and how far that is known."""

import re
from functools import lru_cache

import numpy as np

from stipt.errors import ScheduleError
from stipt.plans.kairos import KairosPlan
from stipt.plans.plan import PointArray
from stipt.plans.report import source_name
from stipt.plans.snapshot import Definition
from stipt.plans.table import Calendar, FixedTables
from stipt.timeline.arrays import Bools
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Day
from stipt.timeline.weekdays import weekday_of
from stipt.timeline.zones import Zone

MOST_CLOSED_DAYS = 20_000
"""How many closed days in a row a search passes over."""


class Days:
    """Tells which days of a calendar are open.

    `plan` is its `bizDay` in Kairos, so that its data runs out by the same rules for every kind of schedule.
    """

    def __init__(self, calendar: Calendar, zone: Zone) -> None:
        self.calendar, self._zone = calendar, zone
        self.plan = KairosPlan(
            Definition("kairos", "bizDay", zone.name), FixedTables({}), calendar, lambda _: zone
        )
        self.coverage, self.asof = self.plan.coverage(), self.plan.event(0).asof
        opened = {day for table in calendar.open for day in table.rows}
        self._listed = {day: False for table in calendar.closed for day in table.rows}
        self._listed |= dict.fromkeys(opened, True)
        self._week = np.array([weekday_of(day) not in calendar.weekend for day in range(7)])
        self._listed_days = np.array(sorted(self._listed), np.int64)
        self._listed_open = np.isin(self._listed_days, [*opened])

    def is_open(self, day: Day) -> bool:
        return self._listed.get(day, weekday_of(day) not in self.calendar.weekend)

    def mask(self, first: Day, last: Day) -> Bools:
        """For each day of a stretch, whether it is open."""
        count = last + 1 - first
        mask = np.tile(self._week, count // 7 + 2)[first % 7 :][:count]
        listed = slice(*self._listed_days.searchsorted([first, last + 1]))
        mask[self._listed_days[listed] - first] = self._listed_open[listed]
        return mask

    def are_open(self, points: PointArray) -> Bools:
        """For each of some ascending instants, whether its day is."""
        if not len(points):
            return np.zeros(0, np.bool_)
        first, last = self._zone.day_of(int(points[0])), self._zone.day_of(int(points[-1]))
        mask = self.mask(first, last)
        if len(points) < 2 * len(mask):
            return np.asarray(mask[self._zone.days_of(points) - first], np.bool_)
        edges = points.searchsorted(self._zone.instants_at(np.arange(first, last + 2) * DAY))
        return mask.repeat(np.diff(edges))

    def nearest_open(self, day: Day, step: int) -> Day:
        """That day if it is open, or else the first that is in this direction."""
        for each in range(day, day + step * MOST_CLOSED_DAYS, step):
            if self.is_open(each):
                return each
        raise never_open()

    def listing(self, day: Day) -> str | None:
        """The row that closes a day, in words."""
        for table in (each for each in self.calendar.closed if day in each.rows):
            if re.match(r"[0-9]{4}-[0-9]+-", table.source):
                return f"the calendar lists {table.source} as closed"
            label = table.labels and table.labels[table.rows.index(day)]
            return f"it is {label + ' ' if label else ''}in {source_name(table.source)}"
        return None


days_of = lru_cache(maxsize=64)(Days)


def never_open() -> ScheduleError:
    message = f"the schedule's points fall on {MOST_CLOSED_DAYS:,} closed days in a row"
    return ScheduleError(message, "its calendar keeps only business days, so not the weekend")
