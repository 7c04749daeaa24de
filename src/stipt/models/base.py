"""The base of every result that Python callers get and that the fronts print as JSON."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema

from stipt.timeline.instants import Instant, to_datetime


def _rfc3339(value: datetime) -> str:
    return value.isoformat(timespec="milliseconds" if value.microsecond else "seconds")


Moment = Annotated[
    datetime,
    PlainSerializer(_rfc3339, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class View(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


def moment(instant: Instant | None, zone: tzinfo = UTC) -> datetime | None:
    """`to_datetime` for a time that may not have come."""
    return None if instant is None else to_datetime(instant, zone)
