"""A schedule on its own: a set of instants that can be asked about any window."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple, Self, overload

from stipt.errors import ScheduleError
from stipt.plans.build import build_plan
from stipt.plans.plan import Evaluation, Plan, PointArray
from stipt.plans.report import runway_days
from stipt.plans.snapshot import Definition
from stipt.plans.wallclock import END_OF_TIME, START_OF_TIME
from stipt.tables.catalog import Catalog
from stipt.timeline.instants import Instant, parse_instant, to_datetime
from stipt.timeline.zones import Zone


class Annotation(NamedTuple):
    """A stretch of the window in which the points rest on data that a table does not cover."""

    start: datetime
    end: datetime
    source: str
    covering: str
    asof: str | None


class Coverage(NamedTuple):
    """How far a table that the schedule reads is known."""

    source: str
    covering: str
    asof: str | None
    concluded: bool
    runway_days: int | None
    """The days from the end of the window to the end of the covering. None if that has no end."""


class Points(Sequence[datetime]):
    """The points of a window, ascending. Each becomes an aware datetime only when it is asked for."""

    def __init__(self, plan: Plan, lo: Instant, hi: Instant, epoch_ms: PointArray) -> None:
        self._plan, self._lo, self._hi = plan, lo, hi
        self.epoch_ms = epoch_ms.view()
        """Milliseconds since 1970 UTC, as a read-only numpy array."""
        self.epoch_ms.flags.writeable = False

    @cached_property
    def labels(self) -> list[str | None]:
        """For each point its label, where the expression names exactly one labelled table or cycle."""
        known: dict[Instant, str | None] = {}
        for result in reversed(self._evaluation.results):
            if result.labels is not None:
                known.update(zip(result.points.tolist(), result.labels, strict=True))
        return [known.get(point) for point in self.epoch_ms.tolist()]

    @cached_property
    def annotations(self) -> list[Annotation]:
        """Where in the window a table has run out, so that points may be wrong or missing."""
        found = dict.fromkeys(each for result in self._evaluation.results for each in result.annotations)
        return [
            Annotation(
                self._moment(each.start), self._moment(each.end), each.source, each.covering, each.asof
            )
            for each in found
        ]

    @cached_property
    def coverage(self) -> list[Coverage]:
        """Each table that was read."""
        return [
            Coverage(each.source, each.covering, each.asof, each.concluded, runway_days(each, self._hi))
            for each in self._evaluation.coverage
        ]

    def __len__(self) -> int:
        return len(self.epoch_ms)

    @overload
    def __getitem__(self, index: int) -> datetime: ...
    @overload
    def __getitem__(self, index: slice) -> "Points": ...
    def __getitem__(self, index: int | slice) -> "datetime | Points":
        if isinstance(index, slice):
            return Points(self._plan, self._lo, self._hi, self.epoch_ms[index])
        return self._moment(int(self.epoch_ms[index]))

    def __iter__(self) -> Iterator[datetime]:
        return map(self._moment, map(int, self.epoch_ms))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Points):
            return len(self) == len(other) and bool((self.epoch_ms == other.epoch_ms).all())
        return list(self) == list(other) if isinstance(other, list | tuple) else NotImplemented

    def __repr__(self) -> str:
        shown = [each.isoformat() for each in self[:3]] + ["…"] * (len(self) > 3)
        return f"<{len(self)} points: [{', '.join(shown)}]>"

    @cached_property
    def _evaluation(self) -> Evaluation:
        return self._plan.evaluate(self._lo, self._hi)

    def _moment(self, instant: Instant) -> datetime:
        return _datetime(instant, self._plan.zone)


class Schedule:
    """An immutable set of instants. Make one with `kairos`, `cron` or `rrule`.

    It holds its own copy of every table and zone rule that it reads, so it gives the same points
    anywhere. A date, or a datetime without an offset, is taken in the schedule's zone. A faulty
    definition, and a question past the stated limits, raise `StiptError`.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @classmethod
    def kairos(cls, text: str, *, tz: str | None = None, calendar: str | Sequence[str] = ()) -> Self:
        """A Kairos program, or a bare expression in the zone `tz`.

        `calendar` gives a bare expression its `bizDay`: one or more sources such as `holidays:JP`.
        """
        catalog = Catalog()
        names = [calendar] if isinstance(calendar, str) else calendar
        return cls(build_plan(Definition("kairos", text, tz), catalog, catalog.calendar(names)))

    @classmethod
    def cron(cls, text: str, *, tz: str | None = None) -> Self:
        """A cron expression, as Debian's cron would run it in the zone `tz`, which must be given."""
        return cls(build_plan(Definition("cron", text, tz)))

    @classmethod
    def rrule(cls, text: str, *, tz: str | None = None) -> Self:
        """The DTSTART, RRULE, RDATE and EXDATE lines of RFC 5545. `tz` serves if DTSTART names no zone."""
        return cls(build_plan(Definition("rrule", text, tz)))

    @property
    def fingerprint(self) -> str:
        """A hash of all that the points depend on: the text, the tables and the zone rules."""
        return self._plan.snapshot.fingerprint

    def between(self, start: date, end: date) -> Points:
        """The points from `start` up to, but not including, `end`."""
        lo, hi = self._rounded_up(start), self._rounded_up(end)
        if hi < lo:
            raise ScheduleError(f"the window ends ({end}) before it starts ({start})")
        return Points(self._plan, lo, hi, self._plan.points(lo, hi))

    def next(self, after: date) -> datetime | None:
        """The first point later than `after`, or None if there is none before the year 9999 ends."""
        lo = parse_instant(after, self._plan.zone.tzinfo) + 1
        return self._moment(self._plan.first(lo, max(lo, self._plan.zone.instant_at(END_OF_TIME))))

    def previous(self, before: date) -> datetime | None:
        """The last point earlier than `before`, or None if there is none since the year 1."""
        hi = self._rounded_up(before)
        return self._moment(self._plan.last(min(hi, self._plan.zone.instant_at(START_OF_TIME)), hi))

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, Schedule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        definition = self._plan.snapshot.definition
        return f"Schedule.{definition.language}({definition.text!r}, tz={self._plan.zone.name!r})"

    def _rounded_up(self, value: date) -> Instant:
        between_milliseconds = isinstance(value, datetime) and value.microsecond % 1000 > 0
        return parse_instant(value, self._plan.zone.tzinfo) + between_milliseconds

    def _moment(self, instant: Instant | None) -> datetime | None:
        return None if instant is None else _datetime(instant, self._plan.zone)


def plan_of(schedule: Schedule) -> Plan:
    """For Stipt's own use: what a schedule is compiled to."""
    return schedule._plan


def _datetime(instant: Instant, zone: Zone) -> datetime:
    try:
        return to_datetime(instant, zone.tzinfo)
    except OverflowError:
        # In the first and last hours of the calendar, the time in UTC is outside it.
        return to_datetime(min(instant + zone.offset(instant), END_OF_TIME - 1)).replace(tzinfo=zone.tzinfo)
