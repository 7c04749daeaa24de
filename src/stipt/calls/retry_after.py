"""Reading HTTP's `Retry-After` header."""

from datetime import UTC
from email.utils import parsedate_to_datetime

from stipt.timeline.durations import LONGEST, SECOND, Duration
from stipt.timeline.instants import Instant, from_datetime


def read_retry_after(value: str, now: Instant) -> Duration | None:
    """The wait that whole seconds or a date ask for, from zero to a hundred years. None for anything else."""
    value = value.strip()
    if not value or not value.isascii():
        return None
    if value.isdigit():
        return int(min(float(value) * SECOND, LONGEST))  # `int` refuses thousands of digits.
    try:
        date = parsedate_to_datetime(value)
        until = from_datetime(date.replace(tzinfo=date.tzinfo or UTC))  # The asctime form names no zone.
    except (ValueError, OverflowError):
        return None
    return min(max(until - now, 0), LONGEST)
