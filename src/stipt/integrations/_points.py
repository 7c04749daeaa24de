"""A schedule's points for another scheduler, with a warning where its data runs out.

Each is given in UTC, since Python compares two times of one zone by the wall clock, which repeats an hour.
"""

import logging
from datetime import UTC, datetime, timedelta

from stipt import Schedule, StiptError

TICK = timedelta(microseconds=1)
NOTICE_DAYS = 30
"""How long before the end of a table's data the warnings begin."""

log = logging.getLogger("stipt.integrations")


def checked(schedule: object, taker: str) -> Schedule:
    if not isinstance(schedule, Schedule):
        raise StiptError(
            f"{taker} takes a Schedule, not {type(schedule).__name__}",
            'use Schedule.cron("0 9 * * *", tz="UTC")',
        )
    return schedule


def point_after(schedule: Schedule, moment: datetime) -> datetime | None:
    """The first point later than `moment`. It warns of each table that has run out by then, or soon will."""
    point = _in_utc(schedule.next(moment))
    stretch = schedule.between(moment, (point or moment.astimezone(UTC)) + TICK)
    uncovered = {each.source for each in stretch.annotations}
    for table in stretch.coverage:
        days_left = None if table.concluded else table.runway_days
        if point is None and days_left is not None:
            outcome = f"has no point after {moment.isoformat()}, so nothing more will run"
        elif point and table.source in uncovered:
            outcome = f"may have wrong or missing points up to {point.isoformat()}"
        elif days_left is not None and days_left < NOTICE_DAYS:
            outcome = "will soon run out of data"
        else:
            continue
        log.warning(
            "%r %s: %s covers only %s. Renew that data, and make the schedule again.",
            schedule,
            outcome,
            table.source,
            table.covering,
        )
    return point


def point_from(schedule: Schedule, moment: datetime) -> datetime | None:
    """The first point at or after `moment`, with the warnings of `point_after`."""
    return point_after(schedule, moment.astimezone(UTC) - TICK)


def point_before(schedule: Schedule, moment: datetime) -> datetime | None:
    return _in_utc(schedule.previous(moment))


def _in_utc(point: datetime | None) -> datetime | None:
    return point and point.astimezone(UTC)
