"""A schedule on its own: a set of instants that can be asked about any window."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self, get_args, overload

from stipt.errors import ScheduleError, StiptWarning
from stipt.plans.build import build_plan, restore_plan
from stipt.plans.elapsed import every_parts, every_text
from stipt.plans.plan import Evaluation, Plan, PointArray
from stipt.plans.report import general_warnings, runway_days, warnings_about
from stipt.plans.snapshot import Definition, OnClosed, Snapshot
from stipt.plans.wallclock import END_OF_TIME, START_OF_TIME
from stipt.tables.catalog import Catalog
from stipt.timeline.arrays import np
from stipt.timeline.durations import DAY, parse_duration
from stipt.timeline.instants import Instant, parse_instant, to_datetime
from stipt.timeline.zones import Zone, load_zone

_BATCH = 2048
"""How many points become datetimes at a time."""
_SHOWN = 120
"""The most characters of a text, or of a list of tables, that a `repr` shows."""

Days = str | Sequence[date | str]


class Annotation(NamedTuple):
    """A stretch of the window in which the points rest on data that a table does not cover."""

    start: datetime
    """Where the stretch starts."""
    end: datetime
    """Where the stretch ends."""
    source: str
    """Where the table comes from, such as `holidays:JP`."""
    covering: str
    """The dates for which the table is known to be complete."""
    asof: str | None
    """The date or version of the table's data."""


class Coverage(NamedTuple):
    """How far a table that the schedule reads is known."""

    source: str
    """Where the table comes from, such as `holidays:JP`."""
    covering: str
    """The dates for which the table is known to be complete."""
    asof: str | None
    """The date or version of the table's data."""
    concluded: bool
    """Whether its covering is open at the start or at the end."""
    runway_days: int | None
    """The days from the end of the window to the end of the covering. None if that has no end."""


class Points(Sequence[datetime]):
    """The points of a window, ascending. They become aware datetimes only as they are asked for.

    It is a sequence, so it has `len`, slices, `index` and `count`. A pickle holds the points and their
    schedule, so labels, annotations and coverage come with it. The examples below continue from this one:

    >>> from datetime import date
    >>> from stipt import Schedule
    >>> daily = Schedule.cron("0 9 * * *", tz="Europe/London", calendar="holidays:GB-ENG")
    >>> points = daily.between(date(2027, 1, 1), date(2027, 2, 1))
    >>> print(len(points), points[0], points.epoch_ms[0])
    20 2027-01-04 09:00:00+00:00 1799053200000
    """

    def __init__(self, plan: Plan, lo: Instant, hi: Instant, epoch_ms: PointArray) -> None:
        self._plan, self._lo, self._hi = plan, lo, hi
        self.epoch_ms = epoch_ms.view()
        """Milliseconds since 1970 UTC, as a read-only numpy array."""
        self.epoch_ms.flags.writeable = False

    @cached_property
    def labels(self) -> list[str | None]:
        """The label of each point, or None for a point that has none.

        Labels come from the one labelled table or cycle that the expression refers to by name. If it names
        several, or none, all are None. So give a table a name, as here, rather than write it in place.

        >>> text = "terms = [2027-01-11, 2027-04-12] covering: .. labels: [spring, summer]"
        >>> terms = Schedule.kairos(text + "\\nterms", tz="UTC")
        >>> terms.between(date(2027, 1, 1), date(2028, 1, 1)).labels
        ['spring', 'summer']
        """
        known: dict[Instant, str | None] = {}
        for result in reversed(self._evaluation.results):
            if result.labels is not None:
                known.update(zip(result.points.tolist(), result.labels, strict=True))
        return [known.get(point) for point in self.epoch_ms.tolist()]

    @cached_property
    def annotations(self) -> list[Annotation]:
        """Where in the window a table has run out, so that points may be wrong or missing.

        >>> far_off = daily.between(date(2200, 1, 1), date(2200, 2, 1))  # this gives a StiptWarning
        >>> [each.source for each in far_off.annotations]
        ['holidays:GB-ENG']
        """
        found = dict.fromkeys(each for result in self._evaluation.results for each in result.annotations)
        return [
            Annotation(
                self._moment(each.start), self._moment(each.end), each.source, each.covering, each.asof
            )
            for each in found
        ]

    @cached_property
    def coverage(self) -> list[Coverage]:
        """How far each table that was read is known.

        >>> [table.source for table in points.coverage]
        ['holidays:GB-ENG']
        """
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
        batches = (self.epoch_ms[start : start + _BATCH] for start in range(0, len(self), _BATCH))
        return chain.from_iterable(_datetimes(each, self._plan.zone) for each in batches)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Points):
            return len(self) == len(other) and bool((self.epoch_ms == other.epoch_ms).all())
        return list(self) == list(other) if isinstance(other, list | tuple) else NotImplemented

    def __repr__(self) -> str:
        shown = [each.isoformat() for each in self[:3]] + ["…"] * (len(self) > 3)
        return f"<{len(self)} points: [{', '.join(shown)}]>"

    def __copy__(self) -> "Points":
        return self[:]

    def __getstate__(self) -> dict[str, Any]:
        # Plain bytes, since a pickled array names the internals of one version of numpy.
        epoch_ms = self.epoch_ms.astype("<i8", copy=False).tobytes()
        return {**_stored(self._plan), "window": (self._lo, self._hi), "epoch_ms": epoch_ms}

    def __setstate__(self, state: dict[str, Any]) -> None:
        lo, hi = state["window"]
        epoch_ms = np.frombuffer(state["epoch_ms"], "<i8").astype(np.int64, copy=False)
        Points.__init__(self, _restored(state), lo, hi, epoch_ms)

    @cached_property
    def _evaluation(self) -> Evaluation:
        return self._plan.evaluate(self._lo, self._hi)

    def _moment(self, instant: Instant) -> datetime:
        return _datetime(instant, self._plan.zone)


class Schedule:
    """An immutable set of instants, its points. Make one with `kairos`, `cron`, `rrule`, `at` or `every`.

    `calendar` lists closed days: sources such as `holidays:JP`, dates, or ranges such as
    "2027-12-17..2028-01-03". It closes the weekend too. Outside Kairos, a point on a closed day is skipped,
    or with `on_closed` moved to the "preceding" or the "following" business day. `exclude` lists days in the
    same way and drops their points, but has no weekend. A `file:` source reads a file of this host.

    It holds its own copy of every table and zone rule that it reads, so it gives the same points anywhere. A
    date, or a datetime without an offset, is taken in the schedule's zone. A `StiptWarning` tells of a guess
    in a table when the schedule is made, and of data that has run out with each answer on it.

    Two are equal when their fingerprints are, and one can be a key of a dict. A pickle holds the text, the
    tables and the zone rules, and loading it reads nothing else.

    Each method's example continues from this one:

    >>> from datetime import date
    >>> from stipt import Schedule
    >>> monthly = Schedule.cron("0 9 25 * *", tz="Europe/London")
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @classmethod
    def kairos(
        cls,
        text: str,
        *,
        tz: str | None = None,
        calendar: Days = (),
        on_closed: OnClosed | None = None,
        exclude: Days = (),
    ) -> Self:
        """Make one from a Kairos program, or from a bare expression in the zone `tz`.

        `calendar` gives a bare expression its `bizDay`.

        :raises StiptError: If the text is faulty or has no zone, or a table cannot be read.

        >>> workdays = Schedule.kairos("bizDay |> at(T09:00)", tz="Europe/London", calendar="holidays:GB-ENG")
        >>> print(workdays.next(date(2027, 1, 1)))
        2027-01-04 09:00:00+00:00
        """
        return cls(_built(Definition("kairos", text, tz), calendar, on_closed, exclude))

    @classmethod
    def cron(
        cls,
        text: str,
        *,
        tz: str | None = None,
        calendar: Days = (),
        on_closed: OnClosed | None = None,
        exclude: Days = (),
    ) -> Self:
        """Make one from a cron expression, as Debian's cron would run it in the zone `tz`.

        :raises StiptError: If the expression is faulty, `tz` is missing, or a table cannot be read.

        >>> payday = Schedule.cron(
        ...     "0 9 25 * *", tz="Europe/London", calendar="holidays:GB-ENG", on_closed="preceding"
        ... )
        >>> print(payday.next(date(2027, 4, 1)))
        2027-04-23 09:00:00+01:00
        """
        return cls(_built(Definition("cron", text, tz), calendar, on_closed, exclude))

    @classmethod
    def rrule(
        cls,
        text: str,
        *,
        tz: str | None = None,
        calendar: Days = (),
        on_closed: OnClosed | None = None,
        exclude: Days = (),
    ) -> Self:
        """Make one from the DTSTART, RRULE, RDATE and EXDATE lines of RFC 5545.

        `tz` serves if DTSTART names no zone.

        :raises StiptError: If the text is faulty or has no zone, or a table cannot be read.

        >>> last_friday = Schedule.rrule("DTSTART:20270101T170000 RRULE:FREQ=MONTHLY;BYDAY=-1FR", tz="UTC")
        >>> print(last_friday.next(date(2027, 2, 1)))
        2027-02-26 17:00:00+00:00
        """
        return cls(_built(Definition("rrule", text, tz), calendar, on_closed, exclude))

    @classmethod
    def at(
        cls,
        when: date | str,
        *,
        tz: str | None = None,
        calendar: Days = (),
        on_closed: OnClosed | None = None,
        exclude: Days = (),
    ) -> Self:
        """Make one that has a single point.

        :raises StiptError: If `when` is no instant, or has no offset and `tz` is missing.

        >>> print(Schedule.at("2027-03-01T08:00", tz="Europe/Paris").next(date(2027, 1, 1)))
        2027-03-01 08:00:00+01:00
        """
        return cls(
            _built(Definition("at", _as_text(when), tz or _zone_of(when)), calendar, on_closed, exclude)
        )

    @classmethod
    def every(
        cls,
        interval: str | timedelta,
        *,
        start: date | str | None = None,
        tz: str | None = None,
        calendar: Days = (),
        on_closed: OnClosed | None = None,
        exclude: Days = (),
    ) -> Self:
        """Make one with points a fixed time apart, whatever the clock does: from `start`, or else from 1970.

        :raises StiptError: If `interval` is no duration, or there is a `calendar` or `exclude` but no zone.

        >>> print(Schedule.every("90m", start="2027-01-01T00:00", tz="UTC").next(date(2027, 1, 1)))
        2027-01-01 01:30:00+00:00
        """
        text = every_text(parse_duration(interval), None if start is None else _as_text(start))
        if (tz := tz or _zone_of(start)) is None and (calendar or exclude):
            raise ScheduleError("it has no time zone for its days", "give `tz`, such as Europe/Amsterdam")
        return cls(_built(Definition("every", text, tz), calendar, on_closed, exclude))

    @property
    def fingerprint(self) -> str:
        """A hash of all that the points depend on: the text, the tables and the zone rules.

        >>> monthly.fingerprint == Schedule.cron("0 9 25 * *", tz="Europe/Paris").fingerprint
        False
        """
        return self._plan.snapshot.fingerprint

    def between(self, start: date, end: date) -> Points:
        """List the points of a window.

        :returns: The points from `start` up to, but not including, `end`.
        :raises StiptError: If the window ends before it starts, or the question is past the stated limits.

        >>> monthly.between(date(2027, 3, 1), date(2027, 5, 1))
        <2 points: [2027-03-25T09:00:00+00:00, 2027-04-25T09:00:00+01:00]>
        """
        lo, hi = self._rounded_up(start), self._rounded_up(end)
        if hi < lo:
            raise ScheduleError(f"the window ends ({end}) before it starts ({start})")
        points = Points(self._plan, lo, hi, self._plan.points(lo, hi))
        self._warn(lo, hi)
        return points

    def next(self, after: date) -> datetime | None:
        """Find the first point later than `after`.

        :returns: An aware datetime, or None if there is no point before the year 9999 ends.
        :raises StiptError: If the search is past the stated limits.

        >>> print(monthly.next(date(2027, 4, 1)))
        2027-04-25 09:00:00+01:00
        """
        lo = parse_instant(after, self._plan.zone.tzinfo) + 1
        point = self._plan.first(lo, hi := max(lo, self._plan.zone.instant_at(END_OF_TIME)))
        self._warn(lo, hi if point is None else point + 1)
        return self._moment(point)

    def previous(self, before: date) -> datetime | None:
        """Find the last point earlier than `before`.

        :returns: An aware datetime, or None if there is no point since the year 1.
        :raises StiptError: If the search is past the stated limits.

        >>> print(monthly.previous(date(2027, 4, 1)))
        2027-03-25 09:00:00+00:00
        """
        hi = self._rounded_up(before)
        point = self._plan.last(lo := min(hi, self._plan.zone.instant_at(START_OF_TIME)), hi)
        self._warn(lo if point is None else point, hi)
        return self._moment(point)

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, Schedule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        """The call that makes an equal schedule or, where no short call does, a summary in angle brackets."""
        snapshot = self._plan.snapshot
        definition = snapshot.definition
        is_short = len(definition.text) + len(definition.tz or "") <= _SHOWN
        if (
            is_short
            and not snapshot.all_tables()
            and not snapshot.calendar
            and _has_installed_zones(snapshot)
        ):
            text, start = (
                every_parts(definition.text) if definition.language == "every" else (definition.text, None)
            )
            keywords = (
                f", {key}={it!r}" for key, it in (("start", start), ("tz", definition.tz)) if it is not None
            )
            return f"Schedule.{definition.language}({text!r}{''.join(keywords)})"
        return f"<Schedule {' '.join(_summary(self._plan))}>"

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        of_subclass = {name: value for name, value in vars(self).items() if name != "_plan"}
        return {**_stored(self._plan), "attributes": of_subclass}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["attributes"], _plan=_restored(state))

    def _warn(self, lo: Instant, hi: Instant) -> None:
        """Tell the caller's caller what an answer about this stretch rests on."""
        for text in warnings_about(self._plan, lo, hi):
            warnings.warn(text, StiptWarning, stacklevel=3)

    def _rounded_up(self, value: date) -> Instant:
        between_milliseconds = isinstance(value, datetime) and value.microsecond % 1000 > 0
        return parse_instant(value, self._plan.zone.tzinfo) + between_milliseconds

    def _moment(self, instant: Instant | None) -> datetime | None:
        return None if instant is None else _datetime(instant, self._plan.zone)


def plan_of(schedule: Schedule) -> Plan:
    """For Stipt's own use: what a schedule is compiled to."""
    return schedule._plan


def _as_text(when: date | str) -> str:
    return when.isoformat() if isinstance(when, date) else str(when)


def _zone_of(when: object) -> str | None:
    """The name of the zone of a datetime that has a `ZoneInfo`."""
    return getattr(getattr(when, "tzinfo", None), "key", None)


def _built(definition: Definition, calendar: Days, on_closed: OnClosed | None, exclude: Days) -> Plan:
    if on_closed not in (None, *get_args(OnClosed)):
        raise ScheduleError(f"`on_closed` cannot be {on_closed!r}", 'use "skip", "preceding" or "following"')
    if not isinstance(definition.tz, str | None):
        raise ScheduleError(
            f"`tz` must be the name of a zone, and not {definition.tz!r}",
            'write it like "Europe/Amsterdam"; of a ZoneInfo, give its `key`',
        )
    definition = replace(definition, on_closed=on_closed)
    if calendar or exclude or definition.language == "kairos":
        catalog = Catalog()
        days = catalog.calendar(_texts(calendar)), catalog.excluded(_texts(exclude))
        return warned(build_plan(definition, catalog, *days), 4)
    return warned(build_plan(definition), 4)


def warned(plan: Plan, stacklevel: int) -> Plan:
    """For Stipt's own use: a new plan, once the program that made it has been told what is doubtful in it."""
    for text in general_warnings(plan):
        warnings.warn(text, StiptWarning, stacklevel=stacklevel)
    return plan


def _texts(given: Days | None) -> list[str]:
    return [_as_text(each) for each in ([given] if isinstance(given, str | date) else given or ())]


def _stored(plan: Plan) -> dict[str, Any]:
    """What a pickle holds of a plan: its snapshot as a ledger stores it, which every later release reads."""
    return {"fingerprint": plan.snapshot.fingerprint, "parts": plan.snapshot.parts()}


def _restored(state: dict[str, Any]) -> Plan:
    """Compile what `_stored` gave, unless it no longer has its fingerprint."""
    snapshot = Snapshot.from_parts(state["fingerprint"], state["parts"].__getitem__)
    if snapshot.fingerprint != state["fingerprint"]:
        raise ScheduleError(
            "the pickled schedule does not match its fingerprint", "make it again from its text"
        )
    return restore_plan(snapshot)


def _has_installed_zones(snapshot: Snapshot) -> bool:
    """Whether its zone rules are those of this `tzdata`. An unpickled one may have others."""
    try:
        return all(load_zone(name).rules == rules for name, rules in snapshot.zones.items())
    except ScheduleError:
        return False


def _summary(plan: Plan) -> Iterator[str]:
    snapshot = plan.snapshot
    yield f"{snapshot.definition.language} {_short(snapshot.definition.text)!r} tz={plan.zone.name!r}"
    if calendar := snapshot.calendar:
        sources = dict.fromkeys(table.source for table in (*calendar.closed, *calendar.open))
        yield f"calendar={_short(', '.join(sources))!r}"
    if snapshot.definition.on_closed:
        yield f"on_closed={snapshot.definition.on_closed!r}"
    if snapshot.excluded:
        yield f"exclude={_short(', '.join(it.source.removeprefix('exclude ') for it in snapshot.excluded))!r}"
    if snapshot.tables:
        yield f"tables={_short(', '.join(sorted(snapshot.tables)))!r}"
    yield f"fingerprint={snapshot.fingerprint[:12]}"


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def _datetime(instant: Instant, zone: Zone) -> datetime:
    try:
        return to_datetime(instant, zone.tzinfo)
    except OverflowError:
        # In the first and last hours of the calendar, the time in UTC is outside it.
        return to_datetime(min(instant + zone.offset(instant), END_OF_TIME - 1)).replace(tzinfo=zone.tzinfo)


def _datetimes(instants: PointArray, zone: Zone) -> Iterator[datetime]:
    """What `_datetime` gives for each, several times as fast, as no Python code runs for one."""
    if not START_OF_TIME + DAY < instants.min() <= instants.max() < END_OF_TIME - DAY:
        return (_datetime(each, zone) for each in instants.tolist())
    epoch = datetime(1970, 1, 1, tzinfo=zone.tzinfo)
    return map(zone.tzinfo.fromutc, map(epoch.__add__, instants.astype("timedelta64[ms]").tolist()))
