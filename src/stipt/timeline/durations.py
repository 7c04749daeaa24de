"""Lengths of elapsed time, in whole milliseconds."""

import re
from datetime import timedelta
from typing import TypeAlias

from stipt.errors import StiptError

Duration: TypeAlias = int

SECOND: Duration = 1000
MINUTE: Duration = 60 * SECOND
HOUR: Duration = 60 * MINUTE
DAY: Duration = 24 * HOUR
LONGEST: Duration = 36_525 * DAY

_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND, "ms": 1}
_PART = r"([0-9]{1,15}(?:\.[0-9]{1,9})?) ?(ms|[dhms]) ?"


def parse_duration(value: str | timedelta) -> Duration:
    """Read `500ms`, `90s`, `1h30m`, `2d` or a timedelta, from zero to a hundred years."""
    if isinstance(value, timedelta):
        duration = value // timedelta(milliseconds=1)
    elif isinstance(value, str) and (value == "0" or re.fullmatch(f"(?:{_PART})+", value.strip())):
        duration = round(sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, value)))
    else:
        raise StiptError(f"{value!r} is not a duration", "write it like 500ms, 90s, 1h30m or 2d")
    if not 0 <= duration <= LONGEST:
        raise StiptError(f"the duration {value} is not between zero and a hundred years")
    return duration


def format_duration(duration: Duration, parts: int = len(_UNITS)) -> str:
    """Write a duration exactly, or cut to its `parts` largest units: `3h10m`."""
    if duration < 0:
        return "-" + format_duration(-duration, parts)
    counts: list[tuple[int, str]] = []
    for unit, size in _UNITS.items():
        count, duration = divmod(duration, size)
        if count or counts:
            counts.append((count, unit))
    return "".join(f"{count}{unit}" for count, unit in counts[:parts] if count) or "0s"


def roughly(duration: Duration) -> str:
    """A duration for people: `3h10m`, `42s`, `7ms`."""
    return format_duration(duration, 1 if abs(duration) < MINUTE else 2)
