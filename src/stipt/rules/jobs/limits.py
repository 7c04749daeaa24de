"""`wait_until` and `finish_by`: a duration after the point, or a time of day."""

import re

from stipt.timeline.durations import DAY, HOUR, MINUTE, SECOND, parse_duration
from stipt.timeline.instants import Instant, to_datetime
from stipt.timeline.zones import Zone

MEASURED = "measured"
TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")


def limit_at(limit: str, point: Instant, zone: Zone) -> Instant:
    """The instant that a limit stands for.

    A time of day is the first such time at or after the point. If the clock skips it, that is the moment of
    the skip.
    """
    if not (found := TIME_OF_DAY.fullmatch(limit)):
        return point + parse_duration(limit)
    hours, minutes, seconds = map(int, found.groups("0"))
    offset = zone.offset(point)
    reading = point + offset + (hours * HOUR + minutes * MINUTE + seconds * SECOND - point - offset) % DAY
    _, change, _ = zone.era(point)
    if reading - offset < change:
        return reading - offset
    repeated = reading - DAY - zone.offset(change)  # The clock went back, past a time that it had shown.
    return repeated if repeated >= change else zone.instant_at(reading)


def clock_time(instant: Instant, point: Instant, zone: Zone) -> str:
    """An instant as people say it beside a point: `05:47`, with the date if that is another."""
    moment = to_datetime(instant, zone.tzinfo)
    time = f"{moment:%H:%M:%S}" if abs(instant - point) < 5 * MINUTE and moment.second else f"{moment:%H:%M}"
    return time if zone.day_of(instant) == zone.day_of(point) else f"{time} on {moment.date()}"
