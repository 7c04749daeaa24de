"""iCalendar: the days of its all-day events or, if it has none, the instants at which its events start."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from typing import cast
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from dateutil.rrule import rrulestr

from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.covering import DEFAULT_THROUGH, Covering
from stipt.tables.formats.grid import tidy
from stipt.tables.limits import YEARS, limited
from stipt.tables.rows import Row, days_from, table_of_file
from stipt.tables.source import TableSource
from stipt.timeline.zones import load_zone

_TIMING = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY")
_DAY = timedelta(days=1)


def ics_table(text: str, source: TableSource) -> Table:
    if not text.rstrip().upper().endswith("END:VCALENDAR"):
        raise TableUnreadable("it is cut short: it does not end with END:VCALENDAR")
    try:
        calendar = _parse(text)
        endless = any(_is_endless(event) for event in calendar.events)
        last_year = min(source.last_year(DEFAULT_THROUGH if endless else YEARS[-1]), YEARS[-1])
        occurrences = _occurrences(calendar, last_year)
        days = limited(row for event in occurrences for row in _whole_days(event))
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise TableUnreadable(f"it is not valid iCalendar: {str(error)[:200]}") from None
    timed = [event for event in occurrences if _day_span(event) is None]
    rows = days or [Row(_start_instant(event), _label(event)) for event in timed]
    if rows and source.covering is None and (endless or source.through):
        source = replace(source, covering=Covering.of_years(min(row.when.year for row in rows), last_year))
    left_out = (
        f"{source} has events with a time of day, which are left out, such as {_name(timed[0])}"
        if timed
        else ""
    )
    return table_of_file(source, rows, [left_out] if days and timed else [])


def _parse(text: str) -> icalendar.Calendar:
    # Spaces at a line's end count only where the next line continues it.
    lines = text.strip().replace("\r\n", "\n").replace("\r", "\n")
    calendar, *others = icalendar.Calendar.from_ical(
        re.sub(r"(?<![ \t])[ \t]++(?=\n(?![ \t]))", "", lines), multiple=True
    )
    calendar.subcomponents += [part for other in others for part in other.subcomponents]
    versions = set()
    for number, event in enumerate(calendar.events, 1):
        _check(event, number)
        # Some feeds give all events one UID, which would make them versions of a single event.
        version = (event.get("UID"), event.get("SEQUENCE", 0))
        if "RECURRENCE-ID" not in event:
            if version in versions or "UID" not in event:
                event["UID"] = f"event-{number}"
            versions.add(version)
    return calendar


def _check(event: icalendar.Event, number: int) -> None:
    where = f"event {number}, {_label(event)!r},"
    for name, problem in event.errors:
        if name is None or name.upper() in _TIMING:
            raise TableUnreadable(f"{where} has a faulty {name or 'line'}: {problem[:200]}")
    if "DTSTART" not in event:
        raise TableUnreadable(f"{where} has no DTSTART")
    if Row(event.end).day < Row(event.start).day - _DAY * isinstance(event.start, datetime):
        raise TableUnreadable(f"{where} ends on {event.end}, before it starts on {event.start}")
    for rule in _rules(event):
        often = any(len(rule.get(part, ())) > 1 for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        if often or rule.get("FREQ", [""])[0] not in _FREQUENCIES or rule.get("INTERVAL", [1])[0] < 1:
            raise TableUnreadable(f"{where} has an RRULE that is faulty, or repeats more than once a day")


def _rules(event: icalendar.Event) -> Sequence[icalendar.vRecur]:
    rules = event.get("RRULE", [])
    return rules if isinstance(rules, list) else [rules]


def _is_endless(event: icalendar.Event) -> bool:
    return any("COUNT" not in rule and "UNTIL" not in rule for rule in _rules(event))


def _repeats(event: icalendar.Event, last: date) -> Iterator[datetime]:
    """About as many dates as its rules give, at a fraction of the cost of the events themselves."""
    for rule in _rules(event):
        end = min([last, *(Row(until).day for until in rule.get("UNTIL", ()))])
        unbounded = icalendar.vRecur({part: value for part, value in rule.items() if part != "UNTIL"})
        start = datetime.combine(Row(event.start).day, time())
        rule = unbounded.to_ical().decode()  # type: ignore[no-untyped-call]
        yield from takewhile(datetime.combine(end, time()).__ge__, rrulestr(rule, dtstart=start))


def _occurrences(calendar: icalendar.Calendar, last_year: int) -> list[icalendar.Event]:
    last = date(last_year, 12, 31)
    limited(repeat for event in calendar.events for repeat in _repeats(event, last))
    found = recurring_ical_events.of(calendar).between(date(YEARS[0], 1, 1), last + _DAY)
    events = cast(list[icalendar.Event], found)
    return [event for event in events if str(event.get("STATUS", "")).upper() != "CANCELLED"]


def _day_span(event: icalendar.Event) -> tuple[date, date] | None:
    """The first and last day of an event that fills whole days, also if it says so with clock times."""
    start, end = event.start, event.end
    if not isinstance(start, datetime):
        return start, max(start, Row(end).day - _DAY)
    if start.time() == time() and isinstance(end, datetime):
        last = (end + timedelta(minutes=1)).date() - _DAY
        if last >= start.date() and (end.time() == time() or end.time() >= time(23, 59)):
            return start.date(), last
    return None


def _whole_days(event: icalendar.Event) -> Iterator[Row]:
    if span := _day_span(event):
        label = _label(event)
        yield from (Row(day, label) for day in days_from(*span))


def _start_instant(event: icalendar.Event) -> datetime:
    start = event.start
    if not isinstance(start, datetime) or start.tzinfo is None:
        raise TableUnreadable(f"{_name(event)} has a time of day but no zone", "make it an all-day event")
    if isinstance(start.tzinfo, ZoneInfo):
        return start.replace(tzinfo=load_zone(start.tzinfo.key).tzinfo)
    return start


def _label(event: icalendar.Event) -> str:
    return tidy(str(event.get("SUMMARY", "")))


def _name(event: icalendar.Event) -> str:
    return f"{_label(event)!r} on {Row(event.start).day}"
